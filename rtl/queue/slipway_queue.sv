// A command queue. While one command runs, it shows the next one's words to a decoder and checks
// its waits. It starts that command once the first has ended.
module slipway_queue
  import slipway_pkg::*;
  import slipway_npu_pkg::*;
#(
    parameter logic [3:0]  Opcode      = 2,  // The one kind of command that it takes.
    parameter int unsigned Queues      = 2,
    parameter int unsigned BufferBytes = 2048
) (
    input  logic          clk_i,
    input  logic          rst_ni,
    input  logic          start_i,
    input  stream_t       stream_i,
    input  word_t         semaphores_i[Queues],
    output word_t         semaphore_o,
    output queue_status_t status_o,

    output request_t      fetch_o,
    input  logic          fetch_ready_i,
    input  response_t     fetched_i,

    // A cycle after the ring gives it, so that a decoder's logic does not follow a block memory.
    output word_t         word_o,
    output logic          is_flags_o,
    output logic          is_field_o,
    input  logic          decoded_i,  // The words so far make a whole command that can run.

    output logic          cmd_valid_o,
    input  logic          cmd_ready_i,
    input  logic          done_i,
    input  fault_e        fault_i     // With done_i.
);

  localparam word_t LastStamp = 32'h7FFF_FFFF;

  enum logic [3:0] {
    Head, Tag, Flags, Stamp, Fields, Check, Which, Value, Await, Offer, Stopped
  } state_q;
  logic [15:0] at_q, at_d, flags_at_q, length_q;
  logic [16:0] awaited_q;
  logic [7:0] more_q, spacing_q;
  word_t word, tag_q, running_tag_q, stamp_q, needed_q;
  logic signals_q, has_stamp_q, ever_stamped_q, command, streaming, running, settled;
  logic is_field, starts, is_met, ends_stream;
  fault_e stream_fault, fault_q;

  slipway_sequencer #(.BufferBytes(BufferBytes)) sequencer (
      .command_o  (command),
      .word_o     (word),
      .next_word_i(at_d),
      .release_i  (starts),
      .busy_o     (streaming),
      .fault_o    (stream_fault),
      .*
  );

  slipway_semaphore counter (
      .clk_i,
      .rst_ni,
      .starts_i (starts),
      .signals_i(signals_q),
      .ends_i   (done_i && fault_i == NoFault),
      .stamps_i (state_q == Stamp || ends_stream),
      .stamp_i  (ends_stream ? LastStamp : word),
      .count_o  (semaphore_o),
      .running_o(running),
      .settled_o(settled)
  );

  assign is_field    = state_q == Fields && at_q != length_q;
  assign cmd_valid_o = state_q == Offer && settled;
  assign starts      = cmd_valid_o && cmd_ready_i;
  assign ends_stream = ever_stamped_q && !streaming;
  assign is_met      =
      awaited_q < 17'(Queues) && semaphores_i[awaited_q[$clog2(Queues)-1:0]] >= needed_q;

  assign status_o = '{
      busy: streaming || ever_stamped_q || !settled,
      blocked: state_q == Await && !is_met && settled,
      starts: starts,
      ends: done_i,
      fault: fault_q != NoFault ? fault_q : stream_fault,
      tag: stream_fault != NoFault ? '1 : running ? running_tag_q : tag_q
  };

  // The waits come first in a command, and are read last.
  always_comb begin
    case (state_q)
      Head: at_d = 16'(command);
      Tag: at_d = flags_at_q;
      Check: at_d = 16'd2;
      Await: at_d = at_q;
      default: at_d = at_q + 1'b1;
    endcase
  end

  always_ff @(posedge clk_i) begin
    at_q <= at_d;
    {word_o, is_flags_o, is_field_o} <= {word, state_q == Flags, is_field};
    if (ends_stream) ever_stamped_q <= 1'b0;
    case (state_q)
      Head: begin
        flags_at_q <= 16'({word[15:4], 1'b0}) + 16'd2;
        length_q   <= word[31:16];
        if (command) state_q <= word[3:0] == Opcode ? Tag : Stopped;
        if (command) tag_q <= '1;
      end
      Tag: begin
        tag_q   <= word;
        state_q <= flags_at_q < length_q ? Flags : Stopped;
      end
      Flags: begin
        {signals_q, has_stamp_q} <= word[31:30];
        state_q <= at_q + 1'b1 == length_q ? Stopped : word[30] ? Stamp : Fields;
      end
      Stamp: begin
        stamp_q        <= word;
        ever_stamped_q <= 1'b1;
        state_q        <= Fields;
      end
      Fields: if (!is_field) state_q <= Check;
      Check: state_q <= !decoded_i ? Stopped : flags_at_q == 2 ? Offer : Which;
      Which: begin
        {spacing_q, more_q, awaited_q} <= {word[31:16], 1'b0, word[15:0]};
        state_q <= Value;
      end
      Value: begin
        needed_q <= has_stamp_q && word[31] ? stamp_q - {1'b0, word[30:0]} : word;
        state_q  <= Await;
      end
      Await: begin
        if (awaited_q >= 17'(Queues)) begin
          state_q <= Stopped;
        end else if (is_met) begin
          awaited_q <= awaited_q + 17'(spacing_q);
          more_q    <= more_q - 1'b1;
          if (more_q == 0) state_q <= at_q == flags_at_q ? Offer : Which;
        end
      end
      Offer: begin
        if (starts) begin
          running_tag_q <= tag_q;
          state_q       <= Head;
        end
      end
      // The command is a bad one. The one before it may still end.
      default: if (!running) fault_q <= BadCommand;
    endcase
    if (done_i && fault_i != NoFault) fault_q <= fault_i;
    if (!rst_ni) begin
      state_q        <= Head;
      ever_stamped_q <= 1'b0;
      fault_q        <= NoFault;
    end
  end

endmodule
