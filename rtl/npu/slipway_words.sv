// Words that reset to 0, of which one is written and one read at a time. They lie in a small
// memory, with a flag each for being other than 0. As flip-flops behind a multiplexer, they would
// take more wires than an FPGA has in that space.
module slipway_words
  import slipway_pkg::*;
#(
    parameter int unsigned  Count     = 4,
    localparam int unsigned IndexBits = $clog2(Count)
) (
    input  logic                 clk_i,
    input  logic [Count-1:0]     clear_i,  // It overrides a write.
    input  logic                 write_i,
    input  logic [IndexBits-1:0] write_index_i,
    input  word_t                data_i,
    input  logic [IndexBits-1:0] read_index_i,
    output word_t                data_o,
    output logic [Count-1:0]     nonzero_o
);

  (* ram_style = "distributed" *) word_t words_q[2**IndexBits];

  assign data_o = nonzero_o[read_index_i] ? words_q[read_index_i] : '0;

  always_ff @(posedge clk_i) begin
    if (write_i) words_q[write_index_i] <= data_i;
    for (int unsigned index = 0; index < Count; index++) begin
      if (clear_i[index]) nonzero_o[index] <= 1'b0;
      else if (write_i && write_index_i == IndexBits'(index)) nonzero_o[index] <= data_i != 0;
    end
  end

endmodule
