slipway_test(reports LIBRARIES slipway_reports)
