slipway_library(riscv)
