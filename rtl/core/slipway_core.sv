// The control core: RV32IMC in machine mode, with one external interrupt. It has two stages, and
// fetches from the control memory alone. Most instructions take a cycle, a multiplication two, a
// jump three, or four to an odd halfword, and a division 34. A load or a store takes two and its
// memory's latency.
module slipway_core
  import slipway_pkg::*;
  import slipway_npu_pkg::*;
  import slipway_core_pkg::*;
(
    input  logic      clk_i,
    input  logic      rst_ni,
    /* verilator lint_off UNUSEDSIGNAL */
    input  word_t     boot_address_i,
    input  response_t response_i,
    /* verilator lint_on UNUSEDSIGNAL */
    input  logic      interrupt_i,
    input  logic [63:0] cycle_i,
    output word_t     fetch_address_o,  // A multiple of 4. The next cycle has the word there.
    input  word_t     fetched_i,
    output request_t  request_o,
    input  logic      ready_i,
    output word_t     pc_o,
    output logic      retires_o,
    output logic      sleeps_o,
    output logic      locks_up_o        // The trap handler's first instruction traps.
);

  enum logic [2:0] {Execute, Ask, Await, Multiply, Divide, Locked} state_q;

  (* ram_style = "distributed" *) word_t registers_q[32];
  word_t pc_q, instruction;
  logic loaded, compressed;
  word_t vector_q, epc_q, cause_q, trap_value_q, scratch_q;
  logic enabled_q, was_enabled_q, external_enabled_q;
  word_t first_q, second_q, remainder_q;  // The address and data of an access, or two operands.
  logic [5:0] bits_left_q;

  logic [6:0] opcode;
  logic [2:0] kind;
  logic [4:0] rd, rs1;
  word_t x, y, immediate, operand, result, target, next_pc, cause, trap_value, csr, csr_written;
  logic completes, writes, jumps, traps, writes_csr, returns, wakes, alternative;

  assign opcode    = instruction[6:0];
  assign kind      = instruction[14:12];
  assign rd        = instruction[11:7];
  assign rs1       = instruction[19:15];
  assign x         = rs1 == 0 ? '0 : registers_q[rs1];
  assign y         = instruction[24:20] == 0 ? '0 : registers_q[instruction[24:20]];
  assign immediate =
      {{20{instruction[31]}}, instruction[31:25], opcode == Store ? rd : instruction[24:20]};
  assign next_pc   = pc_q + (compressed ? 2 : 4);
  assign wakes     = interrupt_i && external_enabled_q;

  // One adder serves sums, comparisons and addresses, and another all that is relative to the pc.
  logic [32:0] sum;
  word_t from_pc;

  always_comb begin
    automatic logic computes = opcode == Register || opcode == Immediate;
    automatic logic subtracts =
        opcode == Branch || computes && kind[1] || opcode == Register && instruction[30];
    automatic logic signs = !(opcode == Branch ? kind[1] : kind[0]);
    word_t offset;
    alternative = instruction[31:25] == 7'h20 && (kind == 5 || kind == 0);
    operand = opcode == Register || opcode == Branch ? y : immediate;
    sum = {signs && x[31], x} + ({signs && operand[31], operand} ^ {33{subtracts}}) +
          33'(subtracts);
    case (opcode)
      AddUpper: offset = {instruction[31:12], 12'b0};
      Jump:
      offset = {{12{instruction[31]}}, instruction[19:12], instruction[20],
                instruction[30:21], 1'b0};
      default:
      offset = {{20{instruction[31]}}, instruction[7], instruction[30:25],
                instruction[11:8], 1'b0};
    endcase
    from_pc = pc_q + offset;
  end

  function automatic word_t computed();
    case (kind)
      0: return sum[31:0];
      1: return x << operand[4:0];
      2, 3: return 32'(sum[32]);
      4: return x ^ operand;
      5: return 32'($signed({instruction[30] && x[31], x}) >>> operand[4:0]);
      6: return x | operand;
      default: return x & operand;
    endcase
  endfunction

  task automatic trap(word_t why, word_t value);
    {traps, cause, trap_value} = {1'b1, why, value};
  endtask

  task automatic run_system();
    logic known = 1'b1;
    word_t bits = kind[2] ? 32'(rs1) : x;
    case (instruction[31:20])
      12'h300: csr = {19'b0, 2'b11, 3'b0, was_enabled_q, 3'b0, enabled_q, 3'b0};
      12'h301: csr = 32'h4000_1104;
      12'h304: csr = 32'(external_enabled_q) << 11;
      12'h305: csr = vector_q;
      12'h340: csr = scratch_q;
      12'h341: csr = epc_q;
      12'h342: csr = cause_q;
      12'h343: csr = trap_value_q;
      12'h344: csr = 32'(interrupt_i) << 11;
      12'hB00, 12'hC00: csr = cycle_i[31:0];
      12'hB80, 12'hC80: csr = cycle_i[63:32];
      12'hF11, 12'hF12, 12'hF13, 12'hF14: csr = '0;
      default: known = 1'b0;
    endcase
    if (kind[1:0] != 0) begin
      {writes, result} = {1'b1, csr};
      writes_csr  = kind[1:0] == 1 || rs1 != 0;
      csr_written = kind[1:0] == 1 ? bits : kind[0] ? csr & ~bits : csr | bits;
      if (!known || writes_csr && instruction[31:30] == 3) trap(2, instruction);
    end else begin
      case (instruction[31:7])
        {12'h000, 13'b0}: trap(11, '0);
        {12'h001, 13'b0}: trap(3, pc_q);
        {12'h302, 13'b0}: {returns, jumps, target} = {2'b11, epc_q};
        {12'h105, 13'b0}: completes = wakes;
        default: trap(2, instruction);
      endcase
    end
  endtask

  logic is_m, is_wfi;
  assign is_m   = opcode == Register && instruction[31:25] == 1;
  assign is_wfi = instruction == 32'h1050_0073;

  task automatic run();
    completes = 1'b1;
    case (opcode)
      LoadUpper: {writes, result} = {1'b1, instruction[31:12], 12'b0};
      AddUpper: {writes, result} = {1'b1, from_pc};
      Jump, JumpRegister: begin
        {writes, jumps, result} = {2'b11, next_pc};
        target = opcode == JumpRegister ? sum[31:0] : from_pc;
      end
      Branch: begin
        {jumps, target} = {kind[0] ^ (kind[2] ? sum[32] : x == y), from_pc};
        if (kind[2:1] == 1) trap(2, instruction);
      end
      Load, Store: begin
        completes = 1'b0;
        if (kind[1:0] == 3 || kind[2] && (kind[1] || opcode == Store)) trap(2, instruction);
      end
      Immediate, Register: begin
        {writes, completes} = {1'b1, !is_m};
        result = computed();
        if ((opcode == Register || kind[1:0] == 1) && instruction[31:25] != 0 && !alternative &&
            !is_m) begin
          trap(2, instruction);
        end
      end
      Fence: {jumps, target} = {1'b1, next_pc};  // What was fetched ahead may be out of date.
      System: run_system();
      default: trap(2, instruction);
    endcase
  endtask

  always_comb begin
    logic signed [63:0] product;
    {completes, writes, jumps, traps, writes_csr, returns} = '0;
    {result, target, cause, trap_value, csr, csr_written, product} = '0;
    case (state_q)
      Execute: begin
        if (!loaded) completes = 1'b0;
        else if (wakes && enabled_q && !is_wfi) trap(32'h8000_000B, '0);
        else if (pc_q[31:18] != ControlBase[31:18]) trap(1, pc_q);
        else run();
      end
      Await: begin
        {completes, writes} = {response_i.valid, opcode == Load};
        case (kind[1:0])
          0: result = {{24{!kind[2] && response_i.data[7]}}, response_i.data[7:0]};
          1: result = {{16{!kind[2] && response_i.data[15]}}, response_i.data[15:0]};
          default: result = response_i.data[31:0];
        endcase
        if (response_i.valid && response_i.error) trap(opcode == Load ? 5 : 7, first_q);
      end
      Multiply: begin
        product = 64'($signed({kind != 3 && first_q[31], first_q})) *
            64'($signed({kind == 1 && second_q[31], second_q}));
        {completes, writes, result} = {2'b11, kind == 0 ? product[31:0] : product[63:32]};
      end
      Divide: begin
        {completes, writes, result} = {bits_left_q == 0, 1'b1, kind[1] ? remainder_q : first_q};
        if (!kind[0] && (kind[1] ? x[31] : x[31] != y[31] && y != 0)) result = -result;
      end
      default: ;
    endcase
  end

  assign retires_o  = completes && !traps;
  assign request_o  = {state_q == Ask, opcode == Store, 4'b0, {2{kind[1]}}, kind[1:0] != 0,
      1'b1, first_q, 32'b0, second_q};
  assign pc_o       = pc_q;
  assign sleeps_o   = state_q == Locked || loaded && is_wfi && !wakes;
  assign locks_up_o = traps && !cause[31] && pc_q == vector_q;

  always_ff @(posedge clk_i) begin
    if (retires_o && writes) registers_q[rd] <= result;
  end

  word_t restart_at;
  logic restarts;

  assign restarts   = traps || jumps || !rst_ni;
  assign restart_at = (!rst_ni ? boot_address_i : traps ? vector_q : target) & ~32'd1;

  slipway_core_fetch fetch (
      .clk_i, .restart_i(restarts), .restart_at_i(restart_at), .done_i(completes),
      .address_o(fetch_address_o), .fetched_i, .loaded_o(loaded), .compressed_o(compressed),
      .instruction_o(instruction));

  always_ff @(posedge clk_i) begin
    if (restarts || completes) pc_q <= restarts ? restart_at : next_pc;

    if (traps || completes) begin
      state_q <= locks_up_o ? Locked : Execute;
    end else if (state_q == Execute && loaded && !is_wfi) begin
      automatic logic takes_sizes = is_m && kind[2] && !kind[0];
      first_q     <= !is_m ? sum[31:0] : takes_sizes && x[31] ? -x : x;
      second_q    <= takes_sizes && y[31] ? -y : y;
      remainder_q <= '0;
      bits_left_q <= 6'd32;
      state_q     <= !is_m ? Ask : kind[2] ? Divide : Multiply;
    end else if (state_q == Ask && ready_i) begin
      state_q <= Await;
    end else if (state_q == Divide) begin
      automatic word_t brought = {remainder_q[30:0], first_q[31]};
      automatic logic [32:0] rest = {remainder_q[31], brought} - {1'b0, second_q};
      remainder_q <= rest[32] ? brought : rest[31:0];
      first_q     <= {first_q[30:0], !rest[32]};
      bits_left_q <= bits_left_q - 1'b1;
    end

    if (retires_o && writes_csr) begin
      case (instruction[31:20])
        12'h300: {was_enabled_q, enabled_q} <= {csr_written[7], csr_written[3]};
        12'h304: external_enabled_q <= csr_written[11];
        12'h305: vector_q <= csr_written & ~32'd3;
        12'h340: scratch_q <= csr_written;
        12'h341: epc_q <= csr_written & ~32'd1;
        12'h342: cause_q <= csr_written;
        12'h343: trap_value_q <= csr_written;
        default: ;
      endcase
    end
    if (returns) {was_enabled_q, enabled_q} <= {1'b1, was_enabled_q};
    if (traps) {epc_q, cause_q, trap_value_q, was_enabled_q, enabled_q} <=
        {pc_q, cause, trap_value, enabled_q, 1'b0};
    if (!rst_ni) begin
      state_q <= Execute;
      {vector_q, cause_q, enabled_q, was_enabled_q, external_enabled_q} <= '0;
    end
  end

endmodule
