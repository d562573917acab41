// The AXI4 read master. It issues a command's bursts without waiting for their data, and says which
// bytes of each returning beat belong to the transfer.
module slipway_dma_reader
  import slipway_pkg::*;
  import slipway_dma_pkg::*;
#(
    parameter int unsigned BeatBytes = 64,
    parameter int unsigned MaxBursts = 512,
    parameter int unsigned SlotBits  = 4
) (
    input  logic                clk_i,
    input  logic                rst_ni,

    output logic                idle_o,
    input  logic                start_i,
    input  dma_side_t           side_i,
    input  logic [7:0]          ticket_i,
    input  logic [SlotBits-1:0] slot_i,

    output logic                arvalid_o,
    input  logic                arready_i,
    output word_t               araddr_o,
    output logic [7:0]          arlen_o,
    output logic [7:0]          aruser_o,
    input  logic                rvalid_i,
    output logic                rready_o,
    input  logic                rlast_i,

    input  logic                room_i,   // For a whole beat.
    output logic                push_o,
    output length_t             lane_o,   // Of the beat's first byte that counts.
    output length_t             bytes_o,
    output logic [SlotBits-1:0] slot_o
);

  typedef struct packed {
    logic [SlotBits-1:0] slot;
    length_t             lane;
    length_t             bytes;
  } pending_t;

  /* verilator lint_off UNUSEDSIGNAL */
  burst_t burst;  // A source has no padding.
  /* verilator lint_on UNUSEDSIGNAL */
  pending_t asked, oldest;
  logic splitting, full, empty;
  logic [SlotBits-1:0] slot_q;
  length_t received_q;  // Bytes of the oldest burst.

  slipway_dma_splitter #(
      .BeatBytes(BeatBytes)
  ) splitter (
      .clk_i,
      .rst_ni,
      .start_i,
      .side_i,
      .valid_o     (splitting),
      .take_i      (arvalid_o && arready_i),
      .burst_o     (burst),
      .axi_length_o(arlen_o)
  );

  assign idle_o    = !splitting;
  assign arvalid_o = splitting && !full;
  assign araddr_o  = burst.address;
  assign asked     = '{slot: slot_q, lane: length_t'(araddr_o % BeatBytes), bytes: burst.bytes};

  slipway_fifo #(
      .Width($bits(pending_t)),
      .Depth(MaxBursts)
  ) pending (
      .clk_i,
      .rst_ni,
      .push_i (arvalid_o && arready_i),
      .data_i (asked),
      .full_o (full),
      .pop_i  (push_o && rlast_i),
      .data_o (oldest),
      .empty_o(empty)
  );

  assign rready_o = room_i && !empty;
  assign push_o   = rvalid_i && rready_o;
  assign lane_o   = received_q == 0 ? oldest.lane : '0;
  assign bytes_o  = clamped(32'(oldest.bytes), 32'(received_q), length_t'(BeatBytes) - lane_o);
  assign slot_o   = oldest.slot;

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      aruser_o <= ticket_i;
      slot_q   <= slot_i;
    end
    if (!rst_ni) received_q <= '0;
    else if (push_o) received_q <= rlast_i ? '0 : received_q + bytes_o;
  end

`ifndef SYNTHESIS
  address_is_held :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
                   arvalid_o && !arready_i |=> arvalid_o && $stable(araddr_o) && $stable(arlen_o));
  last_beat_ends_the_burst :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
                   push_o |-> rlast_i == (received_q + bytes_o == oldest.bytes));
`endif

endmodule
