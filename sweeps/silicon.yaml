# int16 products with the mappings that were measured on AMD XDNA silicon, beside the measurements.
# docs/figures.md gives their source.
name: Silicon
model: gemm:M=${M},K=${K},N=${N},dtype=int16
target: aie-${HW}
compare: silicon.csv
mapping:
  tile: {m: 32, k: 32, n: 32}
  order: [n, m, k]
  split: {m: "${SPLIT_M}", n: "${SPLIT_N}"}
  hold: {a: "${HOLD_A}", b: "${HOLD_B}"}
  double_buffer: false
matrix:
  include:
    - {HW: single-core, M: 64, K: 64, N: 64, SPLIT_M: 1, SPLIT_N: 1, HOLD_A: n, HOLD_B: m}
    - {HW: single-core, M: 64, K: 128, N: 64, SPLIT_M: 1, SPLIT_N: 1, HOLD_A: n, HOLD_B: m}
    - {HW: single-core, M: 64, K: 128, N: 128, SPLIT_M: 1, SPLIT_N: 1, HOLD_A: n, HOLD_B: m}
    - {HW: single-core, M: 64, K: 256, N: 128, SPLIT_M: 1, SPLIT_N: 1, HOLD_A: none, HOLD_B: m}
    - {HW: single-core, M: 64, K: 256, N: 256, SPLIT_M: 1, SPLIT_N: 1, HOLD_A: none, HOLD_B: m}
    - {HW: single-core, M: 128, K: 64, N: 256, SPLIT_M: 1, SPLIT_N: 1, HOLD_A: n, HOLD_B: m}
    - {HW: single-core, M: 128, K: 128, N: 128, SPLIT_M: 1, SPLIT_N: 1, HOLD_A: k, HOLD_B: m}
    - {HW: single-core, M: 128, K: 128, N: 256, SPLIT_M: 1, SPLIT_N: 1, HOLD_A: k, HOLD_B: m}
    - {HW: single-core, M: 128, K: 256, N: 256, SPLIT_M: 1, SPLIT_N: 1, HOLD_A: none, HOLD_B: m}
    - {HW: single-core, M: 256, K: 64, N: 64, SPLIT_M: 1, SPLIT_N: 1, HOLD_A: k, HOLD_B: m}
    - {HW: single-core, M: 256, K: 128, N: 64, SPLIT_M: 1, SPLIT_N: 1, HOLD_A: k, HOLD_B: m}
    - {HW: single-core, M: 256, K: 256, N: 64, SPLIT_M: 1, SPLIT_N: 1, HOLD_A: none, HOLD_B: m}
    - {HW: single-core, M: 256, K: 256, N: 128, SPLIT_M: 1, SPLIT_N: 1, HOLD_A: none, HOLD_B: m}
    - {HW: single-col, M: 64, K: 64, N: 64, SPLIT_M: 1, SPLIT_N: 2, HOLD_A: m, HOLD_B: m}
    - {HW: single-col, M: 64, K: 128, N: 128, SPLIT_M: 1, SPLIT_N: 2, HOLD_A: n, HOLD_B: m}
    - {HW: single-col, M: 128, K: 128, N: 64, SPLIT_M: 1, SPLIT_N: 2, HOLD_A: k, HOLD_B: m}
    - {HW: single-col, M: 128, K: 256, N: 128, SPLIT_M: 1, SPLIT_N: 2, HOLD_A: none, HOLD_B: m}
    - {HW: whole-array, M: 64, K: 64, N: 128, SPLIT_M: 2, SPLIT_N: 2, HOLD_A: n, HOLD_B: k}
