slipway_test(sweeps LIBRARIES slipway_sweeps)
