find_package(CLI11 REQUIRED)

slipway_sources(sources)
add_executable(slipway ${sources})
target_link_libraries(slipway PRIVATE slipway_sweeps CLI11::CLI11)
add_dependencies(slipway slipway-device)
