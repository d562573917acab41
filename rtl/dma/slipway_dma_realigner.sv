// A queue of bytes, which takes and gives any number up to a beat in each cycle. It lets the two
// sides of a transfer have runs of different lengths and alignments.
module slipway_dma_realigner
  import slipway_dma_pkg::*;
#(
    parameter int unsigned BeatBytes = 64
) (
    input  logic                   clk_i,
    input  logic                   rst_ni,
    output logic                   room_o,  // For a whole beat.
    input  logic                   push_i,
    input  logic [8*BeatBytes-1:0] beat_i,
    input  length_t                lane_i,
    input  length_t                push_bytes_i,
    output length_t                level_o,
    output logic [8*BeatBytes-1:0] head_o,  // The oldest byte is the lowest.
    input  length_t                pop_bytes_i
);

  // With less, a side would stall on alignment alone.
  localparam int unsigned Capacity = 3 * BeatBytes;

  typedef logic [8*BeatBytes-1:0] beat_t;
  typedef logic [8*Capacity-1:0] store_t;

  store_t bytes_q;  // Zero from `level_o` up.
  length_t kept;

  function automatic store_t incoming();
    beat_t wanted = (beat_i >> {lane_i, 3'b0}) & ~(~beat_t'(0) << {push_bytes_i, 3'b0});
    return store_t'(wanted) << {kept, 3'b0};
  endfunction

  assign kept   = level_o - pop_bytes_i;
  assign room_o = kept <= length_t'(Capacity - BeatBytes);
  assign head_o = bytes_q[8*BeatBytes-1:0];

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      bytes_q <= store_t'(0);
      level_o <= '0;
    end else if (push_i) begin
      bytes_q <= bytes_q >> {pop_bytes_i, 3'b0} | incoming();
      level_o <= kept + push_bytes_i;
    end else if (pop_bytes_i != 0) begin
      bytes_q <= bytes_q >> {pop_bytes_i, 3'b0};
      level_o <= kept;
    end
  end

`ifndef SYNTHESIS
  no_overflow :
  assert property (@(posedge clk_i) disable iff (!rst_ni) push_i |-> room_o);
  no_underflow :
  assert property (@(posedge clk_i) disable iff (!rst_ni) pop_bytes_i <= level_o);
`endif

endmodule
