# 168 tiles of 96 crossbars of 128x128 cells, in a 12x14 mesh
#
# Slipway's own machine, sized after the first of the PIMCOMP paper (arXiv 2411.09159, Table V). It
# runs no one else's binaries. "published" marks a number from that table or from the default timing
# that was released with PIMCOMP.
name: pim-a
clock: 1GHz                              # published
datapath: sequential                     # published
commands_in_flight: 1                    # published
clusters: 1
cluster:
  rows: 12                               # published
  columns: 14                            # published
  first_row: 0
  first_column: 0
local:
  size: 1MiB                             # published
  word:
    size: 64B                            # published
    read_cycles: 20 cycles               # published
    write_cycles: 30 cycles              # published
matrix:
  kind: crossbar
  command_overhead: 0 cycles             # assumed
crossbar:
  count: 96                              # published
  rows: 128                              # published
  columns: 128                           # published
  cell_bits: 2                           # published
  read_cycles: 7ns                       # published
  read_power_mw: 22.24                   # published
  write_cycles: 100ns                    # assumed: PIMCOMP does not time programming
  write_pj: 10                           # assumed: likewise
  dac:
    count: 128                           # published
    bits: 1                              # published
    cycles: 1 cycle                      # published
  hold_cycles: 1 cycle                   # published
  adc:
    count: 16                            # published
    bits: 8                              # published
    cycles: 20 cycles                    # published
    power_mw: 1.135                      # published
    static_power_mw: 0.322               # published
  shift_cycles: 1 cycle                  # published
  buffer_cycles: 1 cycle                 # published
  pipelined: true                        # published
  input_reads: 8                         # as pimsim-nn charges, so that results compare
vector:
  lanes: 32                              # published
  pass_cycles: 4 cycles                  # published
  transcendental_passes: 4               # assumed
  command_overhead: 0 cycles             # assumed
dma:
  tile_in: 2                             # assumed
  tile_out: 1                            # assumed
  start_cycles: 0 cycles                 # assumed
interconnect:
  kind: mesh                             # published
  hop_latency: 2ns                       # published
  flit:
    size: 32B                            # published
    cycles: 2ns                          # published
    memory_cycles: 15ns                  # published
    energy_pj: 46                        # published
external:
  size: 2GiB                             # assumed
  word:
    size: 32B                            # published
    read_cycles: 40 cycles               # published
    write_cycles: 50 cycles              # published
queue:
  buffer: 4KiB                           # assumed
