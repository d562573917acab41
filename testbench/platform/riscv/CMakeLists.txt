slipway_test(riscv LIBRARIES slipway_riscv slipway_spec)
target_compile_definitions(riscv_test PRIVATE RISCV_GCC="${RISCV_GCC}")
