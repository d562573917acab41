slipway_test(kernels LIBRARIES slipway_kernels PkgConfig::highway)
