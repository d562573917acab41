// The vector engine: integer arithmetic, and the float steps that quantisation takes. It is
// microcoded. A strip of Lanes points takes a cycle for each micro-step, while the next strip's
// operands are read and the last one's results are written.
module slipway_vector
  import slipway_pkg::*;
  import slipway_vector_pkg::*;
#(
    parameter int unsigned Lanes       = 1,
    parameter int unsigned AddressBits = 32  // Of its tile's memory.
) (
    input  logic                clk_i,
    input  logic                rst_ni,

    input  vector_cmd_t         cmd_i,
    output logic                cmd_supported_o,
    input  logic                cmd_valid_i,
    output logic                cmd_ready_o,
    output logic                done_o,

    output logic                read_valid_o,
    input  logic                read_ready_i,
    output word_t               read_address_o,
    output word_t               read_bytes_o,
    input  logic                read_data_valid_i,
    output logic                read_data_ready_o,
    input  logic [Lanes*64-1:0] read_data_i,

    output logic                write_valid_o,
    input  logic                write_ready_i,
    output word_t               write_address_o,
    output word_t               write_bytes_o,
    output logic [Lanes*64-1:0] write_data_o
);

  form_t form, form_q;
  logic [Steps-1:0] steps_q, ahead_q;  // All of the command's, and those after the current one.
  logic busy_q, floats_q, accepts;

  assign form            = form_of(cmd_i);
  assign cmd_supported_o = is_supported(form);
  assign cmd_ready_o     = !busy_q;
  assign accepts         = cmd_valid_i && cmd_ready_o;

  always_ff @(posedge clk_i) begin
    if (accepts) begin
      form_q   <= form;
      steps_q  <= steps_of(form);
      floats_q <= in_floats(form);
    end
    busy_q <= rst_ni && (accepts || busy_q && !done_o);
  end

  strip_t strip;
  /* verilator lint_off UNUSEDSIGNAL */
  strip_t strip_q;
  /* verilator lint_on UNUSEDSIGNAL */
  step_t step_q;
  logic [6*Lanes-1:0][63:0] values;
  logic [5:0] repeats_q;
  logic strip_valid, strip_ready, loads, running_q, runs, keeps, last_write_q;
  logic step_ends, strip_ends;

  slipway_vector_fetch #(
      .Lanes(Lanes),
      .AddressBits(AddressBits)
  ) fetch (
      .start_i      (accepts),
      .strip_valid_o(strip_valid),
      .strip_ready_i(strip_ready),
      .strip_o      (strip),
      .values_o     (values),
      .*
  );

  assign step_ends   =
      step_q.action == Divide ? repeats_q == 6'(DivideCycles - 1) : !has_sequel(step_q.action);
  assign strip_ends  = step_ends && ahead_q == 0;
  assign keeps       = strip_ends && strip_q.ends_total;
  assign runs        = running_q && !(keeps && write_valid_o && !write_ready_i);
  assign strip_ready = !running_q || runs && strip_ends;
  assign loads       = strip_valid && strip_ready;
  assign done_o      = write_valid_o && write_ready_i && last_write_q;

  always_ff @(posedge clk_i) begin
    if (!running_q || runs && step_ends) begin
      automatic logic [Steps-1:0] steps = running_q && ahead_q != 0 ? ahead_q : steps_q;
      automatic logic [4:0] index = '0;
      for (int at = Steps - 1; at >= 0; at--) if (steps[at]) index = 5'(at);
      step_q    <= step_at(form_q, floats_q, index);
      ahead_q   <= steps & (steps - 1'b1);
      repeats_q <= '0;
    end else if (runs) begin
      repeats_q <= repeats_q + 1'b1;
      if (step_q.action != Divide) step_q <= sequel_of(step_q);
    end
    if (loads) strip_q <= strip;
    if (runs && keeps) begin
      write_address_o <= strip_q.address;
      write_bytes_o   <= word_t'(strip_q.points) << size_log2(form_q.result);
      last_write_q    <= strip_q.ends_command;
    end
    running_q     <= rst_ni && (loads || !strip_ready);
    write_valid_o <= rst_ni && (runs && keeps || write_valid_o && !write_ready_i);
  end

  slipway_vector_lanes #(
      .Lanes(Lanes)
  ) lanes (
      .clk_i,
      .result_i    (form_q.result),
      .load_i      (loads),
      .load_total_i(loads && strip.begins_total),
      .values_i    (values),
      .run_i       (runs),
      .points_i    (strip_q.points),
      .step_i      (step_q),
      .keep_i      (keeps),
      .results_o   (write_data_o)
  );

`ifndef SYNTHESIS
  gets_only_what_it_supports :
  assert property (@(posedge clk_i) disable iff (!rst_ni) cmd_valid_i |-> cmd_supported_o);
  ends_with_nothing_left :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
                   done_o |-> !read_valid_o && !strip_valid && !running_q);
`endif

endmodule
