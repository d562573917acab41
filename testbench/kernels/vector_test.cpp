#include <algorithm>
#include <numeric>
#include <set>

#include "testbench/kernels/random_memory.hpp"

namespace slipway::platform {
namespace {

using spec::Reduction;
using spec::VectorCommand;
using spec::VectorOp;

/// Lays the operand out in a random order, with gaps and reversals, and still along `still`.
void place(spec::VectorOperand& operand, const VectorCommand& command, int still,
           RandomMemory& memory) {
  std::vector<int> order(command.rank);
  std::iota(order.rbegin(), order.rend(), 0);
  if (command.rank > 1 && memory.one_in(4)) std::swap(order.front(), order.back());
  int64_t extent = 1;
  int64_t start = 0;
  for (const int axis : order) {
    if ((still >> axis & 1) != 0) continue;
    const int64_t stride = extent + (memory.one_in(5) ? 1 : 0);
    const bool reversed = memory.one_in(8);
    operand.strides[axis] = (reversed ? -stride : stride) * size_of(operand.type);
    if (reversed) start += stride * (command.counts[axis] - 1);
    extent += stride * (command.counts[axis] - 1);
  }
  operand.address = memory.allocate(operand.type, extent) + start * size_of(operand.type);
}

VectorCommand random_vector_command(VectorOp op, RandomMemory& memory) {
  const auto any_type = [&] {
    return static_cast<ElementType>(memory.between(0, element_type_count - 1));
  };
  VectorCommand command{.op = op, .rank = static_cast<uint8_t>(memory.between(0, 4))};
  int64_t points = 1;
  for (int axis = command.rank - 1; axis >= 0; --axis) {
    const int count = memory.one_of({1, 2, 3, 5, 16, 19, 40, 530});
    points *= command.counts[axis] = points * count > 1700 ? 1 : count;
  }
  const ElementType usual = any_type();
  command.output.type = memory.one_in(2) ? usual : any_type();
  const bool is_half = is_float(command.output.type) && size_of(command.output.type) == 2;
  if (!is_half && memory.one_in(2)) {
    command.reduction = static_cast<Reduction>(memory.between(1, 4));
    command.accumulate = memory.one_in(3);
  }
  place(command.output, command, command.reduction == Reduction::none ? 0 : memory.between(0, 15),
        memory);
  for (int i = 0; i < spec::input_count(op); ++i) {
    spec::VectorOperand& input = command.inputs[i];
    input.type = memory.one_in(4) ? any_type() : usual;
    const bool is_immediate = memory.one_in(5);
    place(input, command, is_immediate ? 15 : memory.one_of({0, 0, 1, 2, 7}), memory);
    if (is_immediate) input.immediate = memory.integer(input.type, input.address);
  }
  return command;
}

std::optional<int64_t> integer_result(VectorOp op, const std::array<int64_t, 5>& inputs) {
  const auto [a, b, c, d, e] = inputs;
  const __int128_t wide = a;
  switch (op) {
    case VectorOp::copy:
    case VectorOp::floor:
    case VectorOp::ceil:
    case VectorOp::round: return a;
    case VectorOp::add: return wide + b;
    case VectorOp::subtract: return wide - b;
    case VectorOp::multiply: return wide * b;
    case VectorOp::divide: return b == 0 ? 0 : wide / b;
    case VectorOp::minimum: return std::min(a, b);
    case VectorOp::maximum: return std::max(a, b);
    case VectorOp::equal: return a == b;
    case VectorOp::less: return a < b;
    case VectorOp::less_equal: return a <= b;
    case VectorOp::select: return a != 0 ? b : c;
    case VectorOp::absolute: return a < 0 ? -wide : wide;
    case VectorOp::negate: return -wide;
    case VectorOp::offset_product: return static_cast<uint64_t>(wide - b) * (__uint128_t(c) - d);
    default: return std::nullopt;
  }
}

float float_result(VectorOp op, const std::array<float, 5>& inputs) {
  const auto [a, b, c, d, e] = inputs;
  switch (op) {
    case VectorOp::copy: return a;
    case VectorOp::add: return a + b;
    case VectorOp::subtract: return a - b;
    case VectorOp::fused_product:
    case VectorOp::multiply: return a * b;
    case VectorOp::divide: return a / b;
    case VectorOp::minimum: return std::isunordered(a, b) ? NAN : std::min(a, b);
    case VectorOp::maximum: return std::isunordered(a, b) ? NAN : std::max(a, b);
    case VectorOp::power: return std::pow(a, b);
    case VectorOp::equal: return a == b;
    case VectorOp::less: return a < b;
    case VectorOp::less_equal: return a <= b;
    case VectorOp::select: return a != 0 ? b : c;
    case VectorOp::absolute: return std::abs(a);
    case VectorOp::negate: return -a;
    case VectorOp::floor: return std::floor(a);
    case VectorOp::ceil: return std::ceil(a);
    case VectorOp::round: return std::nearbyint(a);
    case VectorOp::square_root: return std::sqrt(a);
    case VectorOp::exp: return std::exp(a);
    case VectorOp::log: return std::log(a);
    case VectorOp::log_one_plus: return std::log1p(a);
    case VectorOp::tanh: return std::tanh(a);
    case VectorOp::erf: return std::erf(a);
    case VectorOp::sin: return std::sin(a);
    case VectorOp::cos: return std::cos(a);
    case VectorOp::sigmoid: return 1 / (1 + std::exp(-a));
    case VectorOp::offset_product: return (a - b) * (c - d);
    case VectorOp::quantize: return std::fmax(std::nearbyint(a / b) + c, -INFINITY);
    case VectorOp::dequantize: return (a - c) * b;
    case VectorOp::requantize: return std::fmax(std::nearbyint((a + b) * c) + d, -INFINITY);
    case VectorOp::quantized_add:
      return std::fmax(std::nearbyint(std::fma(a, b, std::fma(c, d, e))), -INFINITY);
    default: return NAN;
  }
}

/// The operations on bits and fixed-point numbers, by division where the engine shifts.
int64_t fixed_point_result(VectorOp op, const std::array<int64_t, 5>& inputs,
                           std::optional<float> real, IntegerRange range) {
  const auto [a, b, c, d, e] = inputs;
  const auto wrapped = [](__int128_t value) { return static_cast<int64_t>(value); };
  const auto floored = [](__int128_t value, int bits) {
    const __int128_t divisor = __int128_t{1} << bits;
    return value / divisor - (value % divisor < 0 ? 1 : 0);
  };
  const auto halves_up = [&](__int128_t value, int bits) {
    return floored(2 * value + (__int128_t{1} << bits), bits + 1);
  };
  const auto saturated = [&](int64_t value) {
    return std::clamp(wrapped(__int128_t{value} + inputs[4]), range.lowest, range.highest);
  };
  const bool in_reach = b >= 0 && b < 64;
  const int64_t sum = wrapped(__int128_t{a} + b);
  switch (op) {
    case VectorOp::unpack_int4: return static_cast<int8_t>(b != 0 ? a & 0xF0 : (a & 15) * 16) / 16;
    case VectorOp::shift_left: return in_reach ? wrapped(a * (__int128_t{1} << b)) : 0;
    case VectorOp::shift_right: return wrapped(floored(a, in_reach ? b : 64));
    case VectorOp::bitwise_and: return a & b;
    case VectorOp::bitwise_or: return a | b;
    case VectorOp::bitwise_xor: return a ^ b;
    case VectorOp::rescale: {
      const __int128_t high = halves_up(wrapped(__int128_t{sum} * c), d & 63);
      const __int128_t sign = high < 0 ? -1 : 1;
      return saturated(wrapped(sign * halves_up(sign * high, d >> 8 & 63)));
    }
    default: {
      const double scaled = std::round((real ? *real + static_cast<double>(b) : sum) *
                                       std::ldexp(c, -std::clamp<int64_t>(d, -5000, 5000)));
      return saturated(std::isnan(scaled) ? 0 : std::clamp(scaled, -0x1p62, 0x1p62));
    }
  }
}

/// Writes op(inputs), where each operand is one element at its address.
void apply_once(VectorOp op, const std::vector<spec::VectorOperand>& inputs,
                const spec::VectorOperand& output, RandomMemory& memory) {
  std::array<int64_t, 5> integers{};
  std::array<float, 5> reals{};
  unsigned floats = 0;
  for (size_t i = 0; i < inputs.size(); ++i) {
    integers[i] = memory.integer(inputs[i].type, inputs[i].address);
    reals[i] = memory.real(inputs[i].type, inputs[i].address);
    floats |= is_float(inputs[i].type) ? 1U << i : 0;
  }
  if (op == VectorOp::requantize && (floats & 0b11) == 0) {
    const int64_t sum = *integer_result(VectorOp::add, integers);
    const bool wide = inputs[0].type == ElementType::int64 || inputs[0].type == ElementType::uint32;
    reals[0] = wide ? sum : static_cast<int32_t>(sum);
    reals[1] = 0;
  } else if (op == VectorOp::dequantize && (floats & 0b101) == 0) {
    reals[0] = *integer_result(VectorOp::subtract, {integers[0], integers[2]});
    reals[2] = 0;
  }
  std::optional<int64_t> whole = floats == 0 ? integer_result(op, integers) : std::nullopt;
  if (op >= VectorOp::unpack_int4) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      if ((floats >> i & 1) == 0) continue;
      integers[i] =
          std::isnan(reals[i]) ? 0 : std::clamp<long double>(reals[i], INT64_MIN, INT64_MAX);
    }
    whole =
        fixed_point_result(op, integers, (floats & 1) != 0 ? std::optional(reals[0]) : std::nullopt,
                           range_of(is_float(output.type) ? ElementType::int64 : output.type));
  }
  if (whole && !is_float(output.type)) {
    memory.set_integer(output.type, output.address, *whole);
  } else {
    memory.set_float(output.type, output.address, whole ? *whole : float_result(op, reals));
  }
}

spec::VectorOperand at_point(spec::VectorOperand operand, const VectorCommand& command,
                             int64_t point) {
  for (int axis = command.rank - 1; axis >= 0; --axis) {
    operand.address += point % command.counts[axis] * operand.strides[axis];
    point /= command.counts[axis];
  }
  return operand;
}

void check_vector_command(const VectorCommand& command, RandomMemory& memory) {
  constexpr std::array combiners = {VectorOp::copy, VectorOp::add, VectorOp::multiply,
                                    VectorOp::minimum, VectorOp::maximum};
  const Bytes before = memory.bytes;
  const spec::VectorOperand spare{.type = command.output.type,
                                  .address = memory.allocate(command.output.type, 1)};
  const int64_t points = std::accumulate(
      command.counts.begin(), command.counts.begin() + command.rank, 1, std::multiplies());
  std::set<int64_t> results;
  std::vector<spec::VectorOperand> inputs(spec::input_count(command.op));
  for (int64_t point = 0; point < points; ++point) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      inputs[i] = at_point(command.inputs[i], command, point);
    }
    const spec::VectorOperand output = at_point(command.output, command, point);
    const bool starts = results.insert(output.address).second && !command.accumulate;
    if (command.op == VectorOp::fused_product && command.reduction == Reduction::sum &&
        is_float(output.type)) {
      const auto real = [&](const auto& operand) {
        return memory.real(operand.type, operand.address);
      };
      memory.set_float(output.type, output.address,
                       std::fma(real(inputs[0]), real(inputs[1]), starts ? 0 : real(output)));
      continue;
    }
    apply_once(command.op, inputs, starts ? output : spare, memory);
    if (!starts) {
      apply_once(combiners[static_cast<int>(command.reduction)], {output, spare}, output, memory);
    }
  }
  memory.bytes.resize(before.size());
  memory.expect_from(command, before, command.output.type, {results.begin(), results.end()});
}

TEST(VectorKernel, ALookupTakesTheEntryThatAByteNumbers) {
  std::vector<uint8_t> memory(1024);
  for (int entry = 0; entry < 256; ++entry)
    memory[2 * entry] = 255 - entry, memory[2 * entry + 1] = 7;
  std::ranges::copy(std::vector<uint8_t>{0, 1, 0x80, 0xff}, memory.begin() + 600);
  spec::VectorCommand command{.op = VectorOp::lookup, .rank = 2, .counts = {2, 2}};
  command.inputs[0] = {.type = ElementType::int8, .address = 600, .strides = {1, 2}};
  command.inputs[1] = {.type = ElementType::int16};
  command.output = {.type = ElementType::int16, .address = 700, .strides = {4, 2}};
  execute(command, memory);
  EXPECT_EQ(std::vector(memory.begin() + 700, memory.begin() + 708),
            (std::vector<uint8_t>{255, 7, 127, 7, 254, 7, 0, 7}));
}

TEST(VectorKernel, EveryOperationMatchesItsDefinitionOnEveryTarget) {
  for (int seed = 0; seed < 100 * spec::vector_op_count && !HasFailure(); ++seed) {
    const auto op = static_cast<VectorOp>(seed % spec::vector_op_count);
    if (op == VectorOp::lookup) continue;
    SCOPED_TRACE(testing::Message() << spec::name_of(op) << ", seed " << seed);
    RandomMemory memory(seed);
    check_vector_command(random_vector_command(op, memory), memory);
  }
}

TEST(VectorKernel, AwkwardFloatsConvertToEveryType) {
  const std::vector<float> values = {
      NAN,   INFINITY, -INFINITY, 0x1p31F, -0x1p31F, 0x1p32F,    0x1p63F,     -0x1p64F,   65520,
      65519, 127.9F,   -128.9F,   -0.5F,   0x1p-25F, 0x1.8p-24F, 1.00390625F, 1.01171875F};
  for (int type = 0; type < element_type_count; ++type) {
    RandomMemory memory(type);
    VectorCommand command{.rank = 1, .counts = {static_cast<uint32_t>(values.size())}};
    command.output.type = static_cast<ElementType>(type);
    command.output.strides[0] = size_of(command.output.type);
    command.output.address = memory.allocate(command.output.type, command.counts[0]);
    command.inputs[0].strides[0] = sizeof(float);
    command.inputs[0].address = memory.allocate(ElementType::float32, command.counts[0]);
    std::memcpy(&memory.bytes[command.inputs[0].address], values.data(), 4 * values.size());
    check_vector_command(command, memory);
  }
}

}  // namespace
}  // namespace slipway::platform
