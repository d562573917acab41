# 4 tiles of 32x32 int8 MACs in a 2x2 mesh, with 4 MiB of L2
base: npu-16k
name: npu-4k
cluster:
  rows: 2     # assumed
  columns: 2  # assumed
