# 16 chips of 4 tiles of 8 crossbars of 512x1024 cells, on an 8x8 mesh
base: pim-a
name: pim-c
cluster:
  rows: 8                      # published
  columns: 8                   # published
crossbar:
  count: 8                     # published
  rows: 512                    # published
  columns: 1024                # published
interconnect:
  chip:
    rows: 2                    # assumed; 4 tiles to a chip is published
    columns: 2                 # assumed
    crossing_cycles: 0 cycles  # assumed: the released timing has one mesh and no boundaries
