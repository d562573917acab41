# 1 tile of 32x32 int8 MACs, with 4 MiB of L2
base: npu-16k
name: npu-1k
cluster:
  rows: 1     # assumed
  columns: 1  # assumed
