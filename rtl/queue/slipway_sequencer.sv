// Fetches a stream into a ring of words and runs its loops. A loop's patches change its body in
// place before each iteration, and put it back after the last. The queue reads each command where
// it lies.
module slipway_sequencer
  import slipway_pkg::*;
  import slipway_npu_pkg::*;
#(
    parameter int unsigned BufferBytes = 2048  // A power of two.
) (
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic        start_i,
    /* verilator lint_off UNUSEDSIGNAL */
    input  stream_t     stream_i,
    input  response_t   fetched_i,
    input  logic [15:0] next_word_i,  // Of the command: the one to show in the next cycle.
    /* verilator lint_on UNUSEDSIGNAL */
    output request_t    fetch_o,
    input  logic        fetch_ready_i,

    output logic        command_o,    // There is a command. At first, word_o is its word 0.
    output word_t       word_o,
    input  logic        release_i,
    output logic        busy_o,
    output fault_e      fault_o
);

  localparam int unsigned Words = BufferBytes / 4, IndexBits = $clog2(Words);
  localparam int unsigned WordsAhead = 64, MaxDepth = 8;

  typedef logic [IndexBits+1:0] position_t;  // In the stream, modulo four times the ring's size.

  typedef struct packed {
    position_t patches;
    position_t body;
    position_t after;
    logic      compact;  // It has format 1, in which no patch has a long form.
  } loop_t;

  enum logic [3:0] {
    Idle, Item, Command, Count, Patch, Increment, Period, Step, Phase, Advance, Wrap, Apply, Stopped
  } state_q;
  enum logic [1:0] {Enter, Repeat, Leave} pass_q;

  (* ram_style = "block", no_rw_check *) word_t ring_q[Words];
  // Beside a patch: how many increments it has added.
  (* ram_style = "block", no_rw_check *) word_t positions_q[Words];
  (* ram_style = "distributed" *) loop_t loops_q[MaxDepth];
  (* ram_style = "distributed" *) word_t iterations_left_q[MaxDepth];
  logic [3:0] depth_q;
  logic [2:0] top;
  loop_t loop;

  position_t at_q, at_d, item_q, item_end_q, outer_q, outer_end_q, target_q;
  logic [IndexBits-1:0] patch_q;
  position_t requested_q, written_q, arrived_q;
  logic [29:0] address_q, unrequested_q;
  word_t increment_q, period_q, step_q, phase_q, position_q, old_q, moved_q;
  logic [32:0] new_q;
  logic cyclic_q, saturating_q, long_q;
  logic all_arrived_q;  // The stream ends at arrived_q.

  logic [15:0] length;
  logic [33:0] wrapped;
  logic is_loop, has_head, is_whole, fits, body_ends, wraps, applies;

  assign top       = depth_q[2:0] - 3'd1;
  assign loop      = loops_q[top];
  assign length    = word_o[31:16];
  assign is_loop   = word_o[3:0] == 1 || word_o[3:0] == 7;
  assign has_head  = arrived_q != at_q;
  assign is_whole  = 32'(position_t'(arrived_q - at_q)) >= 32'(length);
  assign fits      = length > 2 && (is_whole || !all_arrived_q) &&
                     32'(length) <= (depth_q == 0 ? Words : 32'(position_t'(loop.after - at_q)));
  assign body_ends = depth_q != 0 && at_q == loop.after;
  assign wrapped   = {1'b0, new_q} - {2'b0, period_q};
  assign wraps     = !saturating_q && period_q != 0 && !wrapped[33];
  assign applies   = state_q == Apply && !fetched_i.valid;  // The ring has one port to write.
  assign command_o = state_q == Command;
  assign busy_o    = state_q != Idle;

  assign fetch_o =
      {busy_o && unrequested_q != 0 && position_t'(requested_q - outer_q) < position_t'(Words) &&
                    position_t'(requested_q - outer_q) < position_t'(outer_end_q - outer_q) +
                        position_t'(WordsAhead),
                    1'b0, 8'h0F, address_q, 2'b0, 64'b0};

  always_comb begin
    at_d = at_q;
    case (state_q)
      Idle: at_d = '0;
      Item: begin
        if (body_ends) at_d = loop.patches;
        else if (has_head && is_whole && is_loop) at_d = at_q + 1'b1;
      end
      Command: at_d = release_i ? item_end_q : item_q + position_t'(next_word_i);
      Patch: at_d = at_q != loop.body ? at_q + 1'b1 : pass_q == Leave ? loop.after : at_q;
      Count, Increment, Period, Step, Phase: at_d = at_q + 1'b1;
      Advance: at_d = target_q;
      Apply: if (applies) at_d = item_end_q;
      default: ;
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (fetched_i.valid || applies) begin
      ring_q[fetched_i.valid ? written_q[IndexBits-1:0] : at_q[IndexBits-1:0]] <=
          fetched_i.valid ? fetched_i.data[31:0] : word_o + increment_q * moved_q;
    end
    if (state_q == Count || state_q == Item && body_ends) begin
      iterations_left_q[top] <= state_q == Count ? word_o : iterations_left_q[top] - 1;
    end
    if (applies) positions_q[patch_q] <= new_q[31:0];
    word_o <= ring_q[at_d[IndexBits-1:0]];
    if (state_q == Patch) position_q <= positions_q[at_q[IndexBits-1:0]];
  end

  task automatic stop(fault_e why);
    fault_o <= why;
    state_q <= Stopped;
  endtask

  always_ff @(posedge clk_i) begin
    at_q          <= at_d;
    arrived_q     <= written_q;
    all_arrived_q <= busy_o && unrequested_q == 0 && written_q == requested_q;
    if (fetch_o.valid && fetch_ready_i) begin
      requested_q   <= requested_q + 1'b1;
      address_q     <= address_q + 1'b1;
      unrequested_q <= unrequested_q - 1'b1;
    end
    if (fetched_i.valid) written_q <= written_q + 1'b1;

    case (state_q)
      Idle: begin
        if (start_i) begin
          {requested_q, written_q, arrived_q, outer_q, outer_end_q, depth_q} <= '0;
          address_q     <= stream_i.address[31:2];
          unrequested_q <= stream_i.words[29:0];
          state_q       <= Item;
          if (stream_i.words[31:30] != 0) stop(OutOfRange);
        end
      end
      Item: begin
        item_q     <= at_q;
        item_end_q <= at_q + position_t'(length);
        if (depth_q == 0) begin
          outer_q     <= at_q;
          outer_end_q <= at_q + (has_head ? position_t'(length) : '0);
        end
        if (body_ends) begin
          pass_q  <= iterations_left_q[top] == 1 ? Leave : Repeat;
          state_q <= Patch;
        end else if (depth_q == 0 && all_arrived_q && !has_head) begin
          state_q <= Idle;
        end else if (has_head && (!fits ||
            is_loop && (depth_q == 4'(MaxDepth) || 16'(word_o[15:4]) + 2 >= length))) begin
          stop(BadCommand);
        end else if (has_head && is_whole) begin
          if (is_loop) begin
            loops_q[depth_q[2:0]] <=
                {at_q + position_t'(2), at_q + position_t'(word_o[15:4]) + position_t'(2),
                                      at_q + position_t'(length), word_o[3:0] == 1};
            depth_q <= depth_q + 1'b1;
          end
          state_q <= is_loop ? Count : Command;
        end
      end
      Command: if (release_i) state_q <= Item;
      Count: begin
        pass_q  <= Enter;
        state_q <= Patch;
        if (word_o == 0) stop(BadCommand);
      end
      Patch: begin
        automatic logic is_long = word_o[15:12] == 15 && !loop.compact;
        patch_q      <= at_q[IndexBits-1:0];
        target_q     <= loop.body + position_t'(word_o[11:0]);
        increment_q  <= {{16{word_o[31]}}, word_o[31:16]};
        period_q     <= 32'(word_o[15:12]);
        step_q       <= 1;
        phase_q      <= 0;
        long_q       <= is_long;
        cyclic_q     <= is_long && word_o[31:16] == 1;
        saturating_q <= is_long && word_o[31:16] == 2;
        if (at_q == loop.body) begin
          if (pass_q == Leave) depth_q <= depth_q - 1'b1;
          state_q <= Item;
        end else if (32'(word_o[11:0]) >= 32'(position_t'(loop.after - loop.body)) ||
                     position_t'(loop.body - at_q) > position_t'(Words)) begin
          stop(BadCommand);
        end else begin
          state_q <= is_long || word_o[31:16] == 0 ? Increment : Advance;
        end
      end
      Increment: begin
        increment_q <= word_o;
        state_q     <= long_q ? Period : Advance;
      end
      Period: begin
        period_q <= word_o;
        state_q  <= cyclic_q ? Step : Advance;
      end
      Step: begin
        step_q  <= word_o;
        state_q <= Phase;
      end
      Phase: begin
        phase_q <= word_o;
        state_q <= Advance;
      end
      Advance: begin  // A saturating patch's step is 1.
        item_end_q <= at_q;  // Where the next patch is.
        old_q      <= pass_q == Enter ? '0 : position_q;
        if (pass_q != Repeat) new_q <= pass_q == Enter ? {1'b0, phase_q} : '0;
        else new_q <= {1'b0, position_q} +
            {1'b0, step_q[31:1], step_q[0] && !(saturating_q && position_q == period_q)};
        state_q <= Wrap;
      end
      Wrap: begin
        moved_q <= new_q[31:0] - old_q;
        if (wraps) new_q <= wrapped[32:0];
        else state_q <= Apply;
      end
      Apply: if (applies) state_q <= Patch;
      default: ;
    endcase

    if (fetched_i.valid && fetched_i.error) stop(OutOfRange);
    if (start_i && busy_o) stop(BadCommand);
    if (!rst_ni) begin
      state_q <= Idle;
      fault_o <= NoFault;
    end
  end

endmodule
