// The vector engine in lockstep with the model, whose arithmetic is the host processor's.

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cstring>
#include <random>

#include "platform/bench/bench.hpp"
#include "platform/cosim/rtl_options.hpp"
#include "platform/spec/commands/command_text.hpp"
#include "platform/spec/commands/narrow_engines.hpp"
#include "platform/spec/target/target_file.hpp"
#include "testbench/fixtures/systemc_main.hpp"

namespace slipway::platform {
namespace {

using spec::VectorOp;

constexpr uint32_t operand_room = 4096;
constexpr int64_t bank_word_bytes = 32;

BenchOptions with_vector_rtl(int lanes) {
  BenchOptions options{"npu-1k", {"vector.lanes=" + std::to_string(lanes), "local.latency=2"}};
  options.datapath.rtl = load_rtl(spec::load_target(options.target, options.settings),
                                  {.blocks = {"vector"}, .lockstep = true});
  return options;
}

/// Often at a limit of the type, or small enough that results tie and do not saturate.
uint64_t awkward_element(std::mt19937_64& random, ElementType type) {
  if (type == ElementType::boolean) return random() % 2;
  if (!is_float(type)) {
    const auto value = static_cast<int64_t>(random());
    const IntegerRange range = range_of(type);
    const std::array<int64_t, 8> kinds = {
        value,        value >> random() % 64, value >> 58,
        value & 31,   range.lowest / 2,       range.highest / 2 + 1,
        range.lowest, range.highest};
    return kinds[random() % kinds.size()];
  }
  constexpr std::array<uint32_t, 8> special = {0,          1,          0x007FFFFF, 0x00800000,
                                               0x7F7FFFFF, 0x7F800000, 0x7FC00000, 0x3F000000};
  const uint32_t sign = random() % 2 << 31;
  const uint32_t fraction = (random() >> 41) >> random() % 24 << random() % 24 & 0x7FFFFF;
  switch (random() % 6) {
    case 0: return sign | special[random() % special.size()];
    case 1: return random() >> 32;
    case 2: return sign | random() % 40 << 23 | fraction;
    default: return sign | (112 + random() % 24) << 23 | fraction;
  }
}

/// Of any operation and types, though most are of kinds that an engine may have.
spec::VectorCommand any_vector_command(std::mt19937_64& random, VectorOp op) {
  const auto any_type = [&] {
    const uint64_t number = random() % (element_type_count + 8);
    if (number < element_type_count) return static_cast<ElementType>(number);
    return number % 2 == 0 ? ElementType::float32 : ElementType::int8;
  };
  spec::VectorCommand command{.op = op, .rank = 3, .counts = {2, 3, 70}};
  if (random() % 3 == 0) command.reduction = static_cast<spec::Reduction>(1 + random() % 4);
  const bool reduces = command.reduction != spec::Reduction::none;
  command.accumulate = reduces && random() % 2 == 0;
  for (int index = -1; index < spec::input_count(op); ++index) {
    spec::VectorOperand& operand = index < 0 ? command.output : command.inputs[index];
    operand = {.type = any_type(), .address = operand_room * (index + 1)};
    if (index > 0 && random() % 8 == 0) {
      operand.immediate =
          awkward_element(random, operand.type) & ~0ULL >> (64 - 8 * size_of(operand.type));
      continue;
    }
    int32_t span = size_of(operand.type);
    for (int axis = 2; axis >= 0; --axis) {
      if ((index > 0 || (index < 0 && reduces)) && random() % 4 == 0) continue;
      operand.strides[axis] = span;
      span *= static_cast<int32_t>(command.counts[axis]);
    }
  }
  return command;
}

/// Gives whether the RTL took the command.
bool run_in_lockstep(Bench& bench, std::mt19937_64& random, const spec::VectorCommand& command) {
  bench.next_job();
  for (int index = -1; index < spec::input_count(command); ++index) {
    const spec::VectorOperand& operand = index < 0 ? command.output : command.inputs[index];
    const int size = size_of(operand.type);
    Bytes bytes(size_t{2} * 3 * 70 * size);
    for (size_t at = 0; at < bytes.size(); at += size) {
      const uint64_t bits = awkward_element(random, operand.type);
      std::memcpy(&bytes[at], &bits, size);
    }
    bench.write(local(operand.address), bytes);
  }
  const spec::Command whole{.operation = command};
  bench.add(bench.queue(spec::QueueKind::vector), whole);
  EXPECT_EQ(bench.run(), "done") << spec::to_string(whole);
  return bench.counters().back_ends.at(0).rtl_commands > 0;
}

class VectorRtl : public testing::TestWithParam<int> {};

TEST_P(VectorRtl, TakesWhatTheCompilerIsToldAndIsBitExactInTheModelsTime) {
  const spec::Target microcoded = spec::load_target(
      "npu-1k", {"vector.microcoded=true", "vector.lanes=" + std::to_string(GetParam())});
  Bench bench(with_vector_rtl(GetParam()));
  std::mt19937_64 random(GetParam() + 100 * GTEST_FLAG_GET(random_seed));
  const int each = GetParam() == 1 ? 50 : 10;
  int taken = 0;
  for (int number = 0; number < spec::vector_op_count; ++number) {
    const auto op = static_cast<VectorOp>(number);
    if (op == VectorOp::lookup) continue;  // Its operands cannot be random, and the RTL lacks it.
    for (int tries = 0, runs = 0, refusals = 0; tries < 200 * each && runs < each; ++tries) {
      const spec::VectorCommand command = any_vector_command(random, op);
      const bool has_it = !spec::missing_from(microcoded, command);
      if (!has_it && ++refusals > 8) continue;
      const std::string text = spec::to_string(spec::Command{.operation = command});
      ASSERT_EQ(run_in_lockstep(bench, random, command), has_it) << text;
      if (!has_it) continue;
      ++runs;
      ++taken;
      // This memory can read and write in one cycle, so only the steps set the same time here.
      const spec::EngineCost cost = spec::cost_of(microcoded, command);
      const int64_t accesses = cost.bank_bytes / bank_word_bytes;
      if (GetParam() == 1 && cost.cycles > accesses + microcoded.vector.command_overhead) {
        EXPECT_NEAR(bench.duration(0), cost.cycles, 8) << text;
      }
    }
  }
  EXPECT_EQ(taken, each * std::popcount(spec::load_target("fpga-small").vector.steps));
}

INSTANTIATE_TEST_SUITE_P(Lanes, VectorRtl, testing::Values(1, 64));

}  // namespace
}  // namespace slipway::platform
