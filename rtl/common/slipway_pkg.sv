// The commands that a queue hands to a block, decoded. Addresses of the engines are offsets into
// their tile's memory, and those of the DMA are bus addresses. Strides are in bytes, in two's
// complement. Axis 0 is the innermost, and an axis that a command lacks has a count of 1.
package slipway_pkg;

  typedef logic [31:0] word_t;

  typedef enum logic [3:0] {
    Int8, Uint8, Int16, Uint16, Int32, Uint32, Int64, Boolean, Float16, Bfloat16, Float32
  } element_e;

  // c[m][n] (+)= sum over k of (a[m][k] - a_zero) * (b[k][n] - b_zero[n]).
  typedef struct packed {
    element_e    a_type;
    element_e    b_type;
    element_e    c_type;
    logic        accumulate;
    logic        has_a_zero;
    logic        has_b_zero;
    logic        b_zero_per_column;
    word_t       a;
    word_t       b;
    word_t       c;
    word_t       a_zero;
    word_t       b_zero;
    word_t       m;  // The product of row_counts.
    word_t       k;  // The product of term_counts.
    word_t       n;
    word_t       b_row_stride;
    word_t       c_row_stride;
    word_t [2:0] row_counts;
    word_t [2:0] row_strides;
    word_t [2:0] term_counts;
    word_t [2:0] term_strides;
  } matrix_cmd_t;

  // One side of a transfer: runs of contiguous bytes on six axes. Whatever lies outside
  // [data_begin, data_end), within a run or along an axis, is padding.
  typedef struct packed {
    word_t       address;
    word_t       run_bytes;  // 0 for the source of a command that only pads.
    word_t       run_data_begin;
    word_t       run_data_end;
    word_t [5:0] counts;
    word_t [5:0] strides;
    word_t [5:0] data_begins;
    word_t [5:0] data_ends;
  } dma_side_t;

  // The source's bytes, in order, are the destination's data bytes, in order.
  typedef struct packed {
    logic [7:0]  ticket;     // Goes out on ARUSER and AWUSER with each of the command's bursts.
    logic [63:0] multicast;  // Goes out on AWUSER: a bit for each tile to write, or 0.
    logic [63:0] fill;       // The padding element, repeated. It starts afresh with each run.
    dma_side_t   source;
    dma_side_t   destination;
  } dma_cmd_t;

  typedef enum logic [2:0] {
    ReduceNone, ReduceSum, ReduceProduct, ReduceMinimum, ReduceMaximum
  } reduction_e;

  typedef struct packed {
    element_e    element;
    logic        is_immediate;
    logic [63:0] immediate;
    word_t       address;
    word_t [5:0] strides;
  } vector_operand_t;

  typedef struct packed {
    logic [7:0]            op;  // As in the binary command; 0 is a copy.
    reduction_e            reduction;
    logic                  accumulate;
    word_t [5:0]           counts;
    vector_operand_t       result;
    vector_operand_t [4:0] inputs;
  } vector_cmd_t;

endpackage
