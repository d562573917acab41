// Joins every master to the slaves that it may reach. Each slave takes one request a cycle, from
// its masters in turn. A master's requests in flight all go to one slave, which keeps their order.
module slipway_switch
  import slipway_pkg::*;
  import slipway_npu_pkg::*;
#(
    parameter int unsigned Masters    = 2,
    parameter int unsigned Tiles      = 1,
    parameter int unsigned LocalBytes = 1024,
    parameter int unsigned L2Bytes    = 1024,
    localparam int unsigned Slaves    = ToFirstTile + Tiles,
    // Any other access goes to ToNothing, which answers with an error.
    parameter logic [Masters-1:0][Slaves-1:0] Reaches = '1
) (
    input  logic               clk_i,
    input  logic               rst_ni,
    input  logic [Masters-1:0] forget_i,  // The master is being reset: drop what it still awaits.
    input  request_t           requests_i[Masters],
    output logic [Masters-1:0] ready_o,
    output response_t          responses_o[Masters],

    output request_t           slave_requests_o[Slaves],
    // The slave gives it back with its response.
    output master_t            slave_masters_o[Slaves],
    input  logic [Slaves-1:0]  slave_ready_i,
    input  response_t          slave_responses_i[Slaves],
    input  master_t            slave_masters_i[Slaves]
);

  localparam int unsigned LocalBits = $clog2(LocalBytes);

  typedef logic [Masters-1:0] masters_t;
  typedef logic [Slaves-1:0] slaves_t;

  function automatic slaves_t slave_at(word_t address, logic write);
    slaves_t slave = '0;
    slave[ToControl]       = address[31:18] == ControlBase[31:18];
    slave[ToRegisters]     = address[31:12] == RegisterBase[31:12];
    slave[ToTable]         = address[31:13] == TableBase[31:13];
    slave[ToL2]            = address[31:28] == L2Base[31:28] && address[27:0] < 28'(L2Bytes);
    slave[ToExternalRead]  = lies_outside(address) && !write;
    slave[ToExternalWrite] = lies_outside(address) && write;
    for (int unsigned tile = 0; tile < Tiles; tile++) begin
      slave[ToFirstTile+tile] = address >> LocalBits == (LocalBase >> LocalBits) + tile &&
                                word_t'(address[LocalBits-1:0]) < LocalBytes;
    end
    return slave;
  endfunction

  // The masters above the lowest of these. It is a tree of gates: a negation would take a carry
  // chain through every master, even those that cannot reach the slave.
  function automatic masters_t above_lowest(masters_t these);
    masters_t above = these << 1;
    for (int unsigned span = 1; span < Masters; span *= 2) above |= above << span;
    return above;
  endfunction

  slaves_t wanted[Masters], awaited_q[Masters];
  logic [5:0] in_flight_q[Masters];
  masters_t asking[Slaves], after_q[Slaves], chosen[Slaves], answered, stale_q;

  always_comb begin
    for (int unsigned slave = 0; slave < Slaves; slave++) asking[slave] = '0;
    for (int unsigned master = 0; master < Masters; master++) begin
      wanted[master] = '0;
      if (requests_i[master].valid && !forget_i[master]) begin
        wanted[master] =
            slave_at(requests_i[master].address, requests_i[master].write) & Reaches[master];
        wanted[master][ToNothing] = wanted[master] == 0;
        if (in_flight_q[master] == 0 ||
            wanted[master] == awaited_q[master] && !stale_q[master]) begin
          for (int unsigned slave = 0; slave < Slaves; slave++)
              asking[slave][master] = wanted[master][slave];
        end
      end
    end

    ready_o = '0;
    for (int unsigned slave = 0; slave < Slaves; slave++) begin
      automatic masters_t later = asking[slave] & after_q[slave];
      chosen[slave]           = '0;
      slave_requests_o[slave] = '0;
      slave_masters_o[slave]  = '0;
      if (asking[slave] != 0) begin
        chosen[slave] = later != 0 ? later & ~above_lowest(later)
                                   : asking[slave] & ~above_lowest(asking[slave]);
        for (int unsigned master = 0; master < Masters; master++) begin
          if (chosen[slave][master] && (slave == ToNothing || Reaches[master][slave])) begin
            slave_requests_o[slave] |= requests_i[master];
            slave_masters_o[slave] |= master_t'(master);
          end
        end
        if (slave_ready_i[slave]) ready_o |= chosen[slave];
      end
    end
  end

  always_comb begin
    answered = '0;
    for (int unsigned slave = 0; slave < Slaves; slave++) begin
      if (slave_responses_i[slave].valid) answered |= masters_t'(1) << slave_masters_i[slave];
    end
    for (int unsigned master = 0; master < Masters; master++) begin
      responses_o[master] = '0;
      for (int unsigned slave = 0; slave < Slaves; slave++) begin
        if (awaited_q[master][slave] && (slave == ToNothing || Reaches[master][slave])) begin
          responses_o[master] |= slave_responses_i[slave];
        end
      end
      responses_o[master].valid = answered[master] && !stale_q[master];
    end
  end

  always_ff @(posedge clk_i) begin
    for (int unsigned slave = 0; slave < Slaves; slave++) begin
      if (asking[slave] != 0 && slave_ready_i[slave]) after_q[slave] <= above_lowest(chosen[slave]);
      if (!rst_ni) after_q[slave] <= '0;
    end
  end

  for (genvar master = 0; master < Masters; master++) begin : masters
    always_ff @(posedge clk_i) begin
      if (ready_o[master]) awaited_q[master] <= wanted[master];
      if (!rst_ni) in_flight_q[master] <= '0;
      else if (ready_o[master] != answered[master])
          in_flight_q[master] <= in_flight_q[master] + (ready_o[master] ? 6'd1 : -6'd1);
      stale_q[master] <= forget_i[master] || stale_q[master] && in_flight_q[master] != 0;
    end
  end

endmodule
