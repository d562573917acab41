// What the parts of the matrix engine share.
package slipway_matrix_pkg;
  import slipway_pkg::*;

  typedef enum logic [2:0] {
    Idle,
    ZeroA,  // Read the zero point of a.
    ZeroB,  // Read the zero points of b, for this block's columns.
    Load,   // One row of accumulators takes its starting values.
    Step,   // All accumulators take one term.
    Drain   // One row of accumulators is written.
  } phase_e;

  // An operand less its zero point takes 9 bits, and so does each half of a 16-bit one.
  typedef logic signed [8:0] factor_t;

  function automatic logic is_wide(element_e element);
    return element == Int16 || element == Uint16;
  endfunction

  // The bytes that `count` elements take.
  function automatic word_t bytes_of(word_t count, element_e element);
    unique case (element)
      Int16, Uint16: return count << 1;
      Int32:         return count << 2;
      Int64:         return count << 3;
      default:       return count;
    endcase
  endfunction

  // The value of the element in the low bits.
  function automatic logic [16:0] value_of(logic [15:0] bits, element_e element);
    unique case (element)
      Int8:    return {{9{bits[7]}}, bits[7:0]};
      Uint8:   return {9'b0, bits[7:0]};
      Int16:   return {bits[15], bits};
      default: return {1'b0, bits};
    endcase
  endfunction

endpackage
