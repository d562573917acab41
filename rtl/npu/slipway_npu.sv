// The whole NPU: a control core, registers, an L2, DMA channels and tiles, on one switch. A host
// reaches the registers and the memories by their bus addresses through the AXI4-Lite slave. All
// from ExternalBase up lies behind the AXI4 master.
module slipway_npu
  import slipway_pkg::*;
  import slipway_npu_pkg::*;
#(
    // `slipway-rtl-parameters` gives these for a target.
    parameter int unsigned Tiles       = 1,
    parameter int unsigned LocalBytes  = 65536,
    parameter int unsigned L2Bytes     = 32768,
    parameter int unsigned Rows        = 4,
    parameter int unsigned Columns     = 8,
    parameter int unsigned TileIn      = 1,
    parameter int unsigned TileOut     = 1,
    parameter int unsigned ExternalIn  = 1,
    parameter int unsigned ExternalOut = 1,
    parameter int unsigned BufferBytes = 2048,
    localparam int unsigned Queues     = ExternalIn + ExternalOut + Tiles * (2 + TileIn + TileOut)
) (
    input  logic               clk_i,
    input  logic               rst_ni,  // Synchronous, for four cycles or more.
    output logic               interrupt_o,

    input  logic               s_awvalid_i,
    output logic               s_awready_o,
    input  word_t              s_awaddr_i,
    input  logic               s_wvalid_i,
    output logic               s_wready_o,
    input  word_t              s_wdata_i,
    input  logic [3:0]         s_wstrb_i,
    output logic               s_bvalid_o,
    input  logic               s_bready_i,
    output logic [1:0]         s_bresp_o,
    input  logic               s_arvalid_i,
    output logic               s_arready_o,
    input  word_t              s_araddr_i,
    output logic               s_rvalid_o,
    input  logic               s_rready_i,
    output word_t              s_rdata_o,
    output logic [1:0]         s_rresp_o,

    // Every burst is one beat of 8 bytes with ID 0, so the signals that AXI4 gives those defaults
    // are left out. Responses are always taken.
    output logic               m_arvalid_o,
    input  logic               m_arready_i,
    output word_t              m_araddr_o,
    input  logic               m_rvalid_i,
    output logic               m_rready_o,
    input  logic [63:0]        m_rdata_i,
    input  logic [1:0]         m_rresp_i,
    output logic               m_awvalid_o,
    input  logic               m_awready_i,
    output word_t              m_awaddr_o,
    output logic               m_wvalid_o,
    input  logic               m_wready_i,
    output logic [63:0]        m_wdata_o,
    output logic [7:0]         m_wstrb_o,
    output logic               m_wlast_o,
    input  logic               m_bvalid_i,
    output logic               m_bready_o,
    input  logic [1:0]         m_bresp_i,

    // While idle_o is high, the clock may be stopped. The next edge then says how many cycles were
    // left out, for the cycle count. Tie that to 0 if the clock never stops.
    output logic               idle_o,
    input  word_t              skipped_cycles_i,

    // For a simulator or a logic analyser.
    output logic               console_valid_o,
    output logic [7:0]         console_o,
    output logic               job_begins_o,
    output logic [Queues-1:0]  starts_o,
    output logic [Queues-1:0]  ends_o,
    output word_t [Queues-1:0] tags_o,
    output word_t [9:0]        parameters_o
);

  localparam int unsigned ClusterQueues = ExternalIn + ExternalOut;
  localparam int unsigned TileQueues = 2 + TileIn + TileOut;
  localparam int unsigned Channels = Queues - 2 * Tiles, Slaves = ToFirstTile + Tiles;

  // The switch's masters. Each queue fetches, and each channel reads and then writes.
  localparam int unsigned Host = 0, Core = 1, Mover = 2, FirstFetch = 4;
  localparam int unsigned FirstChannel = FirstFetch + Queues;
  localparam int unsigned Masters = FirstChannel + 2 * Channels;

  typedef logic [Slaves-1:0] slaves_t;

  function automatic logic [Masters*Slaves-1:0] reaches();
    slaves_t control = 1 << ToControl, reads = 1 << ToExternalRead, writes = 1 << ToExternalWrite;
    slaves_t memories = '1 << ToFirstTile | 1 << ToL2;
    slaves_t registers = 1 << ToRegisters, entries = 1 << ToTable;
    return {{Channels{memories | writes, memories | reads | entries}}, {Queues{reads}},
            control | writes, control | reads,                // The movers.
            control | registers | memories | reads | writes,  // The core.
            control | registers | memories};                  // The host.
  endfunction

  assign parameters_o = {BufferBytes, ExternalOut, ExternalIn, TileOut, TileIn, Columns, Rows,
      L2Bytes, LocalBytes, Tiles};
  assign {m_rready_o, m_bready_o, m_wlast_o} = '1;

  request_t requests[Masters], slave_requests[Slaves];
  response_t responses[Masters], slave_responses[Slaves];
  master_t asking[Slaves], answered[Slaves];
  logic [Masters-1:0] ready;
  slaves_t slave_ready;
  logic released_q, running, core_runs, queues_run;

  always_ff @(posedge clk_i) released_q <= rst_ni;

  slipway_switch #(
      .Masters(Masters),
      .Tiles(Tiles),
      .LocalBytes(LocalBytes),
      .L2Bytes(L2Bytes),
      .Reaches(reaches())
  ) switch (
      .clk_i,
      .rst_ni           (released_q),
      .forget_i         ({{(Masters - FirstFetch) {!queues_run}}, {2{!running}}, !core_runs,
                          !released_q}),
      .requests_i       (requests),
      .ready_o          (ready),
      .responses_o      (responses),
      .slave_requests_o (slave_requests),
      .slave_masters_o  (asking),
      .slave_ready_i    (slave_ready),
      .slave_responses_i(slave_responses),
      .slave_masters_i  (answered)
  );

  // Each slave on the chip answers in the next cycle. It may lie far from the switch, so a register
  // each way makes that three cycles in all. Only a tile is ever not ready.

  request_t arrived[Slaves];
  response_t answers[Slaves];
  logic [63:0] memory_data[Slaves];

  for (genvar slave = 0; slave < Slaves; slave++) begin : slaves
    if (slave != ToExternalRead && slave != ToExternalWrite) begin : on_chip
      master_t [2:0] masters_q;
      request_t request_q;
      response_t response_q;

      always_ff @(posedge clk_i) begin
        masters_q  <= {masters_q[1:0], asking[slave]};
        request_q  <= slave_requests[slave];
        response_q <= answers[slave];
        if (!slave_ready[slave]) request_q.valid <= 1'b0;
        if (!released_q) {request_q.valid, response_q.valid} <= '0;
      end

      assign arrived[slave]         = request_q;
      assign slave_responses[slave] = response_q;
      assign answered[slave]        = masters_q[2];
      if (slave < ToFirstTile) begin : always_ready
        assign slave_ready[slave] = 1'b1;
      end
      if (slave != ToRegisters && slave != ToTable) begin : memory
        logic valid_q;
        always_ff @(posedge clk_i) valid_q <= request_q.valid;
        assign answers[slave] =
            {valid_q, slave == ToNothing, slave == ToNothing ? '0 : memory_data[slave]};
      end
    end
  end

  logic outside_idle;

  slipway_axi_lite_slave host (
      .rst_ni(released_q), .request_o(requests[Host]), .ready_i(ready[Host]),
      .response_i(responses[Host]), .*);

  slipway_axi_master outside (
      .rst_ni(released_q), .read_i(slave_requests[ToExternalRead]),
      .reader_i(asking[ToExternalRead]),
      .read_ready_o(slave_ready[ToExternalRead]), .read_response_o(slave_responses[ToExternalRead]),
      .reader_o(answered[ToExternalRead]),
      .write_i(slave_requests[ToExternalWrite]), .writer_i(asking[ToExternalWrite]),
      .write_ready_o(slave_ready[ToExternalWrite]),
      .write_response_o(slave_responses[ToExternalWrite]),
      .writer_o(answered[ToExternalWrite]), .idle_o(outside_idle), .*);

  logic [63:0] unused_l2_data;

  slipway_sram #(.Bytes(L2Bytes)) l2 (
      .clk_i, .a_i('0), .a_data_o(unused_l2_data), .b_i(arrived[ToL2]),
      .b_data_o(memory_data[ToL2]));

  // The control core, the registers and the movers.

  word_t boot_address, fetch_address, pc;
  word_t [1:0] instructions;
  logic fetches_upper_q;
  logic [63:0] cycle;
  logic core_interrupt, retires, sleeps, locks_up, control_idle;
  logic move_valid, move_ready, moved, move_write_failed;
  logic [Queues-1:0] start;
  stream_t stream;
  queue_status_t status[Queues];
  word_t semaphores[Queues];
  transfer_t move;
  fault_e move_fault;

  slipway_sram #(.Bytes(ControlBytes)) control_memory (
      .clk_i, .a_i({1'b1, 9'b0, fetch_address & ~32'd7, 64'b0}), .a_data_o(instructions),
      .b_i(arrived[ToControl]), .b_data_o(memory_data[ToControl]));

  always_ff @(posedge clk_i) fetches_upper_q <= fetch_address[2];

  slipway_core core (
      .clk_i, .rst_ni(core_runs), .boot_address_i(boot_address), .interrupt_i(core_interrupt),
      .cycle_i(cycle), .fetch_address_o(fetch_address), .fetched_i(instructions[fetches_upper_q]),
      .request_o(requests[Core]), .ready_i(ready[Core]), .response_i(responses[Core]), .pc_o(pc),
      .retires_o(retires), .sleeps_o(sleeps), .locks_up_o(locks_up));

  slipway_control #(.Tiles(Tiles), .Queues(Queues)) control (
      .rst_ni(released_q), .request_i(arrived[ToRegisters]), .response_o(answers[ToRegisters]),
      .table_request_i(arrived[ToTable]), .table_response_o(answers[ToTable]),
      .running_o(running), .idle_o(control_idle), .cycle_o(cycle), .core_runs_o(core_runs),
      .boot_address_o(boot_address), .core_interrupt_o(core_interrupt), .pc_i(pc),
      .retires_i(retires), .locks_up_i(locks_up), .queues_run_o(queues_run), .start_o(start),
      .stream_o(stream), .status_i(status), .move_o(move), .move_valid_o(move_valid),
      .move_ready_i(move_ready), .moved_i(moved), .move_failed_i(move_fault != NoFault),
      .move_write_failed_i(move_write_failed), .move_progress_i(ready[Mover+1]), .*);

  slipway_channel #(.HasAxes(1'b0)) mover (
      .clk_i, .rst_ni(running), .field_i('0), .cmd_i(move), .cmd_valid_i(move_valid),
      .cmd_ready_o(move_ready),
      .done_o(moved), .fault_o(move_fault), .write_failed_o(move_write_failed),
      .read_o(requests[Mover]), .read_ready_i(ready[Mover]), .answer_i(responses[Mover]),
      .write_o(requests[Mover+1]), .write_ready_i(ready[Mover+1]), .written_i(responses[Mover+1]));

  assign idle_o = control_idle && outside_idle && (sleeps || !core_runs);

  // The queues, in the order of their numbers: the cluster's channels, then tile by tile.

  for (genvar queue = 0; queue < Queues; queue++) begin : queues
    localparam bit InTile = queue >= ClusterQueues;
    localparam int unsigned Tile = InTile ? (queue - ClusterQueues) / TileQueues : 0;
    localparam int unsigned Kind = InTile ? (queue - ClusterQueues) % TileQueues : 2;
    localparam int unsigned Fetch = FirstFetch + queue;

    assign {starts_o[queue], ends_o[queue], tags_o[queue]} =
        {status[queue].starts, status[queue].ends, status[queue].tag};

    if (Kind == 0) begin : engines
      word_t counts[2];
      queue_status_t states[2];
      request_t fetches[2];
      response_t fetched[2];

      slipway_tile #(
          .Queues(Queues), .BufferBytes(BufferBytes), .LocalBytes(LocalBytes), .Rows(Rows),
          .Columns(Columns)
      ) tile (
          .clk_i, .rst_ni(queues_run), .start_i(start[queue+:2]), .stream_i(stream),
          .semaphores_i(semaphores), .semaphores_o(counts), .status_o(states), .fetches_o(fetches),
          .fetch_ready_i(ready[Fetch+:2]), .fetched_i(fetched),
          .request_i(arrived[ToFirstTile+Tile]), .ready_o(slave_ready[ToFirstTile+Tile]),
          .data_o(memory_data[ToFirstTile+Tile]));

      for (genvar engine = 0; engine < 2; engine++) begin : wires
        assign semaphores[queue+engine] = counts[engine];
        assign status[queue+engine]     = states[engine];
        assign requests[Fetch+engine]   = fetches[engine];
        assign fetched[engine]          = responses[Fetch+engine];
      end
    end else if (Kind >= 2) begin : transfers
      localparam int unsigned Read = FirstChannel + 2 * (InTile ? queue - 2 * (Tile + 1) : queue);

      slipway_transfer_queue #(
          .Queues(Queues), .BufferBytes(BufferBytes), .Tiles(Tiles), .Tile(Tile),
          .LocalBytes(LocalBytes)
      ) channel (
          .clk_i, .rst_ni(queues_run), .start_i(start[queue]), .stream_i(stream),
          .semaphores_i(semaphores), .semaphore_o(semaphores[queue]), .status_o(status[queue]),
          .fetch_o(requests[Fetch]), .fetch_ready_i(ready[Fetch]), .fetched_i(responses[Fetch]),
          .read_o(requests[Read]), .read_ready_i(ready[Read]), .answer_i(responses[Read]),
          .write_o(requests[Read+1]), .write_ready_i(ready[Read+1]), .written_i(responses[Read+1]));
    end
  end

endmodule
