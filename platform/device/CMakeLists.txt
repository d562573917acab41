find_package(Threads REQUIRED)

slipway_sources(sources)
add_executable(slipway-device ${sources})
target_link_libraries(slipway-device PRIVATE slipway_npu slipway_cosim Threads::Threads)
