slipway_test(formats LIBRARIES slipway_sweeps)
add_dependencies(formats_test slipway)
target_compile_definitions(formats_test PRIVATE SLIPWAY_SOURCE="${PROJECT_SOURCE_DIR}")
