slipway_test(on_device LIBRARIES slipway_compiler slipway_host)
add_dependencies(on_device_test slipway-device)
target_compile_definitions(on_device_test PRIVATE SLIPWAY_SOURCE="${PROJECT_SOURCE_DIR}")
