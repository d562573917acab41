# 16 tiles of 32x32 int8 MACs in a 4x4 mesh, with 4 MiB of L2
#
# Slipway's own machine, on the resource budget that Quadric's SDK guide gives for the Chimera QC-U.
# It runs no vendor's binaries. "published" marks a number from that guide.
name: npu-16k
clock: 1.7GHz                            # published
clusters: 1                              # assumed
cluster:
  rows: 4                                # assumed; 16,384 MACs in all is published
  columns: 4                             # assumed
  first_row: 0
  first_column: 0
l2:
  size: 4MiB                             # published
  banks: 16                              # assumed
  bank_bandwidth: 64 B/cycle             # assumed
  ports: auto                            # assumed: one at each end of each mesh row
  port_bandwidth: 64 B/cycle             # assumed
  latency: 20 cycles                     # assumed
local:
  size: 256KiB                           # the total is published
  banks: 8                               # assumed
  bandwidth: 256 B/cycle                 # assumed
  latency: 2 cycles                      # assumed
matrix:
  rows: 32                               # assumed
  columns: 32                            # assumed
  step_cycles:
    int8: 1                              # the total is published
    int16: 4                             # assumed
    bf16: 4                              # assumed
    fp16: 4                              # assumed
    float32: 16                          # assumed
  efficiency: 1                          # assumed
  block_overhead: 64 cycles              # assumed
  clear_cycles: 0 cycles                 # assumed
  command_overhead: 4 cycles             # assumed
vector:
  lanes: 64                              # the total is published
  transcendental_passes: 4               # assumed
  command_overhead: 8 cycles             # assumed
dma:
  tile_in: 2                             # assumed
  tile_out: 1                            # assumed
  external_in: 2                         # assumed
  external_out: 1                        # assumed
  channel_bandwidth: 64 B/cycle          # assumed
  external_channel_bandwidth: 512 B/cycle  # assumed
  start_cycles: 4 cycles                 # assumed
  outstanding: 16                        # assumed
interconnect:
  kind: mesh                             # assumed
  link_bandwidth: 64 B/cycle             # assumed
  hop_latency: 2 cycles                  # assumed
  multicast: true                        # assumed
external:
  size: 2GiB                             # assumed
  read_bandwidth: 128GiB/s               # published
  write_bandwidth: 128GiB/s              # published
  latency: 100ns                         # assumed
queue:
  buffer: 4KiB                           # assumed
