slipway_library(spec PUBLIC slipway_support)
