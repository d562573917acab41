// The four movers. They take turns on one channel, a whole transfer each.
module slipway_movers
  import slipway_pkg::*;
  import slipway_npu_pkg::*;
(
    input  logic       clk_i,
    input  logic       rst_ni,

    // An access to one of a mover's registers.
    input  logic [1:0] mover_i,
    input  word_t      data_i,
    input  logic       sets_source_i,
    input  logic       sets_destination_i,
    input  logic       starts_i,     // With the bytes. The mover is not busy.
    input  logic       is_beyond_i,  // Its addresses have more than the bus's 32 bits.
    output word_t      fault_address_o,

    output logic [3:0] busy_o,
    output logic [3:0] failed_o,
    output logic [3:0] ends_o,

    output transfer_t  move_o,
    output logic       move_valid_o,
    input  logic       move_ready_i,
    input  logic       moved_i,
    input  logic       move_failed_i,
    input  logic       move_write_failed_i
);

  (* ram_style = "distributed" *) word_t bytes_q[4];
  logic [1:0] mover_q;  // Whose transfer is moving, or else is the next to.
  logic moving_q, is_void;
  word_t source, destination;
  logic [3:0] unused_nonzero[3];

  slipway_words sources (
      .clk_i, .clear_i({4{!rst_ni}}), .write_i(sets_source_i), .write_index_i(mover_i), .data_i,
      .read_index_i(mover_q), .data_o(source), .nonzero_o(unused_nonzero[0]));
  slipway_words destinations (
      .clk_i, .clear_i({4{!rst_ni}}), .write_i(sets_destination_i), .write_index_i(mover_i),
      .data_i, .read_index_i(mover_q), .data_o(destination), .nonzero_o(unused_nonzero[1]));
  slipway_words fault_addresses (
      .clk_i, .clear_i({4{!rst_ni}}), .write_i(moved_i && move_failed_i), .write_index_i(mover_q),
      .data_i(move_write_failed_i ? destination : source), .read_index_i(mover_i),
      .data_o(fault_address_o), .nonzero_o(unused_nonzero[2]));

  assign is_void      = data_i == 0 || is_beyond_i;
  assign move_valid_o = busy_o[mover_q] && move_ready_i && !moving_q;
  assign ends_o       = 4'(moved_i) << mover_q | 4'(starts_i && is_void) << mover_i;

  always_comb begin
    move_o                     = '0;
    move_o.source.offset       = source;
    move_o.destination.offset  = destination;
    move_o.dense               = 1'b1;
    move_o.has_part[RunData]   = 1'b1;
    move_o.part_bytes[RunData] = bytes_q[mover_q];
  end

  always_ff @(posedge clk_i) begin
    if (starts_i) bytes_q[mover_i] <= data_i;
  end

  always_ff @(posedge clk_i) begin
    if (!busy_o[mover_q]) begin
      mover_q <=
          busy_o[0] ? 2'd0 : busy_o[1] ? 2'd1 : busy_o[2] ? 2'd2 : busy_o[3] ? 2'd3 : mover_i;
    end
    if (move_valid_o) moving_q <= 1'b1;
    if (moved_i) {moving_q, busy_o[mover_q], failed_o[mover_q]} <= {2'b00, move_failed_i};
    if (starts_i) {busy_o[mover_i], failed_o[mover_i]} <= {!is_void, is_beyond_i};
    if (!rst_ni) {moving_q, mover_q, busy_o, failed_o} <= '0;
  end

endmodule
