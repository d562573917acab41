add_subdirectory(firmware)

slipway_library(compiler FOLDERS . kernels lowering passes planning schedule codegen
                PUBLIC slipway_spec slipway_models PRIVATE slipway_firmware)
