#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "host/runtime/async_device.hpp"
#include "testbench/fixtures/error_of.hpp"
#include "testbench/host/probe_runs.hpp"

namespace slipway::host {
namespace {

DeviceOptions one_crossbar_tile() {
  return {.target = spec::load_target("pim-a", {"cluster.rows=1", "cluster.columns=1"})};
}

TEST(Programming, HappensOnceAndIsCountedApart) {
  ProbeRunner runner(one_crossbar_tile());
  const RunResult first = runner.run();
  ASSERT_TRUE(first.programming);
  EXPECT_GT(first.programming->cycles, 4 * runner.device.target().crossbar.write_cycles);
  EXPECT_EQ(first.programming->counters->activity.programmed_cells, 16 * 4);
  EXPECT_EQ(first.counters->activity.programmed_cells, 0);

  const RunResult second = runner.run();
  EXPECT_FALSE(second.programming);
  EXPECT_EQ(second.outputs.at(0), runner.probe.expected);
  EXPECT_EQ(second.cycles, first.cycles);
}

TEST(Programming, HappensAgainAfterAnotherRecipe) {
  ProbeRunner runner(one_crossbar_tile());
  EXPECT_TRUE(runner.runs_correctly());
  LoadedRecipe other = runner.device.load(runner.probe.recipe);
  const Bytes zeros(runner.probe.input.size());  // A probe's weights are its input.
  EXPECT_TRUE(runner.device.run(other, std::array<ByteView, 1>{zeros}).programming);
  EXPECT_TRUE(runner.runs_correctly());
}

TEST(Programming, PrecedesALaunchOnAStream) {
  AsyncDevice device(one_crossbar_tile());
  Probe probe = matrix_probe(device.driver().target());
  Bytes output(probe.expected.size());
  device.host_memory().map(probe.input.data(), probe.input.size());
  device.host_memory().map(output.data(), output.size());
  const std::array<uint64_t, 2> tensors = {device.device_memory().allocate(probe.input.size()),
                                           device.device_memory().allocate(output.size())};
  Timeline stream;
  device.copy_to_device(stream, probe.input, tensors[0]);
  device.launch(stream, std::make_shared<spec::Recipe>(probe.recipe), tensors, 0);
  device.copy_to_host(stream, tensors[1], output);
  device.driver().wait_until_idle();
  stream.report_failure();
  EXPECT_EQ(output, probe.expected);
}

TEST(Programming, HappensAgainAfterAFailure) {
  DeviceOptions options = one_crossbar_tile();
  options.faults = {"engine-hang"};
  ProbeRunner runner(options);
  EXPECT_THAT(error_of<Failure>([&] { runner.run(); }), testing::StartsWith("engine-hang"));
  const RunResult again = runner.run();
  EXPECT_TRUE(again.programming);
  EXPECT_EQ(again.outputs.at(0), runner.probe.expected);
}

}  // namespace
}  // namespace slipway::host
