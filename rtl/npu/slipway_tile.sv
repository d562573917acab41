// A tile's memory and its two engines, each behind its queue. The matrix engine has one port of the
// memory to itself. The switch and the vector engine take turns at the other.
module slipway_tile
  import slipway_pkg::*;
  import slipway_npu_pkg::*;
#(
    parameter int unsigned Queues      = 2,  // Of the whole NPU.
    parameter int unsigned BufferBytes = 2048,
    parameter int unsigned LocalBytes  = 1024,
    parameter int unsigned Rows        = 4,
    parameter int unsigned Columns     = 8
) (
    input  logic          clk_i,
    input  logic          rst_ni,

    // Index 0 is the matrix queue, and 1 the vector queue.
    input  logic [1:0]    start_i,
    input  stream_t       stream_i,
    input  word_t         semaphores_i[Queues],
    output word_t         semaphores_o[2],
    output queue_status_t status_o[2],
    output request_t      fetches_o[2],
    input  logic [1:0]    fetch_ready_i,
    input  response_t     fetched_i[2],

    input  request_t      request_i,
    output logic          ready_o,  // For a request in the next cycle.
    output logic [63:0]   data_o
);

  localparam int unsigned AddressBits = $clog2(LocalBytes);

  word_t words[2];
  logic [1:0] is_flags, is_field, decoded, cmd_valid, cmd_ready, done;

  for (genvar engine = 0; engine < 2; engine++) begin : engines
    slipway_queue #(
        .Opcode(4'(3 + engine)),
        .Queues(Queues),
        .BufferBytes(BufferBytes)
    ) queue (
        .clk_i,
        .rst_ni,
        .start_i      (start_i[engine]),
        .stream_i,
        .semaphores_i,
        .semaphore_o  (semaphores_o[engine]),
        .status_o     (status_o[engine]),
        .fetch_o      (fetches_o[engine]),
        .fetch_ready_i(fetch_ready_i[engine]),
        .fetched_i    (fetched_i[engine]),
        .word_o       (words[engine]),
        .is_flags_o   (is_flags[engine]),
        .is_field_o   (is_field[engine]),
        .decoded_i    (decoded[engine]),
        .cmd_valid_o  (cmd_valid[engine]),
        .cmd_ready_i  (cmd_ready[engine]),
        .done_i       (done[engine]),
        .fault_i      (NoFault)
    );
  end

  request_t matrix_request, vector_request;
  logic [63:0] matrix_data;

  slipway_sram #(.Bytes(LocalBytes)) memory (
      .clk_i,
      .a_i     (matrix_request),
      .b_i     (request_i.valid ? request_i : vector_request),
      .a_data_o(matrix_data),
      .b_data_o(data_o)
  );

  // The matrix engine.

  matrix_cmd_t matrix_cmd;
  logic gather_valid, gather_ready, gather_data_valid, gather_data_ready;
  logic [Rows-1:0] gather_lanes;
  word_t [Rows-1:0] gather_addresses;
  logic [Rows*32-1:0] gather_data;
  logic row_valid, row_ready, row_data_valid, row_data_ready, sums_valid, sums_ready;
  word_t row_address, row_bytes, sums_address, sums_bytes;
  logic [Columns*64-1:0] row_data, sums;
  logic unused_supported;
  logic [2:0] unused_gather_bytes;

  slipway_matrix_decoder matrix_decoder (
      .clk_i, .word_i(words[0]), .is_flags_i(is_flags[0]), .is_field_i(is_field[0]),
      .decoded_o(decoded[0]), .cmd_o(matrix_cmd));

  slipway_matrix #(.Rows(Rows), .Columns(Columns)) matrix (
      .clk_i, .rst_ni,
      .cmd_i(matrix_cmd), .cmd_supported_o(unused_supported), .cmd_valid_i(cmd_valid[0]),
      .cmd_ready_o(cmd_ready[0]), .done_o(done[0]),
      .gather_valid_o(gather_valid), .gather_ready_i(gather_ready), .gather_lanes_o(gather_lanes),
      .gather_addresses_o(gather_addresses), .gather_bytes_o(unused_gather_bytes),
      .gather_data_valid_i(gather_data_valid), .gather_data_ready_o(gather_data_ready),
      .gather_data_i(gather_data),
      .read_valid_o(row_valid), .read_ready_i(row_ready), .read_address_o(row_address),
      .read_bytes_o(row_bytes), .read_data_valid_i(row_data_valid),
      .read_data_ready_o(row_data_ready), .read_data_i(row_data),
      .write_valid_o(sums_valid), .write_ready_i(sums_ready), .write_address_o(sums_address),
      .write_bytes_o(sums_bytes), .write_data_o(sums));

  slipway_matrix_port #(.Rows(Rows), .Columns(Columns), .AddressBits(AddressBits)) matrix_port (
      .clk_i, .rst_ni, .done_i(done[0]),
      .gather_valid_i(gather_valid), .gather_ready_o(gather_ready), .gather_lanes_i(gather_lanes),
      .gather_addresses_i(gather_addresses), .gather_data_valid_o(gather_data_valid),
      .gather_data_ready_i(gather_data_ready), .gather_data_o(gather_data),
      .read_valid_i(row_valid), .read_ready_o(row_ready), .read_address_i(row_address),
      .read_bytes_i(row_bytes), .read_data_valid_o(row_data_valid),
      .read_data_ready_i(row_data_ready), .read_data_o(row_data),
      .write_valid_i(sums_valid), .write_ready_o(sums_ready), .write_address_i(sums_address),
      .write_bytes_i(sums_bytes), .write_data_i(sums),
      .request_o(matrix_request), .data_i(matrix_data));

  // The vector engine. Its writes go before its reads, and it has at most four reads in flight.

  vector_cmd_t vector_cmd;
  logic complete, supported, read_valid, read_ready, read_q, read_data_ready, write_valid;
  logic no_answers, unused_answers_full;
  word_t read_address, write_address, write_bytes, unused_read_bytes;
  logic [63:0] answer, result;

  slipway_vector_decoder vector_decoder (
      .clk_i, .word_i(words[1]), .is_flags_i(is_flags[1]), .is_field_i(is_field[1]),
      .decoded_o(complete), .cmd_o(vector_cmd));

  slipway_vector #(.Lanes(1), .AddressBits(AddressBits)) vector_engine (
      .clk_i, .rst_ni,
      .cmd_i(vector_cmd), .cmd_supported_o(supported), .cmd_valid_i(cmd_valid[1]),
      .cmd_ready_o(cmd_ready[1]), .done_o(done[1]),
      .read_valid_o(read_valid), .read_ready_i(read_ready), .read_address_o(read_address),
      .read_bytes_o(unused_read_bytes), .read_data_valid_i(!no_answers),
      .read_data_ready_o(read_data_ready), .read_data_i(answer),
      .write_valid_o(write_valid), .write_ready_i(!request_i.valid),
      .write_address_o(write_address), .write_bytes_o(write_bytes), .write_data_o(result));

  slipway_fifo #(.Width(64), .Depth(4)) answers (
      .clk_i, .rst_ni, .push_i(read_q), .data_i(data_o), .full_o(unused_answers_full),
      .pop_i(!no_answers && read_data_ready), .data_o(answer), .empty_o(no_answers));

  assign decoded[1]     = complete && supported;
  assign ready_o        = !(request_i.valid && vector_request.valid);
  assign read_ready     = !request_i.valid && !write_valid;
  assign vector_request =
      {rst_ni && (read_valid || write_valid), write_valid, ~(8'hFF << write_bytes),
                           write_valid ? write_address : read_address, result};

  always_ff @(posedge clk_i) read_q <= rst_ni && read_valid && read_ready;

endmodule
