slipway_library(fuzz_targets FOLDERS targets PUBLIC slipway_support
                PRIVATE slipway_sweeps slipway_board slipway_bench)
target_compile_options(slipway_fuzz_targets PRIVATE -O0)
target_compile_definitions(slipway_fuzz_targets PUBLIC SLIPWAY_SOURCE="${PROJECT_SOURCE_DIR}")

slipway_test(fuzz LIBRARIES slipway_fuzz_targets)

if(SLIPWAY_FUZZ)
  add_executable(slipway-fuzz libfuzzer/entry.cpp)
  target_link_libraries(slipway-fuzz PRIVATE slipway_fuzz_targets)
  target_link_options(slipway-fuzz PRIVATE -fsanitize=fuzzer)
endif()
