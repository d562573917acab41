// Goes through the phases of one command: down the blocks of a column of blocks, then on to the
// next column. An edge block takes as long as a full one. The engine has two of these, so that
// fetching can run ahead of the array.
module slipway_matrix_sequencer
  import slipway_pkg::*;
  import slipway_matrix_pkg::*;
#(
    parameter int unsigned Rows    = 32,
    parameter int unsigned Columns = 32,
    parameter bit          Drains  = 1'b1
) (
    input  logic                    clk_i,
    input  logic                    rst_ni,
    input  phase_e                  start_i,      // The first phase of a new command, or Idle.
    /* verilator lint_off UNUSEDSIGNAL */
    input  matrix_cmd_t             cmd_i,        // From the cycle after the start.
    /* verilator lint_on UNUSEDSIGNAL */
    input  logic                    advance_i,
    output phase_e                  phase_o,
    output logic [$clog2(Rows)-1:0] row_o,        // In Load and Drain.
    output logic [Rows-1:0]         rows_used_o,  // The block's rows that are in the result.
    output word_t                   column_o,     // The block's first.
    output word_t                   columns_o,
    output word_t                   c_address_o,  // Of the row, in Drain, or in Load if none drains.
    output logic                    last_o        // The next advance ends the command.
);

  phase_e phase_q, phase_d;
  word_t count_q;  // Rows or terms, within the phase.
  word_t row_q;    // The block's first.
  word_t column_q;
  word_t c_offset_q;
  word_t rows_left, columns_left;
  logic phase_ends, block_ends, column_ends, last_rows_q, last_columns_q;

  assign rows_left    = cmd_i.m - row_q;
  assign columns_left = cmd_i.n - column_q;
  assign phase_ends   = phase_q == Step ? count_q + 1 == cmd_i.k
                                        : phase_q == ZeroA || phase_q == ZeroB || count_q == Rows - 1;
  assign block_ends   = phase_ends && phase_q == (Drains ? Drain : Step);
  assign column_ends  = block_ends && last_rows_q;

  assign phase_o      = phase_q;
  assign row_o        = count_q[$clog2(Rows)-1:0];
  assign column_o     = column_q;
  assign columns_o    = columns_left < Columns ? columns_left : Columns;
  assign c_address_o  = cmd_i.c + c_offset_q + bytes_of(column_q, cmd_i.c_type);
  assign last_o       = column_ends && last_columns_q;

  // These lag by a cycle, to keep the subtractions out of the handshakes. In a block's first cycle
  // only its row 0 matters, which is always used.
  always_ff @(posedge clk_i) begin
    rows_used_o    <= ~({Rows{1'b1}} << rows_left) | Rows'(1);
    last_rows_q    <= rows_left <= Rows;
    last_columns_q <= columns_left <= Columns;
  end

  always_comb begin
    if (last_o) phase_d = Idle;
    else if (column_ends && cmd_i.has_b_zero && cmd_i.b_zero_per_column) phase_d = ZeroB;
    else if (block_ends || phase_q == ZeroB) phase_d = Load;
    else if (phase_q == ZeroA) phase_d = cmd_i.has_b_zero ? ZeroB : Load;
    else phase_d = phase_q == Load ? Step : Drain;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni || phase_q == Idle) begin
      phase_q    <= rst_ni ? start_i : Idle;
      count_q    <= '0;
      row_q      <= '0;
      column_q   <= '0;
      c_offset_q <= '0;
    end else if (advance_i) begin
      count_q <= phase_ends ? '0 : count_q + 1;
      if (phase_ends) phase_q <= phase_d;
      if (phase_q == (Drains ? Drain : Load)) c_offset_q <= c_offset_q + cmd_i.c_row_stride;
      if (block_ends) row_q <= row_q + Rows;
      if (column_ends) begin
        row_q      <= '0;
        column_q   <= column_q + Columns;
        c_offset_q <= '0;
      end
    end
  end

`ifndef SYNTHESIS
  starts_only_when_idle :
  assert property (@(posedge clk_i) disable iff (!rst_ni) start_i != Idle |-> phase_q == Idle);
  block_is_not_empty :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
                   phase_q != Idle |-> rows_left != 0 && columns_left != 0);
`endif

endmodule
