slipway_library(conformance FOLDERS suite PUBLIC slipway_bench slipway_cosim PRIVATE slipway_kernels)

add_executable(slipway-conformance main.cpp)
target_link_libraries(slipway-conformance PRIVATE slipway_conformance)
