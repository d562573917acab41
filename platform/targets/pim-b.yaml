# 138 tiles of 128 crossbars of 128x128 cells, in a 6x23 mesh
base: pim-a
name: pim-b
cluster:
  rows: 6      # published
  columns: 23  # published
crossbar:
  count: 128   # published
