slipway_test(datapath LIBRARIES slipway_bench)
