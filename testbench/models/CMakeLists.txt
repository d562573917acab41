slipway_test(models LIBRARIES slipway_models PkgConfig::stb)
target_compile_definitions(models_test PRIVATE SLIPWAY_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
