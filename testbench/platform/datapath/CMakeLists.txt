slipway_test(datapath LIBRARIES slipway_datapath slipway_datapath_bench)

slipway_library(datapath_bench FOLDERS bench PUBLIC slipway_datapath GTest::gtest)
target_compile_options(slipway_datapath_bench PRIVATE -O0)
