// Serves the matrix engine from one port of its tile's memory, 8 bytes a cycle. Each row of the
// array has a line with its next 8 terms of `a`, which is read again when it runs out or the window
// jumps. Results go first, then those lines, then other operands. A request takes a cycle to reach
// the memory, and its data comes in the one after.
module slipway_matrix_port
  import slipway_pkg::*;
  import slipway_npu_pkg::*;
#(
    parameter int unsigned Rows        = 4,
    parameter int unsigned Columns     = 8,  // Even, and at most 32.
    parameter int unsigned AddressBits = 16
) (
    input  logic                   clk_i,
    input  logic                   rst_ni,
    input  logic                   done_i,

    /* verilator lint_off UNUSEDSIGNAL */
    input  word_t [Rows-1:0]       gather_addresses_i,
    input  word_t                  read_bytes_i,
    input  word_t                  write_bytes_i,
    input  logic  [Columns*64-1:0] write_data_i,  // Results of 32 bits fill half.
    /* verilator lint_on UNUSEDSIGNAL */
    input  logic                   gather_valid_i,
    output logic                   gather_ready_o,
    input  logic  [Rows-1:0]       gather_lanes_i,
    output logic                   gather_data_valid_o,
    input  logic                   gather_data_ready_i,
    output logic  [Rows*32-1:0]    gather_data_o,
    input  logic                   read_valid_i,
    output logic                   read_ready_o,
    input  word_t                  read_address_i,
    output logic                   read_data_valid_o,
    input  logic                   read_data_ready_i,
    output logic  [Columns*64-1:0] read_data_o,
    input  logic                   write_valid_i,
    output logic                   write_ready_o,
    input  word_t                  write_address_i,

    output request_t               request_o,
    input  logic  [63:0]           data_i
);

  localparam int unsigned Beats = Columns / 2, Ahead = 8;

  // What to do in the cycle in which a request's data comes.
  typedef struct packed {
    logic            gathers;    // Take byte `term` of each line.
    logic            completes;  // This is a read's last beat.
    logic            reads;
    logic [Rows-1:0] fills;
    logic [2:0]      term;
    logic [3:0]      beat;
  } arrival_t;

  arrival_t asked_q, arrival_q;

  logic [63:0] lines_q[Rows];
  logic [Rows-1:0][AddressBits-1:0] expected_q;  // The addresses that the lines can serve next.
  logic [Rows-1:0] lanes_q, filled_q, filling;
  logic [3:0] used_q;  // Bytes of each line. 8 leaves none.
  logic [3:0] gathers_q, reads_q, read_beat_q, write_beat_q;
  logic hits, fills, reads, no_terms, no_answers;
  logic [7:0] write_left;
  word_t fill_address;

  always_comb begin
    hits = !used_q[3] && lanes_q == gather_lanes_i;
    for (int unsigned row = 0; row < Rows; row++) begin
      if (gather_lanes_i[row] && gather_addresses_i[row][AddressBits-1:0] != expected_q[row])
          hits = 0;
    end
    filling      = gather_lanes_i & ~filled_q & -(gather_lanes_i & ~filled_q);
    fill_address = '0;
    for (int unsigned row = 0; row < Rows; row++)
        if (filling[row]) fill_address |= gather_addresses_i[row];
  end

  assign fills          = gather_valid_i && !hits && !write_valid_i;
  assign reads          = read_valid_i && !fills && !write_valid_i && reads_q != 4'(Ahead);
  assign gather_ready_o = hits && gathers_q != 4'(Ahead);
  assign read_ready_o   = reads && read_bytes_i[7:0] <= {read_beat_q + 5'd1, 3'b0};
  assign write_left     = write_bytes_i[7:0] - {1'b0, write_beat_q, 3'b0};
  assign write_ready_o  = write_left <= 8;

  always_ff @(posedge clk_i) begin
    request_o.valid   <= write_valid_i || fills || reads;
    request_o.write   <= write_valid_i;
    request_o.strobes <= write_left == 4 ? 8'h0F : 8'hFF;
    request_o.data    <= write_data_i[64*(32'(write_beat_q)%Beats)+:64];
    if (write_valid_i) request_o.address <= write_address_i + 8 * write_beat_q;
    else request_o.address <= fills ? fill_address : read_address_i + 8 * read_beat_q;
  end

  logic [Beats-1:0][63:0] answer, answer_q, oldest_answer;
  logic [Rows-1:0][7:0] terms, oldest_terms;

  always_comb begin
    for (int unsigned beat = 0; beat < Beats; beat++) begin
      answer[beat] = arrival_q.beat == 4'(beat) ? data_i : answer_q[beat];
    end
    for (int unsigned row = 0; row < Rows; row++) terms[row] = lines_q[row][8*arrival_q.term+:8];
  end

  always_ff @(posedge clk_i) begin
    automatic logic gathers = gather_valid_i && gather_ready_o;
    automatic logic is_full = (filled_q | filling) == gather_lanes_i;
    for (int unsigned row = 0; row < Rows; row++) begin
      if (arrival_q.fills[row]) lines_q[row] <= data_i;
      if (fills || gathers)
          expected_q[row] <= gather_addresses_i[row][AddressBits-1:0] + AddressBits'(gathers);
    end
    if (fills) begin
      lanes_q  <= gather_lanes_i;
      filled_q <= is_full ? '0 : filled_q | filling;
      used_q   <= is_full ? 4'd0 : 4'd8;
    end
    if (gathers) used_q <= used_q + 1'b1;
    if (reads) read_beat_q <= read_ready_o ? '0 : read_beat_q + 1'b1;
    if (write_valid_i) write_beat_q <= write_ready_o ? '0 : write_beat_q + 1'b1;
    if (arrival_q.reads) answer_q <= answer;
    asked_q   <= {gathers, read_ready_o, reads, fills ? filling : '0, used_q[2:0], read_beat_q};
    arrival_q <= asked_q;
    gathers_q <= gathers_q + 4'(gathers) - 4'(gather_data_valid_o && gather_data_ready_i);
    reads_q   <= reads_q + 4'(read_ready_o) - 4'(read_data_valid_o && read_data_ready_i);
    if (done_i || !rst_ni) used_q <= 4'd8;
    if (!rst_ni) begin
      {filled_q, read_beat_q, write_beat_q, gathers_q, reads_q} <= '0;
      {asked_q.gathers, asked_q.completes, arrival_q.gathers, arrival_q.completes} <= '0;
    end
  end

  logic unused_terms_full, unused_answers_full;

  slipway_fifo #(.Width(Rows * 8), .Depth(Ahead)) gathered (
      .clk_i, .rst_ni, .push_i(arrival_q.gathers), .data_i(terms), .full_o(unused_terms_full),
      .pop_i(gather_data_valid_o && gather_data_ready_i), .data_o(oldest_terms),
      .empty_o(no_terms));
  slipway_fifo #(.Width(Beats * 64), .Depth(Ahead)) answers (
      .clk_i, .rst_ni, .push_i(arrival_q.completes), .data_i(answer), .full_o(unused_answers_full),
      .pop_i(read_data_valid_o && read_data_ready_i), .data_o(oldest_answer), .empty_o(no_answers));

  assign gather_data_valid_o = !no_terms;
  assign gather_data_o       = (Rows * 32)'(oldest_terms);
  assign read_data_valid_o   = !no_answers;
  assign read_data_o         = (Columns * 64)'(oldest_answer);

endmodule
