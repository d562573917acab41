slipway_library(models FOLDERS . files onnx precision reference zoo PUBLIC slipway_support)
