// The AXI4 write master. It builds each beat from padding and from the oldest bytes read, and says
// when the last response of a command has come.
module slipway_dma_writer
  import slipway_pkg::*;
  import slipway_dma_pkg::*;
#(
    parameter int unsigned BeatBytes = 64,
    parameter int unsigned MaxBursts = 512
) (
    input  logic                   clk_i,
    input  logic                   rst_ni,

    output logic                   idle_o,
    input  logic                   start_i,
    input  dma_side_t              side_i,
    input  logic [71:0]            user_i,
    input  logic [63:0]            fill_i,
    output logic                   done_o,

    input  length_t                level_i,
    input  logic [8*BeatBytes-1:0] head_i,
    output length_t                pop_bytes_o,

    output logic                   awvalid_o,
    input  logic                   awready_i,
    output word_t                  awaddr_o,
    output logic [7:0]             awlen_o,
    output logic [71:0]            awuser_o,
    output logic                   wvalid_o,
    input  logic                   wready_i,
    output logic [8*BeatBytes-1:0] wdata_o,
    output logic [BeatBytes-1:0]   wstrb_o,
    output logic                   wlast_o,
    input  logic                   bvalid_i,
    output logic                   bready_o
);

  typedef logic [8*BeatBytes-1:0] beat_t;

  // Positions count from lane 0 of the burst's first beat.
  typedef struct packed {
    length_t     first;
    length_t     data_begin;
    length_t     data_end;
    length_t     limit;
    logic [63:0] fill;  // As it falls on that lane.
  } plan_t;

  function automatic logic [63:0] rotated(logic [63:0] fill, logic [2:0] bytes);
    return 64'({fill, fill} >> {bytes, 3'b0});
  endfunction

  // Addresses. AXI forbids a master to hold data back for AWREADY, so a burst is planned as soon as
  // its address is offered.

  burst_t burst;
  plan_t planned, plan;
  length_t lane;
  logic splitting, plans, planned_q, plans_full, plans_empty, unanswered_full, unanswered_empty;
  logic [63:0] fill_q;

  slipway_dma_splitter #(
      .BeatBytes(BeatBytes)
  ) splitter (
      .clk_i,
      .rst_ni,
      .start_i,
      .side_i,
      .valid_o     (splitting),
      .take_i      (awvalid_o && awready_i),
      .burst_o     (burst),
      .axi_length_o(awlen_o)
  );

  assign idle_o = !splitting;
  assign plans = splitting && !planned_q && !plans_full && !unanswered_full;
  assign awvalid_o = plans || planned_q;
  assign awaddr_o = burst.address;
  assign lane = length_t'(burst.address % BeatBytes);
  assign planned = '{
          first: lane,
          data_begin: lane + burst.data_begin,
          data_end: lane + burst.data_end,
          limit: lane + burst.bytes,
          fill: rotated(fill_q, burst.fill_phase - lane[2:0])
      };

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      awuser_o <= user_i;
      fill_q   <= fill_i;
    end
    planned_q <= rst_ni && awvalid_o && !awready_i;
  end

  // Data.

  length_t position_q;  // Of lane 0 of the next beat.
  length_t data_begin, data_end;
  logic builds, ends_burst;

  function automatic length_t lane_of(length_t position);
    return clamped(32'(position), 32'(position_q), length_t'(BeatBytes));
  endfunction

  function automatic beat_t next_beat();
    beat_t is_data = (~beat_t'(0) << {data_begin, 3'b0}) & ~(~beat_t'(0) << {data_end, 3'b0});
    beat_t padding = beat_t'({(BeatBytes + 7) / 8{rotated(plan.fill, position_q[2:0])}});
    return head_i << {data_begin, 3'b0} & is_data | padding & ~is_data;
  endfunction

  slipway_fifo #(
      .Width($bits(plan_t)),
      .Depth(4)
  ) burst_plans (
      .clk_i,
      .rst_ni,
      .push_i (plans),
      .data_i (planned),
      .full_o (plans_full),
      .pop_i  (builds && ends_burst),
      .data_o (plan),
      .empty_o(plans_empty)
  );

  assign data_begin = lane_of(plan.data_begin);
  assign data_end = lane_of(plan.data_end);
  assign ends_burst = plan.limit - position_q <= length_t'(BeatBytes);
  assign builds = !plans_empty && data_end - data_begin <= level_i && (!wvalid_o || wready_i);
  assign pop_bytes_o = builds ? data_end - data_begin : '0;

  always_ff @(posedge clk_i) begin
    if (builds) begin
      wdata_o <= next_beat();
      wstrb_o <= {BeatBytes{1'b1}} << lane_of(plan.first) & ~({BeatBytes{1'b1}} << lane_of(plan.limit));
      wlast_o <= ends_burst;
    end
    if (!rst_ni) position_q <= '0;
    else if (builds) position_q <= ends_burst ? '0 : position_q + length_t'(BeatBytes);
    wvalid_o <= rst_ni && (builds || wvalid_o && !wready_i);
  end

  // Responses.

  logic ends_command;

  slipway_fifo #(
      .Width(1),
      .Depth(MaxBursts)
  ) unanswered (
      .clk_i,
      .rst_ni,
      .push_i (plans),
      .data_i (burst.last),
      .full_o (unanswered_full),
      .pop_i  (bvalid_i && bready_o),
      .data_o (ends_command),
      .empty_o(unanswered_empty)
  );

  assign bready_o = !unanswered_empty;
  assign done_o   = bvalid_i && bready_o && ends_command;

`ifndef SYNTHESIS
  address_is_held :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
                   awvalid_o && !awready_i |=> awvalid_o && $stable(awaddr_o) && $stable(awlen_o));
  data_is_held :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
                   wvalid_o && !wready_i |=> wvalid_o && $stable(wstrb_o) && $stable(wlast_o));
`endif

endmodule
