// Walks one side of a command and cuts its runs into bursts, one a cycle. A burst has at most 256
// beats and does not cross a 4 KiB boundary, as AXI4 requires.
module slipway_dma_splitter
  import slipway_pkg::*;
  import slipway_dma_pkg::*;
#(
    parameter int unsigned BeatBytes = 64
) (
    input  logic       clk_i,
    input  logic       rst_ni,
    input  logic       start_i,
    input  dma_side_t  side_i,
    output logic       valid_o,  // Low again once all of the side's bursts are taken.
    input  logic       take_i,
    output burst_t     burst_o,
    output logic [7:0] axi_length_o
);

  localparam int unsigned Boundary = 256 * BeatBytes < 4096 ? 256 * BeatBytes : 4096;

  dma_side_t side_q;
  word_t position_q;  // Within the run.
  word_t [5:0] indices;
  word_t offset, address;
  length_t bytes;
  logic run_ends, last_run, all_padding;

  slipway_walker #(
      .Rank(6)
  ) runs (
      .clk_i,
      .rst_ni,
      .counts_i (side_q.counts),
      .strides_i(side_q.strides),
      .step_i   (take_i && run_ends),
      .indices_o(indices),
      .offset_o (offset),
      .last_o   (last_run)
  );

  always_comb begin
    all_padding = 1'b0;
    for (int unsigned axis = 0; axis < 6; axis++) begin
      all_padding |= indices[axis] < side_q.data_begins[axis];
      all_padding |= indices[axis] >= side_q.data_ends[axis];
    end
  end

  assign address = side_q.address + offset + position_q;
  assign bytes = clamped(side_q.run_bytes, position_q, length_t'(Boundary - address % Boundary));
  assign run_ends = position_q + 32'(bytes) == side_q.run_bytes;
  assign axi_length_o = 8'((address % BeatBytes + 32'(bytes) - 1) / BeatBytes);
  assign burst_o = '{
          address: address,
          bytes: bytes,
          data_begin: all_padding ? '0 : clamped(side_q.run_data_begin, position_q, bytes),
          data_end: all_padding ? '0 : clamped(side_q.run_data_end, position_q, bytes),
          fill_phase: position_q[2:0],
          last: run_ends && last_run
      };

  always_ff @(posedge clk_i) begin
    if (start_i) side_q <= side_i;
    if (!rst_ni) begin
      valid_o    <= 1'b0;
      position_q <= '0;
    end else if (start_i) begin
      valid_o <= side_i.run_bytes != 0;
    end else if (take_i) begin
      valid_o    <= !burst_o.last;
      position_q <= run_ends ? '0 : position_q + 32'(bytes);
    end
  end

`ifndef SYNTHESIS
  starts_only_when_idle :
  assert property (@(posedge clk_i) disable iff (!rst_ni) start_i |-> !valid_o);
  stays_within_4_kib :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
                   valid_o |-> bytes != 0 && address % 4096 + 32'(bytes) <= 4096);
`endif

endmodule
