slipway_test(support LIBRARIES slipway_support)
