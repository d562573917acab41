# Energy per event, and leakage. Edit a copy and pass it to --technology.
# "published" marks a 7 nm figure from Jouppi et al., ISCA 2021, Table 2.
format: 1
name: 7nm
multiply_pj:
  int8: 0.07        # published
  int16: 0.32       # assumed: the geometric mean of its neighbours
  int32: 1.48       # published
  bf16: 0.21        # published
  fp16: 0.34        # published
  float32: 1.31     # published
add_pj:
  int8: 0.007       # published
  int16: 0.015      # assumed: the geometric mean of its neighbours
  int32: 0.03       # published
  bf16: 0.11        # published
  fp16: 0.16        # published
  float32: 0.38     # published
sram_pj_per_64_bits:  # by the size of one bank; published
  8KiB: 7.5
  32KiB: 8.5
  1MiB: 14
link_pj_per_64_bits: 2          # per hop; assumed
external_pj_per_64_bits: 1300   # DDR3/4 I/O; published
instruction_pj: 10              # of the control core; assumed
static_mw:                      # all assumed
  sram_per_mib: 5
  per_1024_macs: 2
  per_vector_lane: 0.02
  per_router: 0.5
  control_core: 1
