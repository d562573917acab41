// A DMA channel on the switch. It looks a command's bases up in the address table, then walks its
// box and moves a piece of up to 8 bytes in each cycle. A multicast is one walk for each tile.
module slipway_channel
  import slipway_pkg::*;
  import slipway_npu_pkg::*;
#(
    parameter bit          HasAxes   = 1'b1,  // Without them, a command is one run of bytes.
    parameter int unsigned Tiles     = 1,
    parameter int unsigned Tile      = 0,     // Whose memory base 1 is.
    parameter int unsigned LocalBits = 16
) (
    input  logic        clk_i,
    input  logic        rst_ni,
    /* verilator lint_off UNUSEDSIGNAL */
    input  axis_field_t field_i,  // Of the next command.
    input  transfer_t   cmd_i,
    input  response_t   written_i,
    /* verilator lint_on UNUSEDSIGNAL */
    input  logic        cmd_valid_i,
    output logic        cmd_ready_o,
    output logic        done_o,
    output fault_e      fault_o,
    output logic        write_failed_o,  // The fault is a write's.

    output request_t    read_o,
    input  logic        read_ready_i,
    input  response_t   answer_i,
    output request_t    write_o,
    input  logic        write_ready_i
);

  // The four places that a command names.
  localparam int unsigned Source = 0, Destination = 1, FillFrom = 2, Indices = 3;

  enum logic [3:0] {
    Idle, LookUp, AwaitBase, AwaitFill, Begin, Walk, AwaitIndex, Displace, Drain
  } state_q;

  logic [9:0] entries_q[4];
  word_t bases_q[4], offsets_q[4];
  word_t sizes_q[2];          // Of the source's and the destination's entries in the table.
  logic [1:0] bounded_q;
  logic [3:0] unknown_q;      // By place: its base is yet to be looked up.
  logic [1:0] looked_up;
  logic [63:0] fill_q;
  logic [1:0] element_log2_q;
  logic needs_fill_q, needs_index_q, scatters_q, long_indices_q;
  logic [5:0] indexed_q;
  word_t bound_q, index_offset_q, index_q;
  logic [Tiles-1:0] tiles_q;  // That a multicast has yet to reach.
  word_t displacements_q[2];  // What the index adds to each side.

  // A run is the bytes of axis 0 if that is dense, or else one element. No piece spans two parts.
  word_t part_bytes_q[3];
  logic [2:0] has_part_q, part_q, later_parts;  // A bit for each part.
  logic [2:0] phase_q;                          // The run's bytes so far, modulo 8.
  word_t left_q;                                // Of the part.
  word_t at_q[2];

  logic [6:0] moves;
  logic [5:0] at_data;
  word_t next_run_at[2], index_stride;
  logic merges, is_data, ends_part, walks, issues, out_of_range, notes_full, no_notes, no_data;
  logic [3:0] bytes;
  word_t addresses[2];
  logic [4:0] unwritten_q;

  assign merges      = cmd_i.dense && !cmd_i.indexed[0];
  assign later_parts = has_part_q & {part_q[1] || part_q[0], part_q[0], 1'b0};

  if (HasAxes) begin : axes
    slipway_transfer_box box (
        .clk_i, .rst_ni, .field_i, .accept_i(cmd_valid_i && cmd_ready_o),
        .single_i(cmd_i.single | 6'(merges)), .begins_as_data_i(cmd_i.begins_as_data | 6'(merges)),
        .indexed_i(indexed_q), .origins_i({offsets_q[Destination], offsets_q[Source]}),
        .restart_i(state_q == Begin), .step_i(issues && ends_part && later_parts == 0),
        .moves_o(moves), .at_data_o(at_data), .next_source_o(next_run_at[Source]),
        .next_destination_o(next_run_at[Destination]), .shows_index_i(state_q == AwaitIndex),
        .scatters_i(scatters_q), .index_stride_o(index_stride));
  end else begin : one_run
    assign {moves, at_data} = '1;
    assign {next_run_at[Source], next_run_at[Destination], index_stride} = '0;
  end

  // A piece stops at the end of its part, and of a word of the outside. Its size decides the next
  // step, so that takes only the ends of each address, and no long sum. The sums then check it.
  logic [1:0] is_outside, is_refused;

  always_comb begin
    logic [2:0] skipped[2];  // The bytes before it in its word, if they count.
    logic [3:0] room;
    is_data = &at_data && part_q[RunData];
    for (int side = Source; side <= Destination; side++) begin
      is_outside[side] = lies_outside(bases_q[side]) || lies_outside(at_q[side]);
      skipped[side]    = bases_q[side][2:0] + at_q[side][2:0] + displacements_q[side][2:0];
      if (!is_outside[side] || side == Source && !is_data) skipped[side] = '0;
    end
    room      = 4'd8 - {1'b0, skipped[0] > skipped[1] ? skipped[0] : skipped[1]};
    ends_part = left_q[31:4] == 0 && left_q[3:0] <= room;
    bytes     = ends_part ? left_q[3:0] : room;
    for (int side = Source; side <= Destination; side++) begin
      automatic word_t offset = at_q[side] + displacements_q[side];
      automatic logic [32:0] rest = {1'b0, sizes_q[side]} - {1'b0, offset};
      addresses[side]  = offset + bases_q[side];
      is_refused[side] = bounded_q[side] && (rest[32] || rest[31:4] == 0 && rest[3:0] < bytes) ||
                         lies_outside(addresses[side]) && !is_outside[side];
    end
    out_of_range = is_refused[Destination] || is_refused[Source] && is_data;
    looked_up    = unknown_q[0] ? 2'd0 : unknown_q[1] ? 2'd1 : unknown_q[2] ? 2'd2 : 2'd3;
  end

  function automatic logic [63:0] repeated(logic [63:0] element, logic [1:0] size_log2);
    case (size_log2)
      0: return {8{element[7:0]}};
      1: return {4{element[15:0]}};
      2: return {2{element[31:0]}};
      default: return element;
    endcase
  endfunction

  // Reads wait in a short FIFO, which keeps the switch's arbitration out of the walk. All but the
  // pieces' are made one at a time, so they always find room.
  logic asks, awaits_index, reads_full, no_reads;
  word_t asked, read_address;

  slipway_fifo #(.Width(32), .Depth(2)) reads (
      .clk_i, .rst_ni, .push_i(asks), .data_i(asked), .full_o(reads_full), .pop_i(read_ready_i),
      .data_o(read_address), .empty_o(no_reads));

  always_comb begin
    if (state_q == LookUp) begin
      asks  = unknown_q != 0 || needs_fill_q;
      asked = unknown_q != 0 ? TableBase | word_t'({entries_q[looked_up] - 10'd2, 3'b0})
                             : bases_q[FillFrom] + offsets_q[FillFrom];
    end else if (awaits_index) begin
      asks  = walks && no_notes;
      asked = bases_q[Indices] + index_offset_q;
    end else begin
      asks  = issues && is_data && !out_of_range;
      asked = addresses[Source];
    end
  end

  assign read_o       = {!no_reads, 1'b0, 8'hFF, read_address, 64'b0};
  assign awaits_index = needs_index_q && (scatters_q || is_data);
  assign walks        = state_q == Walk && fault_o == NoFault;
  assign issues       = walks && !awaits_index && !notes_full && !reads_full;
  assign cmd_ready_o  = state_q == Idle;
  assign done_o       =
      state_q == Drain && no_notes && unwritten_q == 0 && (tiles_q == 0 || fault_o != NoFault);

  task automatic fail(fault_e why);
    fault_o <= why;
    state_q <= Drain;
  endtask

  task automatic accept();
    logic [3:0][41:0] places = {cmd_i.indices, cmd_i.fill_from, cmd_i.destination, cmd_i.source};
    logic [3:0] named = {cmd_i.indexed != 0, cmd_i.has_fill_from, 2'b11};
    for (int place = 0; place < 4; place++) begin
      {entries_q[place], offsets_q[place]} <= places[place];
      bases_q[place]   <= places[place][32] ? LocalBase + (Tile << LocalBits) : '0;
      unknown_q[place] <= named[place] && places[place][41:33] != 0;
    end
    bounded_q  <= {cmd_i.destination.base > 1, cmd_i.source.base > 1};
    has_part_q <= merges ? cmd_i.has_part : 3'(1 << RunData);
    for (int part = PadBefore; part <= PadAfter; part++) begin
      part_bytes_q[part] <= cmd_i.part_bytes[part];
    end
    if (!merges) part_bytes_q[RunData] <= 1 << cmd_i.element_log2;
    {fill_q, element_log2_q, needs_fill_q} <= {cmd_i.fill, cmd_i.element_log2, cmd_i.has_fill_from};
    {indexed_q, scatters_q, long_indices_q} <= {cmd_i.indexed, cmd_i.scatters, cmd_i.long_indices};
    {bound_q, tiles_q} <= {cmd_i.bound, cmd_i.multicast[Tiles-1:0]};
    write_failed_o <= 1'b0;
    fault_o        <= NoFault;
    state_q        <= LookUp;
    if (cmd_i.destination.base == 2) fail(OutOfRange);  // The constants are not to be written.
  endtask

  task automatic begin_first_of(logic [2:0] parts);
    part_q <= {parts == 3'b100, parts[1:0] == 2'b10, parts[0]};
    left_q <= parts[0] ? part_bytes_q[0] : parts[1] ? part_bytes_q[1] : part_bytes_q[2];
  endtask

  task automatic begin_walk();
    for (int side = Source; side <= Destination; side++) begin
      at_q[side]            <= offsets_q[side];
      displacements_q[side] <= '0;
    end
    if (tiles_q != 0) begin
      word_t tile = '0;
      for (int each = Tiles - 1; each >= 0; each--) if (tiles_q[each]) tile = each;
      bases_q[Destination] <= LocalBase | tile << LocalBits;
    end
    tiles_q        <= tiles_q & (tiles_q - 1'b1);
    fill_q         <= repeated(fill_q, element_log2_q);
    phase_q        <= '0;
    needs_index_q  <= indexed_q != 0;
    index_offset_q <= offsets_q[Indices];
    state_q        <= Walk;
  endtask

  task automatic next_run();
    at_q    <= next_run_at;
    phase_q <= '0;
    if ((indexed_q & moves[5:0]) != 0) begin
      needs_index_q <= 1'b1;
      if ((indexed_q & moves[6:1]) != 0) index_offset_q <= offsets_q[Indices];
      else if ((indexed_q & at_data) != 0)
          index_offset_q <= index_offset_q + (long_indices_q ? 8 : 4);
    end
    if (moves[6]) state_q <= Drain;
  endtask

  always_ff @(posedge clk_i) begin
    if (state_q == Begin || issues && ends_part) begin
      begin_first_of(state_q == Walk && later_parts != 0 ? later_parts : has_part_q);
    end else if (issues) begin
      left_q <= left_q - 32'(bytes);
    end
    case (state_q)
      Idle: if (cmd_valid_i) accept();
      LookUp: state_q <= unknown_q != 0 ? AwaitBase : needs_fill_q ? AwaitFill : Begin;
      AwaitBase: begin
        if (answer_i.valid) begin
          for (int place = 0; place < 4; place++) begin
            if (looked_up == 2'(place)) bases_q[place] <= answer_i.data[31:0];
          end
          if (!looked_up[1]) sizes_q[looked_up[0]] <= answer_i.data[63:32];
          unknown_q <= unknown_q & (unknown_q - 1'b1);
          state_q   <= LookUp;
        end
      end
      AwaitFill: begin
        if (answer_i.valid) begin
          fill_q  <= answer_i.data;
          state_q <= Begin;
        end
      end
      Begin: begin_walk();
      Walk: begin
        if (fault_o != NoFault) begin
          state_q <= Drain;
        end else if (awaits_index) begin
          if (no_notes) state_q <= AwaitIndex;
        end else if (issues) begin
          if (is_data) at_q[Source] <= at_q[Source] + 32'(bytes);
          at_q[Destination] <= at_q[Destination] + 32'(bytes);
          phase_q <= phase_q + bytes[2:0];
          if (ends_part && later_parts == 0) next_run();
          if (out_of_range) fault_o <= OutOfRange;
        end
      end
      AwaitIndex: begin
        if (answer_i.valid) begin
          automatic logic negative = answer_i.data[long_indices_q ? 63 : 31];
          index_q <= answer_i.data[31:0] + (negative ? bound_q : '0);
          state_q <= Displace;
          if (long_indices_q && answer_i.data[63:32] != {32{answer_i.data[31]}}) fail(OutOfRange);
        end
      end
      Displace: begin
        displacements_q[scatters_q] <= index_q * index_stride;
        needs_index_q <= 1'b0;
        state_q       <= Walk;
        if (index_q >= bound_q) fail(OutOfRange);
      end
      default: begin
        if (done_o) state_q <= Idle;
        else if (no_notes && unwritten_q == 0) state_q <= Begin;
      end
    endcase
    if (written_i.valid && written_i.error && fault_o == NoFault)
        {fault_o, write_failed_o} <= {BusError, 1'b1};
    if (answer_i.valid && answer_i.error && fault_o == NoFault)
        fault_o <= state_q == AwaitBase ? OutOfRange : BusError;
    unwritten_q <= unwritten_q + 5'(write_o.valid && write_ready_i) - 5'(written_i.valid);
    if (!rst_ni) begin
      state_q     <= Idle;
      unwritten_q <= '0;
    end
  end

  // Each piece leaves a note of where it goes. After a fault, the pieces in flight are dropped.

  logic note_is_data, has_piece, pops, unused_data_full;
  logic [2:0] note_phase;
  logic [3:0] note_bytes;
  word_t note_address;
  logic [63:0] data;

  slipway_fifo #(.Width(1 + 3 + 4 + 32), .Depth(16)) notes (
      .clk_i, .rst_ni, .push_i(issues && !out_of_range),
      .data_i({is_data, phase_q, bytes, addresses[Destination]}), .full_o(notes_full), .pop_i(pops),
      .data_o({note_is_data, note_phase, note_bytes, note_address}), .empty_o(no_notes));
  slipway_fifo #(.Width(64), .Depth(16)) pieces (
      .clk_i, .rst_ni, .push_i(answer_i.valid && !no_notes), .data_i(answer_i.data),
      .full_o(unused_data_full), .pop_i(pops && note_is_data), .data_o(data), .empty_o(no_data));

  assign has_piece = !no_notes && (!note_is_data || !no_data);
  assign pops      = has_piece && (write_ready_i || fault_o != NoFault);
  assign write_o   = {has_piece && fault_o == NoFault, 1'b1, ~(8'hFF << note_bytes), note_address,
                      note_is_data ? data : rotated_down(fill_q, note_phase)};

endmodule
