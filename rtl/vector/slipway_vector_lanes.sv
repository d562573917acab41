// The lanes. Each has six registers of 64 bits and one for an exact number, and all take the same
// micro-step in a cycle. Integers and floats share one multiplier, one shifter each way and one
// wide adder, with the exact number between them. That keeps a lane small and its paths short.
module slipway_vector_lanes
  import slipway_pkg::*;
  import slipway_float_pkg::*;
  import slipway_vector_pkg::*;
#(
    parameter int unsigned Lanes = 1
) (
    input  logic                       clk_i,
    input  element_e                   result_i,
    input  logic                       load_i,        // The inputs of the next strip.
    input  logic                       load_total_i,
    input  logic [6*Lanes-1:0][63:0]   values_i,
    input  logic                       run_i,
    input  logic [15:0]                points_i,      // The other lanes rest.
    input  step_t                      step_i,
    input  logic                       keep_i,        // The step's value is a result.
    output logic [Lanes*64-1:0]        results_o      // Elements, back to back.
);

  // Long division. The dividend leaves the exact number at bit 73 as the quotient comes in.
  typedef struct packed {
    logic [63:0] minus_divisor;  // Less `carry`.
    logic        carry;
    logic [63:0] remainder;
  } division_t;

  logic [6*Lanes-1:0][63:0] registers_q;
  exact_t [Lanes-1:0] exact_q;
  wide_t [Lanes-1:0] products_q;  // Of the step before, or 0.
  division_t [Lanes-1:0] divisions_q;

  function automatic logic [63:0] value_of(register_e register, int lane);
    case (register)
      A, B, C, D, E, Total: return registers_q[int'(register)*Lanes+lane];
      One: return 64'(FloatOne);
      MinusZero: return 64'(NegativeZero);
      default: return '0;
    endcase
  endfunction

  // The steps on integers that take one cycle. All that compare or add share `sum`.

  function automatic logic [64:0] sum_of(logic [63:0] x, logic [63:0] y);
    logic adds = step_i.action == Add || step_i.action == Saturate;
    return {x[63], x} + ({y[63], y} ^ {65{!adds}}) + {64'b0, !adds};
  endfunction

  function automatic logic [63:0] saturated(logic [63:0] sum, logic negative);
    logic        signs = is_signed(result_i);
    logic [63:0] highest = mask_of(result_i) >> signs;
    if (!negative) return (sum & ~highest) != 0 ? highest : sum;
    if (!signs) return '0;
    return (~sum & ~highest) != 0 ? ~highest : sum;
  endfunction

  function automatic logic [63:0] integer_step_of(logic [63:0] x, logic [63:0] y, logic [63:0] z,
                                                  logic [64:0] sum);
    logic [63:0] value = '0;
    logic        is_less = sum[64], is_equal = sum[63:0] == 0;
    logic [2:0]  ones = '0;  // A bit of the value is 1 where both have one, only x, or only y.
    case (step_i.action)
      Add, Subtract: value = sum[63:0];
      Saturate: value = saturated(sum[63:0], step_i.variant ? sum[64] : sum[63]);
      Narrow: value = result_i == Boolean ? 64'(!is_equal) : extended(sum[63:0], result_i);
      Absolute: {value, ones} = y[63] ? {sum[63:0], 3'b000} : {64'b0, 3'b101};
      Minimum, Maximum: ones = is_less == (step_i.action == Minimum) ? 3'b110 : 3'b101;
      Select: ones = z != 0 ? 3'b110 : 3'b101;
      And: ones = 3'b100;
      Or: ones = 3'b111;
      Xor: ones = 3'b011;
      Equal: value[0] = is_equal;
      Less: value[0] = is_less;
      LessEqual: value[0] = is_less || is_equal;
      PowerOfTwo: value = 64'(z[63:6] == 0) << z[5:0];
      default: ;
    endcase
    return value | x & y & {64{ones[2]}} | x & ~y & {64{ones[1]}} | ~x & y & {64{ones[0]}};
  endfunction

  // The steps that leave an exact number, and perhaps a product, for the next.

  // Scale's x has at most 34 bits, and all of its product is right. Of Multiply's, 64 bits are.
  function automatic wide_t product_of(logic [63:0] x, logic [63:0] y);
    logic               fuses = step_i.action == Fuse;
    logic signed [34:0] lower =
        fuses ? {8'b0, significand_of(x[31:0]), 3'b0} : {step_i.action == Scale && x[33], x[33:0]};
    logic [29:0]        upper = step_i.action == Multiply ? x[63:34] : '0;
    logic signed [63:0] factor = fuses ? 64'(significand_of(y[31:0])) : y;
    wide_t              product = wide_t'(99'(lower) * 99'(factor));
    product[63:34] += upper * factor[29:0];
    return product;
  endfunction

  // What Join adds to Scale's product: nothing, but it makes the product a magnitude, over 2^shift.
  function automatic exact_t scaling_by(logic [63:0] shift);
    exact_t exact = '0;
    logic   is_small = shift[63:8] == {56{shift[63]}};
    exact.subtracts = 1'b1;
    exact.exponent  = IntegerExponent - {{3{shift[63]}}, is_small ? shift[7:0] : {8{!shift[63]}}};
    return exact;
  endfunction

  function automatic exact_t exact_sum(logic [63:0] sum, logic [63:0] z);
    exact_t exact = exact_integer(step_i.variant ? extended(sum, Int32) : sum);
    case (step_i.action)
      ShiftRight: exact.places[5:0] = z[63:6] != 0 ? '1 : z[5:0];
      HalveUp: exact.places[5:0] = z[5:0];
      HalveAway: exact.places[5:0] = z[13:8];
      DivideBegin: begin
        exact.subtracts ^= z[63];
        exact.places = z == 0 ? '1 : '0;
      end
      default: ;
    endcase
    return exact;
  endfunction

  // A quotient of floats takes 74 bits, which is enough for a subnormal dividend. One whose
  // exponent would be below 1 is less than half of the smallest float.
  function automatic exact_t float_dividend(float_t x, float_t y);
    exact_t    exact = '0;
    exponent_t distance = exponent_of(x) - exponent_of(y) + 11'sd173;
    exact.is_nan =
        is_nan(x) || is_nan(y) || is_zero(x) && is_zero(y) || is_infinite(x) && is_infinite(y);
    exact.is_infinite = is_infinite(x) || is_zero(y);
    exact.negative    = x[31] ^ y[31];
    exact.exponent    = distance[10] ? 11'sd1 : distance + 11'sd1;
    if (!is_infinite(y) && !distance[10]) exact.magnitude[73:50] = significand_of(x);
    return exact;
  endfunction

  function automatic division_t division_by(logic [63:0] divisor);
    if (step_i.variant) return {~64'(significand_of(divisor[31:0])), 1'b1, 64'b0};
    return {divisor ^ {64{!divisor[63]}}, !divisor[63], 64'b0};
  endfunction

  /* verilator lint_off UNUSEDSIGNAL */
  // Brings one bit down. Gives the quotient's next bit, and the new remainder.
  function automatic logic [64:0] divided(division_t division, logic next);
    logic [63:0] brought = {division.remainder[62:0], next};
    logic [64:0] rest = {1'b0, brought} + {1'b0, division.minus_divisor} + 65'(division.carry);
    return {rest[64], rest[64] ? rest[63:0] : brought};
  endfunction

  // The steps that move the exact number down, and add it to the product or subtract it.

  // The sum as an exact number. Where both differences are 0, it is positive.
  function automatic exact_t joined(exact_t exact, wide_t sum, wide_t opposite);
    exact_t total = exact;
    if (exact.subtracts && !exact.is_infinite) begin
      total.negative = exact.negative ? opposite[98] : sum[98];
    end
    total.magnitude = sum[98] ? opposite : sum;
    return total;
  endfunction

  // The sum as an integer, with saturation. NaN gives the lowest integer where halves go to even,
  // which is how quantisation wants it, and otherwise 0.
  function automatic logic [63:0] integer_of(exact_t exact, wide_t sum);
    if (exact.is_nan) return {step_i.rounding == HalfToEven, 63'b0};
    return exact.is_infinite ? {exact.subtracts, {63{!exact.subtracts}}} : sum[63:0];
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */

  always_ff @(posedge clk_i) begin
    if (run_i) begin
      for (int lane = 0; lane < Lanes; lane++) begin
        if (lane == 0 || lane < int'(points_i)) begin
          automatic logic [63:0] x = value_of(step_i.x, lane);
          automatic logic [63:0] y = value_of(step_i.y, lane);
          automatic logic [63:0] z = value_of(step_i.z, lane);
          automatic logic [63:0] value = '0;
          automatic exact_t exact = exact_q[lane];
          automatic division_t division = divisions_q[lane];
          automatic wide_t product = '0;
          case (step_i.action)
            Multiply, Fuse, Scale: begin
              automatic float_t term = {z[31] ^ step_i.variant, z[30:0]};
              product = product_of(x, y);
              exact   = step_i.action == Fuse  ? addend_of(x[31:0], y[31:0], term) :
                        step_i.action == Scale ? scaling_by(z) : '0;
            end
            Join, ToInteger: begin
              automatic moved_t moved = moved_down(exact);
              automatic logic inexact = step_i.action == Join && (moved.half || moved.rest);
              automatic logic up = rounds_up(moved, exact.subtracts, step_i.rounding);
              automatic wide_t addend = wide_t'(moved.kept) | wide_t'(inexact);
              automatic wide_t sum = products_q[lane] + (addend ^ {99{exact.subtracts}}) +
                                     wide_t'(up != exact.subtracts);
              value = integer_of(exact, sum);
              exact = joined(exact, sum, addend - products_q[lane]);
            end
            Round, Normalise: exact = normalised(exact, step_i.action == Round);
            Pack, ToFloat64: begin
              value = 64'(rounded(exact));
              exact = step_i.action == Pack ? exact_float(value[31:0]) : as_float64(exact);
              exact = toward_integer(exact);
            end
            Divide: begin
              for (int round = 0; round < 2; round++) begin
                automatic logic [64:0] next = divided(division, exact.magnitude[73]);
                exact.magnitude[73:0] = {exact.magnitude[72:0], next[64]};
                division.remainder    = next[63:0];
              end
            end
            DivideEnd: exact.magnitude[0] |= division.remainder != 0;
            default: begin
              automatic logic [64:0] sum = sum_of(x, y);
              value = integer_step_of(x, y, z, sum);
              exact = exact_sum(sum[63:0], z);
              if (step_i.action == DivideBegin) begin
                if (step_i.variant) exact = float_dividend(x[31:0], z[31:0]);
                division = division_by(z);
              end
            end
          endcase
          exact_q[lane]     <= exact;
          products_q[lane]  <= product;
          divisions_q[lane] <= division;
          for (int index = 0; index < 6; index++) begin
            if (step_i.to == register_e'(index)) registers_q[index*Lanes+lane] <= value;
          end
          // Each lane overwrites what the one before it wrote beyond its own element.
          if (keep_i) results_o[8*lane<<size_log2(result_i)+:64] <= value;
        end
      end
    end
    if (load_i) registers_q[5*Lanes-1:0] <= values_i[5*Lanes-1:0];
    if (load_total_i) registers_q[5*Lanes+:Lanes] <= values_i[5*Lanes+:Lanes];
  end

endmodule
