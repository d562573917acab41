// Asks memory for a command's operands, in the order in which the array will use them. While a
// block loads, it works out where each of its rows of `a` starts: that is how a convolution's
// windows are read in place.
module slipway_matrix_fetch
  import slipway_pkg::*;
  import slipway_matrix_pkg::*;
#(
    parameter int unsigned Rows    = 32,
    parameter int unsigned Columns = 32
) (
    input  logic             clk_i,
    input  logic             rst_ni,
    input  phase_e           start_i,
    input  matrix_cmd_t      cmd_i,
    output logic             gather_valid_o,
    input  logic             gather_ready_i,
    output logic  [Rows-1:0] gather_lanes_o,
    output word_t [Rows-1:0] gather_addresses_o,
    output logic  [2:0]      gather_bytes_o,
    output logic             read_valid_o,
    input  logic             read_ready_i,
    output word_t            read_address_o,
    output word_t            read_bytes_o
);

  phase_e phase;
  logic [$clog2(Rows)-1:0] row;
  word_t column, columns, c_address, row_offset, term_offset;
  logic advance, takes_row, reads, last_term;
  logic unused_last_block, unused_last_row;
  word_t [2:0] unused_row_indices, unused_term_indices;

  word_t [Rows-1:0] row_addresses_q;
  word_t b_offset_q;
  logic gathered_q, read_q;  // This port has taken its half of a step before the other.

  slipway_matrix_sequencer #(
      .Rows(Rows),
      .Columns(Columns),
      .Drains(1'b0)
  ) sequencer (
      .clk_i,
      .rst_ni,
      .start_i,
      .cmd_i,
      .advance_i  (advance),
      .phase_o    (phase),
      .row_o      (row),
      .rows_used_o(gather_lanes_o),
      .column_o   (column),
      .columns_o  (columns),
      .c_address_o(c_address),
      .last_o     (unused_last_block)
  );

  slipway_walker rows (
      .clk_i,
      .rst_ni,
      .counts_i (cmd_i.row_counts),
      .strides_i(cmd_i.row_strides),
      .step_i   (advance && takes_row),
      .indices_o(unused_row_indices),
      .offset_o (row_offset),
      .last_o   (unused_last_row)
  );

  slipway_walker terms (
      .clk_i,
      .rst_ni,
      .counts_i (cmd_i.term_counts),
      .strides_i(cmd_i.term_strides),
      .step_i   (advance && phase == Step),
      .indices_o(unused_term_indices),
      .offset_o (term_offset),
      .last_o   (last_term)
  );

  assign takes_row = phase == Load && gather_lanes_o[row];

  always_comb begin
    reads          = 1'b1;
    read_address_o = cmd_i.b + b_offset_q + bytes_of(column, cmd_i.b_type);
    read_bytes_o   = bytes_of(columns, cmd_i.b_type);
    unique case (phase)
      ZeroA: begin
        read_address_o = cmd_i.a_zero;
        read_bytes_o   = bytes_of(1, cmd_i.a_type);
      end
      ZeroB: begin
        read_address_o = cmd_i.b_zero + bytes_of(column, cmd_i.b_type);
        if (!cmd_i.b_zero_per_column) read_bytes_o = bytes_of(1, cmd_i.b_type);
      end
      Load: begin
        reads          = takes_row && cmd_i.accumulate;
        read_address_o = c_address;
        read_bytes_o   = bytes_of(columns, cmd_i.c_type);
      end
      Step: ;
      default: reads = 1'b0;
    endcase
  end

  always_comb begin
    for (int unsigned lane = 0; lane < Rows; lane++) begin
      gather_addresses_o[lane] = row_addresses_q[lane] + term_offset;
    end
  end

  assign gather_bytes_o = is_wide(cmd_i.a_type) ? 3'd2 : 3'd1;
  assign gather_valid_o = phase == Step && !gathered_q;
  assign read_valid_o   = reads && !read_q;
  assign advance        = (!gather_valid_o || gather_ready_i) && (!read_valid_o || read_ready_i);

  always_ff @(posedge clk_i) begin
    if (takes_row) row_addresses_q[row] <= cmd_i.a + row_offset;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      b_offset_q <= '0;
      gathered_q <= 1'b0;
      read_q     <= 1'b0;
    end else begin
      gathered_q <= !advance && (gathered_q || gather_valid_o && gather_ready_i);
      read_q     <= !advance && (read_q || read_valid_o && read_ready_i);
      if (advance && phase == Step) b_offset_q <= last_term ? '0 : b_offset_q + cmd_i.b_row_stride;
    end
  end

`ifndef SYNTHESIS
  read_is_held :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
                   read_valid_o && !read_ready_i |=> read_valid_o && $stable(read_address_o));
  gather_is_held :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
                   gather_valid_o && !gather_ready_i |=> gather_valid_o && $stable(term_offset));
`endif

endmodule
