// IEEE 754 single precision, with subnormals, in steps of one cycle. An operation first makes an
// exact number, which later steps normalise and round. Every NaN comes out as the same quiet one.
package slipway_float_pkg;

  typedef logic [31:0] float_t;
  typedef logic signed [10:0] exponent_t;
  typedef logic [98:0] wide_t;

  localparam float_t FloatOne = 32'h3F80_0000;
  localparam float_t NegativeZero = 32'h8000_0000;
  localparam float_t QuietNan = 32'hFFC0_0000;
  localparam logic [30:0] Infinity = 31'h7F80_0000;

  // A number before it is rounded. Bit 0 of the magnitude may stand for anything that lies below
  // it, and bit 98 is only for a carry.
  typedef struct packed {
    logic       is_nan;
    logic       is_infinite;  // Or, on its way to an integer, too large for one.
    logic       negative;
    // On its way to a sum or an integer, the magnitude moves down by `places`, and then is added or
    // subtracted.
    logic       subtracts;
    logic [6:0] places;
    exponent_t  exponent;     // That of bit 97, with a float's bias.
    wide_t      magnitude;
  } exact_t;

  localparam exponent_t IntegerExponent = 127 + 97;

  typedef enum logic [2:0] {TowardZero, Down, HalfToEven, HalfAway, HalfUp} rounding_e;

  // A magnitude that has moved down, and what fell off its end.
  typedef struct packed {
    logic [76:0] kept;
    logic        half;
    logic        rest;
  } moved_t;

  /* verilator lint_off UNUSEDSIGNAL */
  function automatic logic is_nan(float_t x);
    return &x[30:23] && x[22:0] != 0;
  endfunction

  function automatic logic is_infinite(float_t x);
    return x[30:0] == Infinity;
  endfunction

  function automatic logic is_zero(float_t x);
    return x[30:0] == 0;
  endfunction

  function automatic logic [23:0] significand_of(float_t x);
    return {x[30:23] != 0, x[22:0]};
  endfunction

  function automatic exponent_t exponent_of(float_t x);
    return {3'b0, x[30:24], x[23] || x[30:24] == 0};
  endfunction

  // Nothing is left of a magnitude after 127 places.
  function automatic logic [6:0] places_of(exponent_t distance);
    return distance[10] ? '0 : distance[9:7] != 0 ? '1 : distance[6:0];
  endfunction

  function automatic exact_t exact_integer(logic [63:0] x);
    exact_t exact = '0;
    {exact.negative, exact.subtracts} = {2{x[63]}};
    exact.exponent = IntegerExponent;
    exact.magnitude[63:0] = (x ^ {64{x[63]}}) + 64'(x[63]);
    return exact;
  endfunction

  function automatic exact_t exact_float(float_t x);
    return {is_nan(x), is_infinite(x), x[31], 8'b0, exponent_of(x), 1'b0, significand_of(x), 74'b0};
  endfunction

  // The z of x * y + z, where the product of the significands lies in bits 50 to 3. It starts in
  // bits 76 to 53, and is to move down to its place. If it belongs higher still, the product is too
  // small to do more than round.
  function automatic exact_t addend_of(float_t x, float_t y, float_t z);
    exact_t    addend = '0;
    logic      negative = x[31] ^ y[31];
    logic      infinite = is_infinite(x) || is_infinite(y);
    logic      vanishes = is_zero(x) || is_zero(y);
    exponent_t of_product = exponent_of(x) + exponent_of(y) - 11'sd79;
    exponent_t of_addend = exponent_of(z) + 11'sd21;
    exponent_t distance = of_product - of_addend;

    addend.subtracts = negative != z[31];
    addend.is_nan =
        is_nan(x) || is_nan(y) || is_nan(z) ||
        infinite && (vanishes || is_infinite(z) && addend.subtracts);
    addend.is_infinite      = infinite || is_infinite(z);
    addend.negative         = is_infinite(z) ? z[31] : negative;
    addend.places           = vanishes ? '0 : places_of(distance);
    addend.exponent         = vanishes || distance[10] ? of_addend : of_product;
    addend.magnitude[76:53] = significand_of(z);
    return addend;
  endfunction

  function automatic moved_t moved_down(exact_t x);
    logic [99:0] bits = {x.magnitude, 1'b0};
    logic        rest = 1'b0;
    for (int place = 6; place >= 0; place--) begin
      if (x.places[place]) begin
        rest |= (bits & ~(100'('1) << (1 << place))) != 0;
        bits >>= 1 << place;
      end
    end
    return {bits[77:0], rest};
  endfunction

  // Whether a magnitude that has moved down rounds up.
  function automatic logic rounds_up(moved_t x, logic negative, rounding_e rounding);
    case (rounding)
      Down: return negative && (x.half || x.rest);
      HalfToEven: return x.half && (x.rest || x.kept[0]);
      HalfAway: return x.half;
      HalfUp: return x.half && (x.rest || !negative);
      default: return 1'b0;
    endcase
  endfunction

  // These count leading zeros as a tree, since a scan would be the engine's longest path. A word of
  // zeros counts as one fewer than its width.
  function automatic logic [1:0] zeros_of_4(logic [3:0] bits);
    return bits[3:2] != 0 ? {1'b0, !bits[3]} : {1'b1, !bits[1]};
  endfunction

  function automatic logic [3:0] zeros_of_16(logic [3:0][3:0] parts);
    logic [1:0] empty = zeros_of_4({parts[3] != 0, parts[2] != 0, parts[1] != 0, 1'b1});
    logic [3:0][1:0] zeros;
    for (int part = 0; part < 4; part++) zeros[3-part] = zeros_of_4(parts[part]);
    return {empty, zeros[empty]};
  endfunction

  function automatic logic [5:0] zeros_of_64(logic [3:0][15:0] parts);
    logic [1:0] empty = zeros_of_4({parts[3] != 0, parts[2] != 0, parts[1] != 0, 1'b1});
    logic [3:0][3:0] zeros;
    for (int part = 0; part < 4; part++) zeros[3-part] = zeros_of_16(parts[part]);
    return {empty, zeros[empty]};
  endfunction

  // Moves the leading one up to bit 97. With `as_float` the exponent does not fall below 1. The
  // shift is the lesser of two counts, and is found and made from its highest bit down.
  function automatic exact_t normalised(exact_t x, logic as_float);
    exact_t     result = x;
    logic [6:0] zeros = x.magnitude[97:34] != 0 ? {1'b0, zeros_of_64(x.magnitude[97:34])}
                                                : {1'b1, zeros_of_64({x.magnitude[33:0], 30'b0})};
    logic [6:0] room = as_float && x.exponent[10:7] == 0 ? x.exponent[6:0] - 7'd1 : '1;
    logic [6:0] shift;
    logic       follows_zeros = 1'b1, follows_room = 1'b1;
    for (int place = 6; place >= 0; place--) begin
      shift[place] = (zeros[place] || !follows_zeros) && (room[place] || !follows_room);
      follows_zeros &= zeros[place] == shift[place];
      follows_room &= room[place] == shift[place];
      if (shift[place]) result.magnitude <<= 1 << place;
    end
    result.exponent = x.exponent - exponent_t'({4'b0, shift});
    return result;
  endfunction

  // Rounds a normalised number to the nearest float, halves to even.
  function automatic float_t rounded(exact_t x);
    logic        up = x.magnitude[73] && (x.magnitude[74] || x.magnitude[72:0] != 0);
    logic [30:0] bits = {x.magnitude[97] ? x.exponent[7:0] : 8'b0, x.magnitude[96:74]};
    if (x.is_nan) return QuietNan;
    if (x.is_infinite || x.magnitude[97] && x.exponent > 254) return {x.negative, Infinity};
    return {x.negative, bits + 31'(up)};
  endfunction

  // Cuts a normalised number to a double's 53 bits. Adding half of its last place first tips the
  // rounding to an integer as float64 would.
  function automatic exact_t as_float64(exact_t x);
    logic [54:0] tipped = x.magnitude[98:44] + 55'(x.magnitude[97]);
    exact_t      result = x;
    result.magnitude = {tipped[54:1], 45'b0};
    return result;
  endfunction

  // Readies a normalised number to become an integer. At an exponent of 189, bit 98 is worth 2^63.
  function automatic exact_t toward_integer(exact_t x);
    exact_t result = x;
    result.subtracts = x.negative;
    result.places    = places_of(IntegerExponent - x.exponent);
    result.is_infinite |=
        x.magnitude[97] && x.exponent > 189 || x.magnitude[98] && x.exponent > 188;
    return result;
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */

endpackage
