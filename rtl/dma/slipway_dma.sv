// One channel of the N-dimensional DMA engine, as an AXI4 master with a single ID. The reader and
// the writer each walk their own side of a command, so the reads of later commands are in flight
// while earlier ones are written. After an error response a command runs to its end, and says so.
//
//   AR, R --> reader --> realigner --> writer --> AW, W, B
module slipway_dma
  import slipway_pkg::*;
  import slipway_dma_pkg::*;
#(
    parameter int unsigned BeatBytes   = 64,  // All three are powers of two.
    parameter int unsigned MaxCommands = 16,
    parameter int unsigned MaxBursts   = 512  // Outstanding, each way. A short run is a burst.
) (
    input  logic                   clk_i,
    input  logic                   rst_ni,

    input  dma_cmd_t               cmd_i,
    output logic                   cmd_supported_o,
    input  logic                   cmd_valid_i,
    output logic                   cmd_ready_o,
    output logic                   done_o,
    output logic                   error_o,

    output logic                   arvalid_o,
    input  logic                   arready_i,
    output word_t                  araddr_o,
    output logic [7:0]             arlen_o,
    output logic [3:0]             arsize_o,
    output logic [1:0]             arburst_o,
    output logic [7:0]             aruser_o,

    input  logic                   rvalid_i,
    output logic                   rready_o,
    input  logic [8*BeatBytes-1:0] rdata_i,
    input  logic [1:0]             rresp_i,
    input  logic                   rlast_i,

    output logic                   awvalid_o,
    input  logic                   awready_i,
    output word_t                  awaddr_o,
    output logic [7:0]             awlen_o,
    output logic [3:0]             awsize_o,
    output logic [1:0]             awburst_o,
    output logic [71:0]            awuser_o,

    output logic                   wvalid_o,
    input  logic                   wready_i,
    output logic [8*BeatBytes-1:0] wdata_o,
    output logic [BeatBytes-1:0]   wstrb_o,
    output logic                   wlast_o,

    input  logic                   bvalid_i,
    output logic                   bready_o,
    input  logic [1:0]             bresp_i
);

  localparam int unsigned SlotBits = $clog2(MaxCommands);
  localparam logic [1:0] Incrementing = 2'b01;
  localparam logic [1:0] SlaveError = 2'b10;  // DECERR is above it.

  typedef struct packed {
    logic [71:0] user;
    logic [63:0] fill;
    dma_side_t   side;
  } write_cmd_t;

  assign arsize_o = 4'($clog2(BeatBytes));
  assign awsize_o = 4'($clog2(BeatBytes));
  assign arburst_o = Incrementing;
  assign awburst_o = Incrementing;
  assign cmd_supported_o = 1'b1;

  // Commands. Each has a slot from when it is accepted until it is done.

  logic [SlotBits:0] accepted_q, finished_q;
  logic [MaxCommands-1:0] failed_q;
  logic [SlotBits-1:0] newest, oldest, reading;
  logic accepts, reader_idle, writer_idle, writer_starts, none_to_write, unused_full;
  logic push, room, write_fails;
  write_cmd_t to_write;

  assign newest = accepted_q[SlotBits-1:0];
  assign oldest = finished_q[SlotBits-1:0];
  assign cmd_ready_o = reader_idle && accepted_q != {~finished_q[SlotBits], oldest};
  assign accepts = cmd_valid_i && cmd_ready_o;
  assign writer_starts = writer_idle && !none_to_write;
  assign write_fails = bvalid_i && bready_o && bresp_i >= SlaveError;
  assign error_o = done_o && (failed_q[oldest] || write_fails);

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      accepted_q <= '0;
      finished_q <= '0;
    end else begin
      if (accepts) accepted_q <= accepted_q + 1'b1;
      if (done_o) finished_q <= finished_q + 1'b1;
    end
    if (accepts) failed_q[newest] <= 1'b0;
    if (push && rresp_i >= SlaveError) failed_q[reading] <= 1'b1;
    if (write_fails) failed_q[oldest] <= 1'b1;
  end

  slipway_fifo #(
      .Width($bits(write_cmd_t)),
      .Depth(MaxCommands)
  ) unwritten (
      .clk_i,
      .rst_ni,
      .push_i (accepts),
      .data_i ({cmd_i.multicast, cmd_i.ticket, cmd_i.fill, cmd_i.destination}),
      .full_o (unused_full),
      .pop_i  (writer_starts),
      .data_o (to_write),
      .empty_o(none_to_write)
  );

  // Bytes.

  length_t lane, push_bytes, level, pop_bytes;
  logic [8*BeatBytes-1:0] head;

  slipway_dma_reader #(
      .BeatBytes(BeatBytes),
      .MaxBursts(MaxBursts),
      .SlotBits (SlotBits)
  ) reader (
      .idle_o  (reader_idle),
      .start_i (accepts),
      .side_i  (cmd_i.source),
      .ticket_i(cmd_i.ticket),
      .slot_i  (newest),
      .room_i  (room),
      .push_o  (push),
      .lane_o  (lane),
      .bytes_o (push_bytes),
      .slot_o  (reading),
      .*
  );

  slipway_dma_realigner #(
      .BeatBytes(BeatBytes)
  ) realigner (
      .clk_i,
      .rst_ni,
      .room_o      (room),
      .push_i      (push),
      .beat_i      (rdata_i),
      .lane_i      (lane),
      .push_bytes_i(push_bytes),
      .level_o     (level),
      .head_o      (head),
      .pop_bytes_i (pop_bytes)
  );

  slipway_dma_writer #(
      .BeatBytes(BeatBytes),
      .MaxBursts(MaxBursts)
  ) writer (
      .idle_o     (writer_idle),
      .start_i    (writer_starts),
      .side_i     (to_write.side),
      .user_i     (to_write.user),
      .fill_i     (to_write.fill),
      .level_i    (level),
      .head_i     (head),
      .pop_bytes_o(pop_bytes),
      .*
  );

`ifndef SYNTHESIS
  writes_all_that_it_reads :
  assert property (@(posedge clk_i) disable iff (!rst_ni) accepted_q == finished_q |-> level == 0);
`endif

endmodule
