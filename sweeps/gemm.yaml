# 81 int16 matrix products on one tile, one column and the whole array of an AIE-like machine.
name: GEMM
model: gemm:M=${M},K=${K},N=${N},dtype=int16
target: aie-${HW}
matrix:
  HW: [single-core, single-col, whole-array]
  M: [64, 128, 256]
  K: [64, 128, 256]
  N: [64, 128, 256]
