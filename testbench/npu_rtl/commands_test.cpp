// Hand-made programs, on the whole NPU in RTL and on the model.

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <random>
#include <utility>

#include "compiler/firmware/link.hpp"
#include "host/runtime/device.hpp"
#include "platform/bench/bench.hpp"
#include "platform/bench/random_commands.hpp"
#include "platform/spec/commands/command_text.hpp"
#include "platform/spec/commands/narrow_engines.hpp"
#include "support/error.hpp"
#include "testbench/npu_rtl/devices.hpp"

namespace slipway::platform {
namespace {

using spec::QueueKind;

constexpr spec::Address job_input{spec::base::first_tensor, 0};
constexpr spec::Address job_output{spec::base::first_tensor + 1, 0};

/// A program with one window of input and one of output, whose commands run one after another.
class Chain {
 public:
  explicit Chain(int tiles = 1) : target_(*model_of(tiles).target) {}

  spec::Words& stream(QueueKind kind, int owner = 0) {
    return streams_[spec::queue_number(target_, {kind, owner})];
  }

  void add(QueueKind kind, decltype(spec::Command::operation) operation, int owner = 0) {
    const uint32_t queue = spec::queue_number(target_, {kind, owner});
    const spec::Command command{.waits = latest_, .operation = std::move(operation)};
    spec::encode(command, streams_[queue]);
    latest_ = {{queue, ++signals_[queue]}};
    text += spec::to_string(command) + "\n";
  }

  Bytes run_on(host::Device& device, const Bytes& input) const {
    return result_on(device, input).outputs.at(0);
  }

  host::RunResult result_on(host::Device& device, const Bytes& input) const {
    spec::Program program;
    for (const auto& [queue, words] : streams_) program.streams.push_back({queue, words});
    const spec::Recipe recipe{
        .target_yaml = target_.yaml,
        .inputs = {{"in", ElementType::uint8, {window_bytes}, job_input.base}},
        .outputs = {{"out", ElementType::uint8, {window_bytes}, job_output.base}},
        .firmware = compiler::link_firmware(program)};
    host::LoadedRecipe loaded = device.load(recipe);
    return device.run(loaded, std::array<ByteView, 1>{input}, {.counters = false});
  }

  std::string text;

 private:
  spec::Target target_;
  std::map<uint32_t, spec::Words> streams_;
  std::map<uint32_t, uint32_t> signals_;
  std::vector<spec::Wait> latest_;
};

class WholeNpu : public testing::Test {
 protected:
  void expect_same(const Chain& chain) {
    EXPECT_TRUE(chain.run_on(rtl, input) == chain.run_on(model, input)) << chain.text;
  }

  /// The operation reads the first window of local memory, and writes within the second.
  void expect_same_in_tile(QueueKind kind, decltype(spec::Command::operation) operation) {
    Chain chain;
    chain.add(QueueKind::dma_in, linear_copy(job_input, local(0), window_bytes));
    chain.add(QueueKind::dma_in, linear_copy(job_input, local(window_bytes), window_bytes));
    chain.add(kind, std::move(operation));
    chain.add(QueueKind::dma_out, linear_copy(local(window_bytes), job_output, window_bytes));
    expect_same(chain);
  }

  std::string failure_of(const Chain& chain) {
    try {
      chain.run_on(rtl, input);
    } catch (const Failure& failure) {
      return failure.kind();
    }
    return "none";
  }

  host::Device rtl{rtl_of(1, 5)};
  host::Device model{model_of(1)};
  Bytes input = random_bytes(window_bytes);
  std::mt19937 random{1};
};

TEST_F(WholeNpu, TransfersAreTheModels) {
  const spec::Address l2{spec::base::bus, spec::l2_base};
  for (int trial = 0; trial < 24; ++trial) {
    const std::array sources = {job_input, local(0)};
    const std::array results = {job_output, local(window_bytes), l2};
    const spec::Address result = results[trial % 3];
    Chain chain;
    if (trial % 2 == 1)
      chain.add(QueueKind::dma_in, linear_copy(job_input, local(0), window_bytes));
    chain.add(QueueKind::dma_in, linear_copy(job_input, result, window_bytes));
    chain.add(QueueKind::dma_out, random_transfer(random, sources[trial % 2], result));
    if (result != job_output)
      chain.add(QueueKind::dma_in, linear_copy(result, job_output, window_bytes));
    expect_same(chain);
  }
}

TEST_F(WholeNpu, GathersAndScattersAreTheModels) {
  const std::array<int64_t, 4> indices = {7, -2, 0, 31};
  std::ranges::copy(std::bit_cast<std::array<uint8_t, 32>>(indices), input.begin());
  spec::DmaCommand gather{.source = local(64), .destination = local(window_bytes), .rank = 3};
  gather.dimensions = {{{2, 1000, 400}, {4, 20, 30, 1, 1}, {19, 1, 1, 2, 0}}};
  gather.fill_from = local(99);
  gather.index = {1, ElementType::int64, local(0), 32};
  expect_same_in_tile(QueueKind::dma_in, gather);

  spec::DmaCommand scatter{.source = local(64), .destination = local(window_bytes), .rank = 2};
  scatter.dimensions = {{{1, 20, 30}, {19, 1, 1}}};
  scatter.index = {0, ElementType::int32, job_input + 8, 32, true};
  expect_same_in_tile(QueueKind::dma_in, scatter);
}

TEST_F(WholeNpu, ATableLookupTakesTheModelsTime) {
  host::Device steady(rtl_of(1));
  constexpr uint32_t count = window_bytes / 4;
  std::ranges::fill(input, 0);
  for (uint32_t index = 0; index < count; ++index) input[4 * index] = index % 100;
  const spec::Address l2{spec::base::bus, spec::l2_base};
  for (const auto& [table, bytes] : {std::pair{local(0), 1U}, {l2, 1U}, {l2, 4U}}) {
    const auto stride = static_cast<int32_t>(bytes);
    spec::DmaCommand lookup{.source = table, .destination = local(window_bytes), .rank = 3};
    lookup.dimensions = {{{1, 0, 0}, {count, stride, stride}, {bytes, 1, 1}}};
    lookup.index = {1, ElementType::int32, local(0), 100};
    Chain chain;
    for (const spec::Address place : {local(0), local(window_bytes), l2}) {
      chain.add(QueueKind::dma_in, linear_copy(job_input, place, window_bytes));
    }
    for (int repeat = 0; repeat < 4; ++repeat) chain.add(QueueKind::dma_in, lookup);
    chain.add(QueueKind::dma_out, linear_copy(local(window_bytes), job_output, window_bytes));
    const host::RunResult real = chain.result_on(steady, input);
    const host::RunResult modelled = chain.result_on(model, input);
    EXPECT_TRUE(real.outputs == modelled.outputs) << chain.text;
    EXPECT_NEAR(modelled.cycles, real.cycles, 0.03 * real.cycles) << chain.text;
    RecordProperty(fmt::format("ratio_{}_{}", table.base, bytes),
                   fmt::format("{:.4f}", 1.0 * modelled.cycles / real.cycles));
  }
}

TEST_F(WholeNpu, TheFirmwareAndTheDecodingOfShortCommandsTakeTheModelsTime) {
  host::Device steady(rtl_of(1));
  spec::Words negate;
  spec::encode(spec::Command{.operation = negation(0, 64, 1)}, negate);
  const spec::Loop loop{.count = 50,
                        .body_words = static_cast<uint32_t>(negate.size()),
                        .patches = {{1, 0, 1}, {1, 3, 100'000}}};
  for (const auto& [copies, looped] : {std::pair{0, false}, {100, false}, {4, true}}) {
    Chain chain;
    chain.add(QueueKind::dma_in, linear_copy(job_input, local(0), 64));
    chain.add(QueueKind::vector, negation(0, 64, 1));
    spec::Words& stream = chain.stream(QueueKind::vector);
    for (int copy = 0; copy < copies; ++copy) {
      if (looped) spec::encode(loop, stream);
      stream.insert(stream.end(), negate.begin(), negate.end());
    }
    const auto real = static_cast<double>(chain.result_on(steady, input).cycles);
    const auto modelled = static_cast<double>(chain.result_on(model, input).cycles);
    EXPECT_NEAR(modelled / real, 1, 0.05) << copies << " copies";
    RecordProperty(fmt::format("ratio_{}", copies), fmt::format("{:.4f}", modelled / real));
  }
}

TEST_F(WholeNpu, ProductsAreTheModels) {
  for (int runs = 0; runs < 8;) {
    const spec::MatrixCommand product = random_product(random, window_bytes);
    if (spec::missing_from(model.target(), product)) continue;
    expect_same_in_tile(QueueKind::matrix, product);
    ++runs;
  }
}

TEST_F(WholeNpu, VectorCommandsAreTheModels) {
  for (int runs = 0; runs < 12;) {
    const spec::VectorCommand command = random_vector_command(random, window_bytes);
    // Which NaN a float result is, is not defined.
    if (spec::missing_from(model.target(), command) || is_float(command.output.type)) continue;
    expect_same_in_tile(QueueKind::vector, command);
    ++runs;
  }
}

TEST_F(WholeNpu, NestedLoopsWithEveryFormOfPatchAreTheModels) {
  using enum spec::Loop::Patch::Form;
  constexpr uint16_t source = 4;
  constexpr uint16_t destination = 5;
  spec::Words copy;
  spec::encode(spec::Command{.operation = linear_copy(job_input, job_output, 8)}, copy);
  const spec::Loop inner{.count = 7,
                         .body_words = static_cast<uint32_t>(copy.size()),
                         .patches = {{source, 3, 100},
                                     {source, 4, 1000, saturating},
                                     {destination, 0, 8},
                                     {source, 20, 11, cyclic, 45, 7}}};
  const auto header = static_cast<uint16_t>(inner.header_words());
  const spec::Loop outer{.count = 5,
                         .body_words = header + inner.body_words,
                         .patches = {{static_cast<uint16_t>(header + destination), 0, 56},
                                     {static_cast<uint16_t>(header - 1), 0, 3},
                                     {static_cast<uint16_t>(header + source), 1, 70'000}}};
  Chain chain;
  spec::Words& stream = chain.stream(QueueKind::dma_in);
  // Enough of them to go round the queue's buffer, each writing where the last one stopped.
  for (int repeat = 0; repeat < 30; ++repeat, copy[destination] += 5 * 56) {
    spec::encode(outer, stream);
    spec::encode(inner, stream);
    stream.insert(stream.end(), copy.begin(), copy.end());
  }
  const uint32_t written = copy[destination];
  chain.add(QueueKind::dma_out,
            linear_copy(job_input, job_output + written, window_bytes - written));
  expect_same(chain);
}

TEST_F(WholeNpu, AFaultEndsTheJobAndTheNextOneRuns) {
  Chain beyond;
  beyond.add(QueueKind::dma_in, linear_copy(job_input + 1, local(0), window_bytes));
  EXPECT_EQ(failure_of(beyond), "out-of-range");

  Chain nowhere;
  nowhere.add(QueueKind::dma_in, linear_copy(job_input, {spec::base::bus, 0x2000'0000}, 64));
  EXPECT_EQ(failure_of(nowhere), "dma-error");

  Chain unknown;
  unknown.add(QueueKind::vector, spec::VectorCommand{.op = spec::VectorOp::exp});
  EXPECT_EQ(failure_of(unknown), "bad-command");

  Chain cut_short;
  cut_short.add(QueueKind::dma_in, linear_copy(job_input, local(0), 8));
  cut_short.stream(QueueKind::dma_in).pop_back();
  EXPECT_EQ(failure_of(cut_short), "bad-command");

  Chain runaway;
  runaway.add(QueueKind::dma_in, linear_copy(local(0x2000'0004), local(0), 64));
  EXPECT_EQ(failure_of(runaway), "out-of-range");

  Chain stuck;
  spec::encode({.waits = {{0, 1}}, .operation = linear_copy(job_input, local(0), 8)},
               stuck.stream(QueueKind::dma_in));
  EXPECT_EQ(failure_of(stuck), "deadlock");

  Chain copy;
  copy.add(QueueKind::external_in, linear_copy(job_input, job_output, window_bytes));
  EXPECT_TRUE(copy.run_on(rtl, input) == input);
}

TEST(WholeNpuWithTwoTiles, AMulticastReachesBoth) {
  constexpr uint32_t half = window_bytes / 2;
  Chain chain(2);
  spec::DmaCommand spread = linear_copy(job_input, local(3), window_bytes);
  spread.multicast = {0, 1};
  chain.add(QueueKind::external_in, spread);
  chain.add(QueueKind::dma_out, linear_copy(local(3), job_output, half), 0);
  chain.add(QueueKind::dma_out, linear_copy(local(3 + half), job_output + half, half), 1);
  host::Device rtl(rtl_of(2));
  const Bytes input = random_bytes(window_bytes);
  EXPECT_TRUE(chain.run_on(rtl, input) == input);
}

}  // namespace
}  // namespace slipway::platform
