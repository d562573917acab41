# 4 columns of 4 tiles, sized after AMD XDNA (AIE2)
#
# Slipway's own machine: it runs no vendor's binaries. A column is a cluster, and its memory tile is
# the L2. "calibrated" marks a number fitted to int16 products that KU Leuven's Stream project
# measured on silicon.
name: aie-whole-array
clock: 1GHz                              # assumed: sources disagree
clusters: 4                              # published
cluster:
  rows: 4                                # published
  columns: 1                             # published
  first_row: 2
  first_column: 1
l2:
  size: 512KiB                           # published
  banks: 16                              # assumed
  bank_bandwidth: 16 B/cycle             # assumed
  ports: 6                               # published
  port_bandwidth: 4 B/cycle              # published
  latency: 0 cycles                      # assumed: dma.start_cycles was fitted to include it
local:
  size: 64KiB                            # published
  banks: 8                               # assumed
  bandwidth: 128 B/cycle                 # assumed
  latency: 0 cycles                      # assumed: likewise
matrix:
  rows: 32                               # assumed: the block of the measured kernel
  columns: 32                            # assumed
  step_cycles:
    int8: 4                              # published: 256 MACs per cycle
    int16: 16                            # published: 64
    bf16: 8                              # published: 128
    fp16: 0                              # assumed: none
    float32: 0                           # published: none
  efficiency: 0.4772                     # calibrated: a 32x32x32 int16 kernel takes 1,073 cycles
  block_overhead: 0 cycles               # assumed
  clear_cycles: 190 cycles               # calibrated
  command_overhead: 14 cycles            # calibrated
vector:
  lanes: 32                              # assumed
  transcendental_passes: 4               # assumed
  command_overhead: 14 cycles            # assumed: as for a matrix command
dma:
  tile_in: 2                             # published
  tile_out: 2                            # published
  external_in: 2                         # published
  external_out: 2                        # published
  channel_bandwidth: 4 B/cycle           # published
  external_channel_bandwidth: 4 B/cycle  # published
  start_cycles: 7 cycles                 # calibrated
  outstanding: 16                        # assumed
interconnect:
  kind: switch                           # assumed: streams are circuit-switched
  link_bandwidth: 8 B/cycle              # published: two channels each way
  hop_latency: 0 cycles                  # assumed: as for l2.latency
  multicast: true                        # published
external:
  size: 2GiB                             # assumed
  read_bandwidth: 64 B/cycle             # assumed: more than the channels can draw
  write_bandwidth: 64 B/cycle            # assumed
  latency: 100ns                         # assumed
queue:
  buffer: 4KiB                           # assumed
