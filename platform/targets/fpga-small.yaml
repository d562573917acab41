# 1 tile of 4x8 int8 MACs, small enough for an FPGA; all of it exists in RTL
#
# The machine of rtl/npu, which takes its parameters from this file. "rtl" marks a number that
# follows from that design, and that the model must be told.
name: fpga-small
clock: 25MHz                             # assumed
clusters: 1                              # assumed
cluster:
  rows: 1                                # assumed
  columns: 1                             # assumed
  first_row: 0
  first_column: 0
l2:
  size: 32KiB                            # assumed
  banks: 1                               # rtl
  bank_bandwidth: 8 B/cycle              # rtl
  ports: 1                               # rtl
  port_bandwidth: 8 B/cycle              # rtl
  latency: 3 cycles                      # rtl: with a register each way
local:
  size: 64KiB                            # assumed
  banks: 1                               # rtl: the port that the matrix engine leaves to others
  bandwidth: 8 B/cycle                   # rtl
  latency: 3 cycles                      # rtl: with a register each way
matrix:
  rows: 4                                # assumed
  columns: 8                             # assumed
  port: 8B                               # rtl
  step_cycles:
    int8: 1                              # rtl
    int16: 0                             # rtl
    bf16: 0                              # rtl
    fp16: 0                              # rtl
    float32: 0                           # rtl
  efficiency: 1                          # rtl
  block_overhead: 7 cycles               # rtl: loading and draining 4 rows, which overlap by one
  clear_cycles: 0 cycles                 # rtl
  command_overhead: 8 cycles             # rtl
vector:
  lanes: 1                               # rtl
  microcoded: true                       # rtl
  types: [int8, uint8, int16, uint16, int32, uint32, int64, bool, float32]  # rtl
  steps: [copy, add, subtract, multiply, divide, minimum, maximum, equal, less, less_equal, select,
          absolute, negate, offset_product, quantize, dequantize, requantize, quantized_add,
          shift_left, shift_right, bitwise_and, bitwise_or, bitwise_xor, rescale, rescale_float64]
  transcendental_passes: 1               # rtl: the microcode sets the time
  command_overhead: 8 cycles             # rtl
dma:
  tile_in: 1                             # assumed
  tile_out: 1                            # assumed
  external_in: 1                         # assumed
  external_out: 1                        # assumed
  channel_bandwidth: 8 B/cycle           # rtl
  external_channel_bandwidth: 8 B/cycle  # rtl
  start_cycles: 14 cycles                # rtl: a look-up in the address table, and the pipeline
  index_cycles: 5 cycles                 # rtl: it drains, asks for the index, and multiplies it
  outstanding: 1                         # rtl: a channel runs one command at a time
interconnect:
  kind: switch                           # rtl
  link_bandwidth: 8 B/cycle              # rtl
  hop_latency: 0 cycles                  # rtl
  multicast: false                       # rtl
external:
  size: 32MiB                            # assumed
  read_bandwidth: 8 B/cycle              # assumed
  write_bandwidth: 8 B/cycle             # assumed
  latency: 8 cycles                      # assumed
queue:
  buffer: 2KiB                           # assumed
  scalars: false                         # rtl
  serial: true                           # rtl
core:
  access_cycles: 5 cycles                # rtl: two of its own, and a memory's latency
  jump_cycles: 3 cycles                  # rtl: to an odd halfword it takes 4
