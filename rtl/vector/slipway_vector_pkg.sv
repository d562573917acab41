// The vector engine's microcode. Every command runs a part of one list of micro-steps at each of
// its points. platform/spec/commands/narrow_engines.cpp counts the same steps for the model.
package slipway_vector_pkg;
  import slipway_pkg::*;
  import slipway_float_pkg::*;

  // The numbers of the binary command.
  localparam logic [7:0]
      OpCopy = 0, OpAdd = 1, OpSubtract = 2, OpMultiply = 3, OpDivide = 4, OpMinimum = 5,
      OpMaximum = 6, OpEqual = 8, OpLess = 9, OpLessEqual = 10, OpSelect = 11, OpAbsolute = 12,
      OpNegate = 13, OpOffsetProduct = 25, OpQuantize = 26, OpDequantize = 27, OpRequantize = 28,
      OpQuantizedAdd = 29, OpShiftLeft = 33, OpShiftRight = 34, OpAnd = 35, OpOr = 36, OpXor = 37,
      OpRescale = 38, OpRescaleFloat64 = 39;

  // A lane's registers, and constants. Total is the running result of a reduction.
  typedef enum logic [3:0] {A, B, C, D, E, Total, Zero, One, MinusZero, Exact} register_e;

  typedef enum logic [4:0] {
    Add, Subtract, Minimum, Maximum, Equal, Less, LessEqual, Select, Absolute, And, Or, Xor,
    PowerOfTwo, Saturate, Narrow, ToInteger, DivideBegin, Divide, DivideEnd,
    // These take two cycles. `sequel_of` gives the second.
    Multiply, ShiftRight, HalveUp, HalveAway, Fuse, Scale, Round, Normalise,
    Join, Pack, ToFloat64
  } action_e;

  typedef struct packed {
    action_e   action;
    // Add wraps to 32 bits, Fuse subtracts, Saturate's sum does not wrap, a division is of floats.
    logic      variant;
    rounding_e rounding;  // Of ToInteger.
    register_e x, y, z, to;
  } step_t;

  // What of a command decides its steps.
  typedef struct packed {
    logic [7:0]     op;
    reduction_e     reduction;
    element_e       result;
    element_e [4:0] inputs;
  } form_t;

  // The list: two steps for each input to make it a float, the operation's own, then these.
  localparam int unsigned FirstOwnStep = 10, IntegerStep = 14, SaturateStep = 15, NarrowStep = 16,
                          CombineStep = 17, RoundTotalStep = 18, Steps = 19;
  localparam int unsigned DivideCycles = 37;  // At two bits each.

  /* verilator lint_off UNUSEDSIGNAL */
  function automatic form_t form_of(vector_cmd_t cmd);
    return {cmd.op, cmd.reduction, cmd.result.element, cmd.inputs[4].element,
            cmd.inputs[3].element, cmd.inputs[2].element, cmd.inputs[1].element,
            cmd.inputs[0].element};
  endfunction

  // A bit for each input. None for an operation that the engine lacks.
  function automatic logic [4:0] inputs_of(logic [7:0] op);
    case (op)
      OpCopy, OpAbsolute, OpNegate: return 5'b00001;
      OpAdd, OpSubtract, OpMultiply, OpDivide, OpMinimum, OpMaximum, OpEqual, OpLess, OpLessEqual,
      OpShiftLeft, OpShiftRight, OpAnd, OpOr, OpXor: return 5'b00011;
      OpSelect, OpQuantize, OpDequantize: return 5'b00111;
      OpOffsetProduct, OpRequantize: return 5'b01111;
      OpQuantizedAdd, OpRescale, OpRescaleFloat64: return 5'b11111;
      default: return '0;
    endcase
  endfunction

  function automatic logic [4:0] float_inputs(form_t form);
    logic [4:0] floats;
    for (int index = 0; index < 5; index++) floats[index] = form.inputs[index] > Boolean;
    return floats & inputs_of(form.op);
  endfunction

  function automatic logic quantizes(form_t form);
    return form.op == OpQuantize || form.op == OpRequantize || form.op == OpQuantizedAdd;
  endfunction

  function automatic logic in_floats(form_t form);
    if (form.op != OpCopy)
        return float_inputs(form) != 0 || quantizes(form) || form.op == OpDequantize;
    // A plain copy of floats moves their bits.
    if (form.inputs[0] != Float32) return form.result == Float32;
    return form.result != Float32 || form.reduction != ReduceNone;
  endfunction

  function automatic logic is_supported(form_t form);
    logic [4:0] used = inputs_of(form.op);
    logic [4:0] floats = float_inputs(form);
    logic       is_real = form.result == Float32;
    if (used == 0 || form.result > Boolean && !is_real || form.reduction > ReduceMaximum) return 0;
    for (int index = 0; index < 5; index++) begin
      if (floats[index] && form.inputs[index] != Float32) return 0;
    end
    if (is_real && form.reduction > ReduceSum) return 0;
    if (form.result == Boolean && (form.reduction != ReduceNone || in_floats(form))) return 0;
    case (form.op)
      OpCopy: return 1;
      OpAdd, OpSubtract, OpMultiply, OpDivide: return floats != 0 || !is_real;
      OpQuantize: return form.result <= Uint16 && form.inputs[2] <= Uint16;
      OpRequantize: return form.result <= Uint16 && form.inputs[3] <= Uint16 && floats[1:0] == 0;
      OpDequantize: return !floats[0] && !floats[2];
      OpQuantizedAdd: return !is_real;
      OpRescale: return floats == 0 && form.result <= Int64;
      OpRescaleFloat64:
      return floats == 0 && form.result <= Uint32 && form.inputs[0] <= Uint32 &&
             form.inputs[1] <= Uint32 && form.inputs[4] <= Uint32;
      default: return floats == 0 && !is_real;
    endcase
  endfunction

  // A bit for each step of the list that the command takes.
  function automatic logic [Steps-1:0] steps_of(form_t form);
    logic [Steps-1:0] steps = '0;
    logic             floats = in_floats(form);
    logic [4:0]       converted = floats ? inputs_of(form.op) & ~float_inputs(form) : '0;
    logic [3:0]       own = floats ? 4'b0011 : 4'b0001;
    case (form.op)
      OpCopy: own = floats && form.inputs[0] == Float32 && form.result != Float32 ? own : '0;
      OpDivide, OpQuantize: own = floats ? 4'b1111 : 4'b0111;
      OpShiftLeft: own = 4'b0011;
      OpOffsetProduct: own = 4'b0111;
      OpQuantizedAdd, OpRescale, OpRescaleFloat64: own = 4'b1111;
      default: ;
    endcase
    if (form.op == OpQuantize || form.op == OpDequantize) converted[2] = 0;
    if (form.op == OpRequantize) converted &= 5'b00101;
    for (int index = 0; index < 5; index++) steps[2*index+:2] = {2{converted[index]}};
    steps[FirstOwnStep+:4] = own;
    steps[IntegerStep]     = floats && form.result != Float32;
    steps[SaturateStep]    = steps[IntegerStep] || form.op >= OpRescale;
    steps[CombineStep]     = form.reduction != ReduceNone;
    steps[RoundTotalStep]  = steps[CombineStep] && form.result == Float32;
    steps[NarrowStep]      =
        form.result == Boolean || form.reduction >= ReduceMinimum || steps == 0;
    return steps;
  endfunction

  function automatic step_t step(action_e action, register_e x = A, register_e y = B,
                                 register_e z = C, register_e to = A, logic variant = 0);
    return {action, variant, TowardZero, x, y, z, to};
  endfunction

  function automatic step_t to_integer(rounding_e rounding);
    return {ToInteger, 1'b0, rounding, A, B, C, A};
  endfunction

  function automatic logic has_sequel(action_e action);
    return action >= Multiply && action <= Normalise;
  endfunction

  // It takes what the first cycle left in the exact number, and writes the same register.
  function automatic step_t sequel_of(step_t first);
    step_t second = first;
    case (first.action)
      Fuse, Scale: second.action = Join;
      Round: second.action = Pack;
      Normalise: second.action = ToFloat64;
      ShiftRight: {second.action, second.rounding} = {ToInteger, Down};
      HalveUp: {second.action, second.rounding} = {ToInteger, HalfUp};
      HalveAway: {second.action, second.rounding} = {ToInteger, HalfAway};
      default: second.action = ToInteger;
    endcase
    return second;
  endfunction

  function automatic step_t float_step(logic [7:0] op, logic [1:0] index);
    if (op == OpDivide || op == OpQuantize) begin
      case (index)
        0: return step(DivideBegin, A, Zero, B, Exact, 1);
        1: return step(Divide, A, B, C, Exact);
        2: return step(DivideEnd, A, B, C, Exact);
        default: return step(Round);
      endcase
    end
    if (index[0]) return step(Round, A, B, C, op == OpQuantizedAdd && index == 1 ? E : A);
    case (op)
      OpCopy: return step(Fuse, A, One, MinusZero, Exact);
      OpAdd, OpSubtract: return step(Fuse, A, One, B, Exact, op == OpSubtract);
      OpRequantize: return step(Fuse, A, C, MinusZero, Exact);
      OpQuantizedAdd: return index == 0 ? step(Fuse, C, D, E, Exact) : step(Fuse, A, B, E, Exact);
      default: return step(Fuse, A, B, MinusZero, Exact);
    endcase
  endfunction

  function automatic step_t integer_step(logic [7:0] op, logic [1:0] index);
    case (op)
      OpSubtract: return step(Subtract);
      OpMultiply: return step(Multiply);
      OpMinimum: return step(Minimum);
      OpMaximum: return step(Maximum);
      OpEqual: return step(Equal);
      OpLess: return step(Less);
      OpLessEqual: return step(LessEqual);
      OpSelect: return step(Select, B, C, A);
      OpAbsolute: return step(Absolute, Zero, A);
      OpNegate: return step(Subtract, Zero, A);
      OpShiftLeft: return index == 0 ? step(PowerOfTwo, A, B, B, B) : step(Multiply);
      OpShiftRight: return step(ShiftRight, A, Zero, B);
      OpAnd: return step(And);
      OpOr: return step(Or);
      OpXor: return step(Xor);
      OpDivide:
      return index == 2 ? to_integer(TowardZero)
                        : step(index[0] ? Divide : DivideBegin, A, Zero, B, Exact);
      OpOffsetProduct:
      return index == 0 ? step(Subtract) : index == 1 ? step(Subtract, C, D, C, C) :
          step(Multiply, A, C);
      OpRescale:
      return index == 0 ? step(Add) :
             index == 1 ? step(Multiply, A, C) : step(index == 2 ? HalveUp : HalveAway, A, Zero, D);
      OpRescaleFloat64:
      return index == 0 ? step(Add) :
             index == 3 ? to_integer(HalfAway) :
                          step(index == 1 ? Scale : Normalise, A, C, D, Exact);
      default: return step(Add);
    endcase
  endfunction

  function automatic step_t step_at(form_t form, logic floats, logic [4:0] index);
    register_e converted = register_e'(index[4:1]);
    register_e zero_point;
    case (form.op)
      OpQuantize: zero_point = C;
      OpRequantize: zero_point = D;
      OpRescale, OpRescaleFloat64: zero_point = E;
      default: zero_point = Zero;
    endcase
    if (index == 0 && form.op == OpDequantize) return step(Subtract, A, C, C, Exact);
    if (index == 0 && form.op == OpRequantize) begin
      return step(Add, A, B, C, Exact, form.inputs[0] != Int64 && form.inputs[0] != Uint32);
    end
    if (index < 5'(FirstOwnStep)) begin
      return index[0] ? step(Round, A, B, C, converted) : step(Add, converted, Zero, C, Exact);
    end
    case (32'(index))
      IntegerStep: return to_integer(quantizes(form) ? HalfToEven : TowardZero);
      SaturateStep: return step(Saturate, A, zero_point, C, A, form.op != OpRescale);
      NarrowStep: return step(Narrow, A, Zero);
      RoundTotalStep: return step(Round, A, B, C, Total);
      CombineStep: begin
        if (form.result == Float32) return step(Fuse, A, One, Total, Exact);
        case (form.reduction)
          ReduceSum: return step(Add, A, Total, C, Total);
          ReduceProduct: return step(Multiply, A, Total, C, Total);
          default: return step(form.reduction == ReduceMinimum ? Minimum :
              Maximum, A, Total, C, Total);
        endcase
      end
      default:
      return floats ? float_step(form.op, 2'(index - 5'(FirstOwnStep)))
                    : integer_step(form.op, 2'(index - 5'(FirstOwnStep)));
    endcase
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */

  // The base 2 logarithm of an element's size in bytes.
  function automatic logic [1:0] size_log2(element_e element);
    case (element)
      Int8, Uint8, Boolean: return 0;
      Int16, Uint16, Float16, Bfloat16: return 1;
      Int64: return 3;
      default: return 2;
    endcase
  endfunction

  function automatic logic is_signed(element_e element);
    return element inside {Int8, Int16, Int32, Int64};
  endfunction

  // A 1 for each of an element's bits.
  function automatic logic [63:0] mask_of(element_e element);
    logic [1:0] size = size_log2(element);
    return {{32{size == 3}}, {16{size[1]}}, {8{size != 0}}, 8'hFF};
  endfunction

  // The value of the element in the low bits. A float keeps its bits.
  function automatic logic [63:0] extended(logic [63:0] bits, element_e element);
    logic negative =
        element == Int8 && bits[7] || element == Int16 && bits[15] || element == Int32 && bits[31];
    return bits & mask_of(element) | {64{negative}} & ~mask_of(element);
  endfunction

  // What the fetch unit says of a strip of points.
  typedef struct packed {
    logic        begins_total;
    logic        ends_total;  // Its results are written. Without a reduction, all are.
    logic        ends_command;
    logic [15:0] points;
    word_t       address;     // Of the results.
  } strip_t;

  localparam int unsigned ResultOperand = 5;  // Operands 0 to 4 are the inputs.

endpackage
