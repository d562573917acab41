// A vector block for two commands: the maximum and the minimum over windows of 8-bit elements,
// which is what MaxPool compiles to. Channels lie along the lanes, and a window takes a cycle for
// each of its points. Every other command stays with the model.
module pooling
  import slipway_pkg::*;
#(
    parameter int unsigned Lanes = 64
) (
    input  logic                clk_i,
    input  logic                rst_ni,

    /* verilator lint_off UNUSEDSIGNAL */
    input  vector_cmd_t         cmd_i,
    output logic                cmd_supported_o,
    input  logic                cmd_valid_i,
    output logic                cmd_ready_o,
    output logic                done_o,

    output logic                read_valid_o,
    input  logic                read_ready_i,
    output word_t               read_address_o,
    output word_t               read_bytes_o,
    input  logic                read_data_valid_i,
    output logic                read_data_ready_o,
    input  logic [Lanes*64-1:0] read_data_i,
    /* verilator lint_on UNUSEDSIGNAL */

    output logic                write_valid_o,
    input  logic                write_ready_i,
    output word_t               write_address_o,
    output word_t               write_bytes_o,
    output logic [Lanes*64-1:0] write_data_o
);

  // What to do with a read's data when it comes.
  typedef struct packed {
    logic  ends_window;
    logic  ends_command;
    word_t address;
    word_t bytes;
  } note_t;

  assign cmd_supported_o =
      cmd_i.op == 0 && (cmd_i.reduction == ReduceMaximum || cmd_i.reduction == ReduceMinimum) &&
      !cmd_i.accumulate && cmd_i.result.element <= Uint8 &&
      cmd_i.inputs[0].element == cmd_i.result.element && !cmd_i.inputs[0].is_immediate &&
      cmd_i.inputs[0].strides[0] == 1 && cmd_i.result.strides[0] == 1;

  // Requests. The axes that the result does not follow make up the window.

  logic busy_q, reading_q, is_signed_q, is_minimum_q;
  word_t source_q, result_q, channels_q;
  word_t [5:0] window_counts_q, place_counts_q, source_strides_q, result_strides_q;
  /* verilator lint_off UNUSEDSIGNAL */
  word_t [5:0] place;
  /* verilator lint_on UNUSEDSIGNAL */
  word_t [5:0] unused_point, unused_place;
  word_t point_offset, source_offset, result_offset, channels_left;
  logic asks, last_point, last_place, unused_last_place, notes_full, notes_empty;
  note_t note;

  assign cmd_ready_o = !busy_q;
  assign read_valid_o = reading_q && !notes_full;
  assign asks = read_valid_o && read_ready_i;
  assign read_address_o = source_q + source_offset + point_offset;
  assign channels_left = channels_q - place[0] * Lanes;
  assign read_bytes_o = channels_left < Lanes ? channels_left : Lanes;

  always_ff @(posedge clk_i) begin
    if (cmd_valid_i && cmd_ready_o) begin
      is_signed_q  <= cmd_i.result.element == Int8;
      is_minimum_q <= cmd_i.reduction == ReduceMinimum;
      source_q     <= cmd_i.inputs[0].address;
      result_q     <= cmd_i.result.address;
      channels_q   <= cmd_i.counts[0];
      for (int unsigned axis = 0; axis < 6; axis++) begin
        window_counts_q[axis] <= cmd_i.result.strides[axis] == 0 ? cmd_i.counts[axis] : 1;
        place_counts_q[axis]  <= cmd_i.result.strides[axis] == 0 ? 1 : cmd_i.counts[axis];
      end
      place_counts_q[0] <= (cmd_i.counts[0] + Lanes - 1) / Lanes;
      source_strides_q  <= {cmd_i.inputs[0].strides[5:1], Lanes};
      result_strides_q  <= {cmd_i.result.strides[5:1], Lanes};
    end
    busy_q <= rst_ni && (busy_q ? !done_o : cmd_valid_i);
    reading_q <= rst_ni && (busy_q ? reading_q && !(asks && last_point && last_place) : cmd_valid_i);
  end

  slipway_walker #(.Rank(6)) window (
      .clk_i, .rst_ni, .counts_i(window_counts_q), .strides_i(source_strides_q), .step_i(asks),
      .indices_o(unused_point), .offset_o(point_offset), .last_o(last_point));

  slipway_walker #(.Rank(6)) in_source (
      .clk_i, .rst_ni, .counts_i(place_counts_q), .strides_i(source_strides_q),
      .step_i(asks && last_point), .indices_o(place), .offset_o(source_offset), .last_o(last_place));

  slipway_walker #(.Rank(6)) in_result (
      .clk_i, .rst_ni, .counts_i(place_counts_q), .strides_i(result_strides_q),
      .step_i(asks && last_point), .indices_o(unused_place), .offset_o(result_offset),
      .last_o(unused_last_place));

  // Data.

  logic takes, in_window_q, ends_command_q;
  logic [Lanes-1:0][7:0] best_q;

  slipway_fifo #(.Width($bits(note_t)), .Depth(8)) notes (
      .clk_i, .rst_ni, .push_i(asks),
      .data_i({last_point, last_point && last_place, result_q + result_offset, read_bytes_o}),
      .full_o(notes_full), .pop_i(takes), .data_o(note), .empty_o(notes_empty));

  function automatic logic beats(logic [7:0] challenger, logic [7:0] best);
    logic [7:0] bias = {is_signed_q, 7'b0};
    return ((challenger ^ bias) < (best ^ bias)) == is_minimum_q;
  endfunction

  assign read_data_ready_o = !notes_empty && (!write_valid_o || write_ready_i);
  assign takes = read_data_valid_i && read_data_ready_o;
  assign write_data_o = (Lanes * 64)'(best_q);
  assign done_o = write_valid_o && write_ready_i && ends_command_q;

  always_ff @(posedge clk_i) begin
    if (takes) begin
      for (int unsigned lane = 0; lane < Lanes; lane++) begin
        if (!in_window_q || beats(read_data_i[8*lane+:8], best_q[lane])) begin
          best_q[lane] <= read_data_i[8*lane+:8];
        end
      end
      write_address_o <= note.address;
      write_bytes_o   <= note.bytes;
      ends_command_q  <= note.ends_command;
    end
    in_window_q   <= rst_ni && (takes ? !note.ends_window : in_window_q);
    write_valid_o <= rst_ni && (takes ? note.ends_window : write_valid_o && !write_ready_i);
  end

endmodule
