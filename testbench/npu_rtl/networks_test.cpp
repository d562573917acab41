#include <gmock/gmock.h>

#include <array>
#include <random>

#include "compiler/compile.hpp"
#include "host/runtime/device.hpp"
#include "host/selftest/selftest.hpp"
#include "models/reference/reference.hpp"
#include "models/zoo/network.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "testbench/fixtures/scratch_folder.hpp"
#include "testbench/fixtures/served_device.hpp"
#include "testbench/npu_rtl/devices.hpp"

namespace slipway {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Graph random_network(uint32_t seed, bool quantized = true) {
  std::mt19937 random(seed + 100 * GTEST_FLAG_GET(random_seed));
  const auto between = [&](int64_t low, int64_t high) -> int64_t {
    return low + random() % (high - low + 1);
  };
  zoo::Network net("random", quantized);
  zoo::Signal x = net.input("x", {1, between(1, 8), between(10, 20), between(10, 20)});
  x = net.conv("first", x, {between(6, 20), 3});
  for (int layer = 0; layer < 4; ++layer) {
    const std::string name = fmt::format("layer{}of{}", layer, seed);
    const int64_t channels = net.channels(x);
    switch (random() % 5) {
      case 0: x = net.conv(name, x, {channels, 3, 1, zoo::Activation::relu6, channels}); break;
      case 1: x = net.add(name, x, net.conv(name + "branch", x, {channels, 3})); break;
      case 2: x = net.max_pool(name, x, {3, 2, 1, 1, 2}); break;
      default: x = net.conv(name, x, {between(4, 32), 1 + 2 * between(0, 1), between(1, 2)});
    }
  }
  x = net.dense("last", net.global_average_pool("pool", x), between(2, 20), zoo::Activation::none);
  return net.finish(x.id, "y");
}

/// Checks the output against the reference's, and gives the cycles.
double checked_cycles(const host::DeviceOptions& options, const Graph& graph) {
  const spec::Recipe recipe = compiler::compile(graph, *options.target).recipe;
  const std::vector<Tensor> inputs = make_inputs(graph);
  host::Device device(options);
  host::LoadedRecipe loaded = device.load(recipe);
  const host::RunResult run = device.run(loaded, std::array{inputs[0].bytes()});
  const Tensor expected = run_reference(graph, inputs).at(0);
  EXPECT_EQ(run.outputs.at(0), Bytes(expected.bytes().begin(), expected.bytes().end()));
  return static_cast<double>(run.cycles);
}

class RandomNetwork : public testing::TestWithParam<uint32_t> {};

TEST_P(RandomNetwork, IsBitExactOnTwoTilesWithStalls) {
  checked_cycles(rtl_of(2, GetParam()), random_network(GetParam()));
}

TEST_P(RandomNetwork, TakesTheModelsCyclesWithinThreePercent) {
  const Graph graph = random_network(GetParam());
  for (const int tiles : {1, 2}) {
    const double ratio =
        checked_cycles(model_of(tiles), graph) / checked_cycles(rtl_of(tiles), graph);
    EXPECT_NEAR(ratio, 1, 0.03) << tiles << " tiles";
    RecordProperty(fmt::format("ratio_on_{}", tiles), fmt::format("{:.4f}", ratio));
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomNetwork, testing::Range(0U, 6U));

TEST(FpgaSmall, TheCompilerNamesTheLayerThatItsEnginesCannotRun) {
  EXPECT_THAT([] { compiler::compile(random_network(0, false), *model_of(1).target); },
              ThrowsMessage<Refusal>(testing::ContainsRegex("\"first.*vector engine.*float32")));
  EXPECT_THAT(
      [] {
        compiler::compile(random_network(0),
                          spec::load_target("npu-1k", {"vector.steps=copy, quantize"}));
      },
      ThrowsMessage<Refusal>(testing::ContainsRegex("\"first.*has no requantize")));
}

TEST(FpgaSmall, TheRtlRefusesOtherTargetsAndWhatNeedsTheModel) {
  const auto opening = [](const std::string& target, const std::vector<std::string>& settings,
                          const std::string& blocks) {
    return [=] {
      const host::Device device(
          {.target = spec::load_target(target, settings), .device_arguments = {"--rtl", blocks}});
    };
  };
  EXPECT_THAT(opening("npu-1k", {}, "npu"),
              ThrowsMessage<Refusal>(HasSubstr("start from fpga-small")));
  EXPECT_THAT(opening("fpga-small", {"matrix.rows=2"}, "npu"),
              ThrowsMessage<Refusal>(HasSubstr("Rows=4, not 2")));
  EXPECT_THAT(opening("fpga-small", {}, "npu,dma"),
              ThrowsMessage<Refusal>(HasSubstr("whole device")));
}

TEST(FpgaSmall, ASweepListsEachRegionBesideTheModelAndHoldsTheirErrorToARule) {
  const ScratchFolder folder;
  const auto status_with = [&](const std::string& limit) {
    write_file(folder / "sweep.yaml",
               "model: gemm:M=${M},K=64,N=32,dtype=int8\ntarget: fpga-small\nrtl: npu\n"
               "matrix: {M: [64]}\nrules: [{when: {}, max: {model_region_error: " +
                   limit + "}}]\n");
    return run_process({.arguments = {this_program().parent_path() / "slipway", "sweep",
                                      folder / "sweep.yaml", "--out", folder / limit}})
        .status.code;
  };
  EXPECT_EQ(status_with("0.5"), 0);
  EXPECT_EQ(status_with("0"), 1);
  EXPECT_THAT(std::string(text_of(read_file(folder / "0.5/report.html"))),
              HasSubstr("region by region"));
}

void expect_selftest_passes(const host::DeviceOptions& options) {
  EXPECT_TRUE(host::selftest(options, [](const host::Rung& rung) {
    EXPECT_TRUE(rung.passed) << rung.name << ": " << rung.detail;
  }));
}

TEST(FpgaSmall, TheRtlPassesTheSelftest) {
  expect_selftest_passes(rtl_of(1));
  expect_selftest_passes(rtl_of(2, 1));
}

TEST(FpgaSmall, TheTopLevelPassesTheSelftestOverItsSerialLine) {
  Talker fpga({this_program().parent_path() / "slipway-fpga-sim", FAST_FPGA}, 1);
  expect_selftest_passes({.address = fpga.next_line()});
}

}  // namespace
}  // namespace slipway
