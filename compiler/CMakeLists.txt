add_subdirectory(firmware)

slipway_library(compiler FOLDERS . kernels lowering passes planning crossbars schedule codegen
                PUBLIC slipway_spec slipway_models PRIVATE slipway_firmware)
