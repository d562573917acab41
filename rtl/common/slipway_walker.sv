// Counts through a box, axis 0 fastest, and keeps the offset of the current point with one adder.
// The step after the last point returns to the first, so the box may change only then.
module slipway_walker
  import slipway_pkg::*;
#(
    parameter int unsigned Rank = 3
) (
    input  logic             clk_i,
    input  logic             rst_ni,
    input  word_t [Rank-1:0] counts_i,
    input  word_t [Rank-1:0] strides_i,
    input  logic             step_i,
    output word_t [Rank-1:0] indices_o,
    output word_t            offset_o,
    output logic             last_o
);

  word_t [Rank-1:0] indices_q;
  word_t [Rank-1:0] offsets_q;  // Of the current point, with the axes below each at 0.
  logic  [Rank:0]   moves;      // The next step changes this axis.
  word_t            base, stride;

  always_comb begin
    base     = '0;
    stride   = '0;
    moves    = '0;
    moves[0] = 1'b1;
    for (int unsigned axis = 0; axis < Rank; axis++) begin
      moves[axis+1] = moves[axis] && indices_q[axis] + 1 == counts_i[axis];
      if (moves[axis] && !moves[axis+1]) begin
        base   = offsets_q[axis];
        stride = strides_i[axis];
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      indices_q <= '0;
      offsets_q <= '0;
    end else if (step_i) begin
      for (int unsigned axis = 0; axis < Rank; axis++) begin
        if (moves[axis]) begin
          indices_q[axis] <= moves[axis+1] ? '0 : indices_q[axis] + 1;
          offsets_q[axis] <= base + stride;
        end
      end
    end
  end

  assign indices_o = indices_q;
  assign offset_o  = offsets_q[0];
  assign last_o    = moves[Rank];

`ifndef SYNTHESIS
  in_the_box :
  assert property (@(posedge clk_i) disable iff (!rst_ni) step_i |-> indices_q[0] < counts_i[0]);
`endif

endmodule
