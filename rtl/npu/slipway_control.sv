// The registers, and what they start: jobs, the timer, interrupts and the movers' transfers.
// slipway_registers_pkg, which is generated from registers.rdl, says how each can be accessed.
module slipway_control
  import slipway_pkg::*;
  import slipway_npu_pkg::*;
  import slipway_registers_pkg::*;
#(
    parameter int unsigned Tiles  = 1,
    parameter int unsigned Queues = 2
) (
    input  logic              clk_i,
    input  logic              rst_ni,
    input  word_t             skipped_cycles_i,
    /* verilator lint_off UNUSEDSIGNAL */
    input  request_t          request_i,
    input  request_t          table_request_i,
    /* verilator lint_on UNUSEDSIGNAL */
    output response_t         response_o,
    output response_t         table_response_o,

    output logic              running_o,  // Low in a reset of either kind.
    output logic              interrupt_o,
    // Nothing here will change by itself, but the cycle count.
    output logic              idle_o,
    output logic [63:0]       cycle_o,
    output logic              console_valid_o,
    output logic [7:0]        console_o,

    output logic              core_runs_o,
    output word_t             boot_address_o,
    output logic              core_interrupt_o,
    input  word_t             pc_i,
    input  logic              retires_i,
    input  logic              locks_up_i,

    output logic              queues_run_o,
    output logic              job_begins_o,
    output logic [Queues-1:0] start_o,
    output stream_t           stream_o,
    input  queue_status_t     status_i[Queues],

    output transfer_t         move_o,
    output logic              move_valid_o,
    input  logic              move_ready_i,
    input  logic              moved_i,
    input  logic              move_failed_i,
    input  logic              move_write_failed_i,
    input  logic              move_progress_i
);

  localparam int unsigned MoverPitch = Mover1Source - Mover0Source, TableEntries = 1022;

  word_t [RegisterCount-1:0] values_q;
  (* ram_style = "block", no_rw_check *) logic [63:0] table_q[1024];
  logic [9:0] table_count_q;
  logic [63:0] since_doorbell_q;
  word_t retired_q, timer_q;
  logic sealed_q, reported_q, deadlocked_q, resets_q;

  logic busy, stuck, progresses;
  logic [3:0] movers_busy, movers_failed, movers_end;
  fault_e fault;
  word_t fault_queue, fault_tag;

  always_comb begin
    {busy, stuck, progresses, fault_queue, fault_tag} = {2'b01, move_progress_i, {64{1'b1}}};
    fault = NoFault;
    for (int queue = Queues - 1; queue >= 0; queue--) begin
      busy |= status_i[queue].busy;
      stuck &= status_i[queue].blocked || !status_i[queue].busy;
      progresses |= status_i[queue].starts;
      if (status_i[queue].fault != NoFault) begin
        fault = status_i[queue].fault;
        {fault_queue, fault_tag} = {queue, status_i[queue].tag};
      end
    end
    if (fault == NoFault && deadlocked_q) fault = Deadlock;
  end

  assign running_o        = rst_ni && !resets_q;
  assign interrupt_o      = (values_q[InterruptStatus] & values_q[InterruptEnable]) != 0;
  assign core_interrupt_o = (values_q[EventStatus] & values_q[EventEnable]) != 0;
  assign core_runs_o      = running_o && values_q[CoreControl][0];
  assign boot_address_o   = values_q[BootAddress];
  assign idle_o           =
      running_o && !busy && movers_busy == 0 && timer_q == 0 && (reported_q || !sealed_q);

  // Many registers are only read back, and so are kept in a memory: the movers have their own copy
  // of their addresses, and all that matters of an address's upper half is whether it is 0.
  localparam int unsigned FirstMoverHigh = 0, FirstMoverAddress = 8, FirstTableHigh = 16,
                          KeptScratch = 18, KeptCount = 19;

  function automatic int unsigned place_of(int unsigned number);
    int unsigned past = number - Mover0Source;
    if (number >= MoverHigh0Source && number <= MoverHigh3Destination) begin
      return FirstMoverHigh + number - MoverHigh0Source;
    end
    if (number >= Mover0Source && number <= Mover3Destination && past % MoverPitch < 2) begin
      return FirstMoverAddress + 2 * (past / MoverPitch) + past % MoverPitch;
    end
    if (number == TableAddressHigh) return FirstTableHigh;
    if (number == TableBytesHigh) return FirstTableHigh + 1;
    return number == Scratch ? KeptScratch : KeptCount;
  endfunction

  logic [RegisterCount-1:0] addressed, written;
  logic [KeptCount-1:0] kept_nonzero, kept_cleared;
  logic [4:0] place;
  logic [1:0] mover;
  logic is_kept, sets_source, sets_destination, starts_mover;
  word_t data, kept, mover_status, mover_fault_address;

  assign data  = request_i.data[31:0];
  assign mover = request_i.address[5:4];  // In each group of the movers' registers.
  assign mover_status = (movers_busy[mover] ? Mover0StatusBusy : '0) |
                        (movers_failed[mover] ? Mover0StatusError : '0);

  always_comb begin
    {addressed, written, place, is_kept, sets_source, sets_destination, starts_mover} = '0;
    kept_cleared = {KeptCount{!running_o}};
    if (request_i.valid && request_i.strobes == 8'h0F) begin
      for (int unsigned number = 0; number < RegisterCount; number++) begin
        addressed[number] = request_i.address[11:0] == offset_of(number);
        written[number]   = addressed[number] && request_i.write;
        if (addressed[number] && place_of(number) < KeptCount) begin
          place |= 5'(place_of(number));
          is_kept = 1'b1;
        end
      end
      for (int each = 0; each < 4; each++) begin
        sets_source |= written[Mover0Source+MoverPitch*each];
        sets_destination |= written[Mover0Destination+MoverPitch*each];
        if (written[Mover0Bytes+MoverPitch*each] && !movers_busy[each]) begin
          starts_mover = 1'b1;
          kept_cleared[FirstMoverHigh+2*each+:2] = '1;
        end
      end
      if (written[TableBytes]) kept_cleared[FirstTableHigh+:2] = '1;
    end
  end

  slipway_words #(.Count(KeptCount)) kept_words (
      .clk_i, .clear_i(kept_cleared), .write_i(is_kept && request_i.write),
      .write_index_i(place), .data_i(data), .read_index_i(place), .data_o(kept),
      .nonzero_o(kept_nonzero));

  slipway_movers movers (
      .rst_ni(running_o), .mover_i(mover), .data_i(data), .sets_source_i(sets_source),
      .sets_destination_i(sets_destination), .starts_i(starts_mover),
      .is_beyond_i(kept_nonzero[FirstMoverHigh+2*mover+:2] != 0),
      .fault_address_o(mover_fault_address), .busy_o(movers_busy), .failed_o(movers_failed),
      .ends_o(movers_end), .*);

  // What a register that is in no memory reads as. Most keep what was last put there.
  function automatic word_t value_of(int unsigned number);
    case (number)
      TilesRegister: return Tiles;
      QueuesRegister: return Queues;
      CycleLow: return cycle_o[31:0];
      CycleHigh: return cycle_o[63:32];
      CorePc: return pc_i;
      JobStatus: return 32'(busy && queues_run_o);
      Mover0Status, Mover1Status, Mover2Status, Mover3Status: return mover_status;
      default: return place_of(number) < KeptCount ? '0 : values_q[number] & mask_of(number);
    endcase
  endfunction

  task automatic begin_stream(word_t queue);
    logic [34:0] after = 35'(values_q[StreamAddress]) + 35'({values_q[StreamWords], 2'b0});
    logic        fits = values_q[StreamLimit] == 0 || after <= 35'(values_q[StreamLimit]);
    // No memory lies at address 0, so a stream that passes the limit faults on its first fetch.
    stream_o <= {fits ? values_q[StreamAddress] : '0, values_q[StreamWords]};
    if (fits) values_q[StreamAddress] <= after[31:0];
    if (queue < Queues) start_o <= Queues'(1) << queue[$clog2(Queues)-1:0];
  endtask

  always_ff @(posedge clk_i) begin
    automatic word_t events = 32'(movers_end) << $clog2(EventStatusMover & -EventStatusMover);
    automatic word_t causes = locks_up_i ? InterruptStatusLockup : '0;

    response_o <= '0;
    {start_o, resets_q, console_valid_o, job_begins_o} <= '0;
    cycle_o          <= cycle_o + 64'(skipped_cycles_i) + 1;
    since_doorbell_q <= since_doorbell_q + 64'(skipped_cycles_i) + 1;
    retired_q        <= retired_q + 32'(retires_i);
    if (progresses) values_q[Progress] <= values_q[Progress] + 1;
    if (timer_q != 0) timer_q <= timer_q - 1;
    if (timer_q == 1) events |= EventStatusTimer;

    deadlocked_q <= queues_run_o && sealed_q && busy && stuck;
    if (job_begins_o) queues_run_o <= 1'b1;
    if (queues_run_o && !reported_q &&
        (fault != NoFault || sealed_q && !busy && start_o == 0)) begin
      reported_q <= 1'b1;
      events |= fault == NoFault ? EventStatusJobDone : EventStatusFault;
      if (fault != NoFault) begin
        queues_run_o         <= 1'b0;
        values_q[FaultCode]  <= 32'(fault);
        values_q[FaultQueue] <= fault_queue;
        values_q[FaultTag]   <= fault_tag;
      end
    end

    if (request_i.valid) begin
      automatic word_t value = is_kept ? kept : '0;
      if (addressed[MoverFault0Address+:4] != 0) value |= mover_fault_address;
      for (int unsigned number = 0; number < RegisterCount; number++) begin
        if (addressed[number] && access_of(number) != WriteOnly) value |= value_of(number);
        if (written[number] && access_of(number) == ReadWrite) begin
          values_q[number] <= data & mask_of(number);
        end
      end
      response_o <= {1'b1, addressed == 0, 32'b0, value};

      if (written[Reset]) resets_q <= data[0];
      if (written[Doorbell]) {since_doorbell_q, retired_q} <= {64'd1, 32'd0};
      if (written[Doorbell]) events |= EventStatusDoorbell;
      if (written[InterruptRaise]) causes |= data & mask_of(InterruptRaise);
      if (written[Timer]) timer_q <= data;
      if (written[Console]) {console_valid_o, console_o} <= {1'b1, data[7:0]};
      if (written[JobBegin]) begin
        {job_begins_o, queues_run_o, sealed_q, reported_q, table_count_q} <= {1'b1, 13'b0};
        values_q[TableIndex]  <= '0;
        values_q[StreamLimit] <= '0;
      end
      if (written[JobSeal]) sealed_q <= 1'b1;
      if (written[TableBytes]) begin
        // The bus has 32 bits, so a range that reaches further is empty, and any use of it faults.
        automatic logic is_beyond = kept_nonzero[FirstTableHigh+:2] != 0;
        values_q[TableIndex] <= values_q[TableIndex] + 1;
        if (values_q[TableIndex] < TableEntries) begin
          table_q[values_q[TableIndex][9:0]] <= {is_beyond ? '0 : data, values_q[TableAddress]};
          if (values_q[TableIndex][9:0] >= table_count_q)
              table_count_q <= values_q[TableIndex][9:0] + 1'b1;
        end
      end
      if (written[StreamStart]) begin_stream(data);
    end

    values_q[EventStatus] <= values_q[EventStatus] & ~(written[EventStatus] ? data : '0) | events;
    values_q[InterruptStatus] <=
        values_q[InterruptStatus] & ~(written[InterruptStatus] ? data : '0) | causes;
    if ((causes & InterruptStatusCompletion) != 0) begin
      {values_q[LatencyHigh], values_q[LatencyLow]} <= since_doorbell_q;
      values_q[LatencyInstructions] <= retired_q;
    end

    if (!running_o) begin
      for (int unsigned number = 0; number < RegisterCount; number++)
          values_q[number] <= reset_of(number);
      {queues_run_o, sealed_q, reported_q, table_count_q, timer_q} <= '0;
    end
    if (!rst_ni) {cycle_o, since_doorbell_q, retired_q, resets_q, response_o} <= '0;
  end

  logic [63:0] entry_q;
  logic entry_valid_q, entry_missing_q;

  always_ff @(posedge clk_i) begin
    entry_q         <= table_q[table_request_i.address[12:3]];
    entry_valid_q   <= table_request_i.valid;
    entry_missing_q <= table_request_i.address[12:3] >= table_count_q;
  end

  assign table_response_o = {entry_valid_q, entry_missing_q, entry_q};

endmodule
