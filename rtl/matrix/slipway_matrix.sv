// The matrix engine's integer datapath. It is output-stationary: a block of Rows x Columns results
// takes Rows cycles to load, a cycle for each term, and Rows cycles to drain. A term with a 16-bit
// operand takes four cycles, one for each product of halves.
//
//   fetch --> memory --> factors (first stage) --> array (second stage) --> memory
module slipway_matrix
  import slipway_pkg::*;
  import slipway_matrix_pkg::*;
#(
    parameter int unsigned Rows    = 32,  // From 2.
    parameter int unsigned Columns = 32
) (
    input  logic                   clk_i,
    input  logic                   rst_ni,

    input  matrix_cmd_t            cmd_i,
    output logic                   cmd_supported_o,
    input  logic                   cmd_valid_i,
    output logic                   cmd_ready_o,
    output logic                   done_o,

    output logic                   gather_valid_o,
    input  logic                   gather_ready_i,
    output logic  [Rows-1:0]       gather_lanes_o,
    output word_t [Rows-1:0]       gather_addresses_o,
    output logic  [2:0]            gather_bytes_o,
    input  logic                   gather_data_valid_i,
    output logic                   gather_data_ready_o,
    /* verilator lint_off UNUSEDSIGNAL */
    input  logic  [Rows*32-1:0]    gather_data_i,  // Integer operands fill at most half.
    /* verilator lint_on UNUSEDSIGNAL */

    output logic                   read_valid_o,
    input  logic                   read_ready_i,
    output word_t                  read_address_o,
    output word_t                  read_bytes_o,
    input  logic                   read_data_valid_i,
    output logic                   read_data_ready_o,
    input  logic  [Columns*64-1:0] read_data_i,

    output logic                   write_valid_o,
    input  logic                   write_ready_i,
    output word_t                  write_address_o,
    output word_t                  write_bytes_o,
    output logic  [Columns*64-1:0] write_data_o
);

  // The command.

  matrix_cmd_t cmd_q;
  logic busy_q, accepts;
  phase_e start;

  assign cmd_supported_o = cmd_i.a_type <= Uint16;
  assign cmd_ready_o = !busy_q;
  assign accepts = cmd_valid_i && cmd_ready_o;
  assign start = !accepts ? Idle : cmd_i.has_a_zero ? ZeroA : cmd_i.has_b_zero ? ZeroB : Load;

  always_ff @(posedge clk_i) begin
    if (accepts) cmd_q <= cmd_i;
    busy_q <= rst_ni && (accepts || busy_q && !done_o);
  end

  slipway_matrix_fetch #(
      .Rows(Rows),
      .Columns(Columns)
  ) fetch (
      .start_i(start),
      .cmd_i  (cmd_q),
      .*
  );

  // The first stage takes what memory answers.

  phase_e phase;
  logic [$clog2(Rows)-1:0] row;
  logic [Rows-1:0] rows_used;
  word_t columns, c_address, unused_column;
  logic last, split, needs_read, stalled, fires, advance;
  logic [1:0] half_q;  // Whether this cycle multiplies the upper half of a, and of b.
  factor_t [Rows-1:0] a_factors;
  factor_t [Columns-1:0] b_factors;

  slipway_matrix_sequencer #(
      .Rows(Rows),
      .Columns(Columns)
  ) sequencer (
      .clk_i,
      .rst_ni,
      .start_i    (start),
      .cmd_i      (cmd_q),
      .advance_i  (advance),
      .phase_o    (phase),
      .row_o      (row),
      .rows_used_o(rows_used),
      .column_o   (unused_column),
      .columns_o  (columns),
      .c_address_o(c_address),
      .last_o     (last)
  );

  assign split = is_wide(cmd_q.a_type) || is_wide(cmd_q.b_type);
  assign needs_read = phase == Load ? cmd_q.accumulate && rows_used[row] : phase != Drain;
  assign fires = phase != Idle && !stalled && (!needs_read || read_data_valid_i) &&
                 (phase != Step || gather_data_valid_i);
  assign advance = fires && (phase != Step || !split || half_q == 2'b11);
  assign read_data_ready_o = advance && needs_read;
  assign gather_data_ready_o = advance && phase == Step;

  slipway_matrix_factors #(
      .Lanes(Rows)
  ) a_edge (
      .clk_i,
      .element_i      (cmd_q.a_type),
      .clear_zeros_i  (accepts),
      .load_zeros_i   (fires && phase == ZeroA),
      .zero_per_lane_i(1'b0),
      .zeros_i        ((Rows * 16)'(read_data_i[15:0])),
      .load_i         (fires && phase == Step),
      .operands_i     (gather_data_i[Rows*16-1:0]),
      .split_i        (split),
      .upper_i        (half_q[1]),
      .factors_o      (a_factors)
  );

  slipway_matrix_factors #(
      .Lanes(Columns)
  ) b_edge (
      .clk_i,
      .element_i      (cmd_q.b_type),
      .clear_zeros_i  (accepts),
      .load_zeros_i   (fires && phase == ZeroB),
      .zero_per_lane_i(cmd_q.b_zero_per_column),
      .zeros_i        (read_data_i[Columns*16-1:0]),
      .load_i         (fires && phase == Step),
      .operands_i     (read_data_i[Columns*16-1:0]),
      .split_i        (split),
      .upper_i        (half_q[0]),
      .factors_o      (b_factors)
  );

  // The second stage works on the accumulators.

  phase_e phase_q;
  logic [$clog2(Rows)-1:0] row_q;
  logic [Columns*64-1:0] row_data_q;
  logic [1:0] shift_q;
  logic last_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      half_q        <= '0;
      phase_q       <= Idle;
      write_valid_o <= 1'b0;
      last_q        <= 1'b0;
    end else if (!stalled) begin
      if (fires && phase == Step && split) half_q <= half_q + 2'd1;
      phase_q       <= fires ? phase : Idle;
      write_valid_o <= fires && phase == Drain && rows_used[row];
      last_q        <= fires && last;
    end
    if (fires) begin
      row_q           <= row;
      shift_q         <= 2'(half_q[1]) + 2'(half_q[0]);
      write_address_o <= c_address;
      write_bytes_o   <= bytes_of(columns, cmd_q.c_type);
      if (phase == Load) row_data_q <= needs_read ? read_data_i : '0;
    end
  end

  slipway_matrix_array #(
      .Rows(Rows),
      .Columns(Columns)
  ) array (
      .clk_i,
      .long_i    (cmd_q.c_type == Int64),
      .phase_i   (phase_q),
      .row_i     (row_q),
      .row_data_i(row_data_q),
      .a_i       (a_factors),
      .b_i       (b_factors),
      .shift_i   (shift_q),
      .row_data_o(write_data_o)
  );

  assign stalled = write_valid_o && !write_ready_i;
  assign done_o  = last_q && !stalled;

`ifndef SYNTHESIS
  gets_only_what_it_supports :
  assert property (@(posedge clk_i) disable iff (!rst_ni) cmd_valid_i |-> cmd_supported_o);
  write_is_held :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
                   stalled |=> write_valid_o && $stable(write_address_o));
  ends_with_nothing_left :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
                   done_o |-> !read_valid_o && !read_data_valid_i && !gather_data_valid_i);
`endif

endmodule
