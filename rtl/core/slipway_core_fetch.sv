// The control core's first stage. It reads aligned words, and keeps the halfword that an
// instruction leaves over. So the next address never depends on the word that is just arriving,
// which has already crossed the chip from the control memory.
module slipway_core_fetch
  import slipway_pkg::*;
  import slipway_core_pkg::*;
(
    input  logic  clk_i,
    input  logic  restart_i,
    /* verilator lint_off UNUSEDSIGNAL */
    input  word_t restart_at_i,
    /* verilator lint_on UNUSEDSIGNAL */
    input  logic  done_i,  // With the loaded instruction.
    output word_t address_o,
    input  word_t fetched_i,

    output logic  loaded_o,
    output logic  compressed_o,
    output word_t instruction_o  // A compressed one is expanded.
);

  logic [29:0] word_q;
  logic [15:0] half_q;
  logic fetching_q;  // fetched_i has the word at word_q.
  logic skips_q;     // The lower half of that word lies before the restart.
  logic has_half_q, advances, takes_word;
  word_t next;

  assign advances   = fetching_q && (!loaded_o || done_i);
  assign takes_word = advances && !(has_half_q && half_q[1:0] != 3);
  assign address_o  = {takes_word ? word_q + 1'b1 : word_q, 2'b0};
  assign next       = has_half_q ? {fetched_i[15:0], half_q} : fetched_i;

  always_ff @(posedge clk_i) begin
    word_q     <= address_o[31:2];
    fetching_q <= 1'b1;
    if (advances) begin
      loaded_o      <= !skips_q;
      compressed_o  <= next[1:0] != 3;
      instruction_o <= next[1:0] == 3 ? next : expanded(next[15:0]);
      half_q        <= fetched_i[31:16];
      has_half_q    <= skips_q || has_half_q == (next[1:0] == 3);
      skips_q       <= 1'b0;
    end
    if (restart_i) begin
      {word_q, skips_q} <= restart_at_i[31:1];
      {fetching_q, loaded_o, has_half_q} <= '0;
    end
  end

endmodule
