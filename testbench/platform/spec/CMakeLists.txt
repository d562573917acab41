slipway_test(spec LIBRARIES slipway_spec)
