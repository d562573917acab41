#include "platform/spec/commands/narrow_engines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <vector>

#include "support/arithmetic.hpp"
#include "support/text.hpp"

namespace slipway::spec {
namespace {

// The microcode's rules are those of rtl/vector/slipway_vector_pkg.sv.

std::span<const VectorOperand> inputs_of(const VectorCommand& command) {
  return std::span(command.inputs).first(input_count(command));
}

bool has_float_input(const VectorCommand& command) {
  return std::ranges::any_of(inputs_of(command), is_float, &VectorOperand::type);
}

bool runs_in_floats(const VectorCommand& command) {
  const bool gives_float = is_float(command.output.type);
  if (command.op != VectorOp::copy) {
    return has_float_input(command) ||
           (command.op >= VectorOp::quantize && command.op <= VectorOp::quantized_add);
  }
  if (!has_float_input(command)) return gives_float;
  return !gives_float || command.reduction != Reduction::none;
}

bool has_microcode(const VectorCommand& command) {
  using enum ElementType;
  using enum VectorOp;
  const auto is_half = [](ElementType type) { return is_float(type) && type != float32; };
  const auto input = [&](int index) { return command.inputs[index].type; };
  const ElementType result = command.output.type;
  const bool floats = has_float_input(command);
  if (is_half(result) || std::ranges::any_of(inputs_of(command), is_half, &VectorOperand::type) ||
      (result == float32 && command.reduction > Reduction::sum) ||
      (result == boolean && (command.reduction != Reduction::none || runs_in_floats(command)))) {
    return false;
  }
  switch (command.op) {
    case copy: return true;
    case add:
    case subtract:
    case multiply:
    case divide: return floats || result != float32;
    case quantize: return result <= uint16 && input(2) <= uint16;
    case requantize:
      return result <= uint16 && input(3) <= uint16 && !is_float(input(0)) && !is_float(input(1));
    case dequantize: return !is_float(input(0)) && !is_float(input(2));
    case quantized_add: return result != float32;
    case rescale: return !floats && result <= int64;
    case rescale_float64:
      return !floats && std::max({result, input(0), input(1), input(4)}) <= uint32;
    default: break;
  }
  const bool exists = (command.op >= minimum && command.op <= negate && command.op != power) ||
                      command.op == offset_product ||
                      (command.op >= shift_left && command.op <= bitwise_xor);
  return exists && !floats && result != float32;
}

/// An integer takes three cycles to become a float. Zero points stay integers.
int conversion_cycles(const VectorCommand& command) {
  int cycles = 0;
  for (int index = 0; index < input_count(command); ++index) {
    const bool stays = command.op == VectorOp::requantize
                           ? index % 2 == 1
                           : index == 2 && (command.op == VectorOp::quantize ||
                                            command.op == VectorOp::dequantize);
    if (!stays && !is_float(command.inputs[index].type)) cycles += 3;
  }
  return cycles;
}

/// Those of the operation itself. A product, a shift and a rounding each take two.
int own_cycles(const VectorCommand& command, bool floats) {
  using enum VectorOp;
  constexpr int division = 1 + 37 + 1;
  constexpr int float_operation = 4;
  switch (command.op) {
    case copy: return floats && !is_float(command.output.type) ? float_operation : 0;
    case divide:
    case quantize: return division + (floats ? 2 : 0);
    case quantized_add: return 2 * float_operation;
    case multiply: return floats ? float_operation : 2;
    case shift_right: return 2;
    case shift_left: return 3;
    case offset_product: return 4;
    case rescale_float64: return 7;
    case rescale: return 8;
    default: return floats ? float_operation : 1;
  }
}

int strip_cycles(const VectorCommand& command) {
  const bool floats = runs_in_floats(command);
  const bool gives_float = is_float(command.output.type);
  int cycles = own_cycles(command, floats);
  if (floats) cycles += conversion_cycles(command) + (gives_float ? 0 : 2);
  if (command.reduction != Reduction::none) {
    cycles += gives_float ? 4 : command.reduction == Reduction::product ? 2 : 1;
  }
  if (command.output.type == ElementType::boolean || command.reduction >= Reduction::minimum) {
    ++cycles;
  }
  return std::max(cycles, 1);
}

/// The points that the lanes take at once: one, unless every operand is dense or constant along the
/// innermost dimension.
int64_t strip_points(const Target& target, const VectorCommand& command) {
  if (command.rank == 0) return 1;
  const auto stride = [&](const VectorOperand& it) { return it.strides[command.rank - 1]; };
  const auto suits = [&](const VectorOperand& it) {
    return it.immediate || stride(it) == 0 || stride(it) == size_of(it.type);
  };
  const bool across = stride(command.output) == size_of(command.output.type) &&
                      std::ranges::all_of(inputs_of(command), suits);
  return across ? target.vector.lanes : 1;
}

bool has_bit(uint64_t mask, auto number) { return (mask >> static_cast<int>(number) & 1) != 0; }

}  // namespace

std::optional<std::string> missing_from(const Target& target, const VectorCommand& command) {
  if (command.call) return std::nullopt;
  const auto has_type = [&](const VectorOperand& it) {
    return has_bit(target.vector.types, it.type);
  };
  if (has_bit(target.vector.steps, command.op) && has_type(command.output) &&
      std::ranges::all_of(inputs_of(command), has_type) &&
      (!target.vector.microcoded || has_microcode(command))) {
    return std::nullopt;
  }
  std::vector<std::string> types;
  for (const VectorOperand& input : inputs_of(command)) types.emplace_back(name_of(input.type));
  const bool reduces = command.reduction != Reduction::none;
  return fmt::format("{}{}{} from {} to {}", reduces ? name_of(command.reduction) : "",
                     reduces ? " of " : "", name_of(command.op), join(types, ", "),
                     name_of(command.output.type));
}

std::optional<std::string> missing_from(const Target& target, const MatrixCommand& command) {
  const ElementType type = operand_type(command);
  if (peak_macs_per_cycle(target, type) == 0) return fmt::format("{} product", name_of(type));
  if (target.matrix.port_bytes > 0 && command.c_type == ElementType::int64 && size_of(type) == 1) {
    return "int64 sums of 8-bit products";
  }
  return std::nullopt;
}

EngineCost microcoded_cost(const Target& target, const VectorCommand& command) {
  const int64_t width = strip_points(target, command);
  EngineCost cost{.operations = 1};
  int64_t strips = 1;
  int64_t totals = 1;
  for (int axis = 0; axis < command.rank; ++axis) {
    const int64_t steps = ceil_div(command.counts[axis], axis == command.rank - 1 ? width : 1);
    cost.operations *= command.counts[axis];
    strips *= steps;
    if (command.reduction == Reduction::none || command.output.strides[axis] != 0) totals *= steps;
  }

  // Each access takes the port for a cycle, and whole words of the banks.
  const auto word =
      std::max<int64_t>(static_cast<int64_t>(target.local.bandwidth) / target.local.banks, 1);
  int64_t accesses = 0;
  const auto access = [&](const VectorOperand& operand, int64_t times) {
    const bool is_dense = command.rank > 0 && operand.strides[command.rank - 1] != 0;
    const int64_t bytes = size_of(operand.type) * (is_dense ? cost.operations / strips : 1);
    accesses += times;
    cost.bank_bytes += times * round_up(bytes, word);
    return times * bytes;
  };
  cost.write_bytes = access(command.output, totals);
  if (command.accumulate) cost.read_bytes = access(command.output, totals);
  for (const VectorOperand& input : inputs_of(command)) {
    const bool moves = input.strides != decltype(input.strides){};
    if (!input.immediate) cost.read_bytes += access(input, moves ? strips : 1);
  }
  const auto banks =
      static_cast<int64_t>(static_cast<double>(cost.bank_bytes) / target.local.bandwidth);
  cost.cycles =
      target.vector.command_overhead +
      std::max({strips * strip_cycles(command) * target.vector.pass_cycles, accesses, banks});
  return cost;
}

int64_t port_cycles(const Target& target, const MatrixCommand& command) {
  const int64_t port = target.matrix.port_bytes;
  // Each row of the array reads ahead along a run of terms, a word at a time.
  const int64_t a_size = size_of(command.a_type);
  int64_t run = 1;
  for (int axis = 2; axis >= 0; --axis) {
    const MatrixCommand::Dimension& terms = command.terms[axis];
    if (terms.count > 1 && terms.stride != run * a_size) break;
    run *= terms.count;
  }
  const int64_t a_words = command.m() * (command.k() / run) * ceil_div(run * a_size, port);
  const auto for_columns = [&](int64_t columns) {
    return a_words +
           ceil_div(command.m(), target.matrix.rows) * command.k() *
               ceil_div(columns * size_of(command.b_type), port) +
           command.m() * ceil_div(columns * size_of(command.c_type), port) *
               (command.accumulate ? 2 : 1);
  };
  const int64_t edge = command.columns % target.matrix.columns;
  return command.columns / target.matrix.columns * for_columns(target.matrix.columns) +
         (edge > 0 ? for_columns(edge) : 0);
}

}  // namespace slipway::spec
