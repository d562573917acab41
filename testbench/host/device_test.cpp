#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "compiler/firmware/link.hpp"
#include "host/driver/driver.hpp"
#include "host/selftest/selftest.hpp"
#include "support/files.hpp"
#include "testbench/fixtures/error_of.hpp"
#include "testbench/fixtures/scratch_folder.hpp"
#include "testbench/host/probe_runs.hpp"

namespace slipway::host {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

/// Runs the matrix probe with `change` made to its program.
template <class Change>
void run_tampered(Device& device, Change change) {
  Probe probe = matrix_probe(device.target());
  spec::Program program = spec::program_of(probe.recipe.firmware);
  change(program);
  probe.recipe.firmware = compiler::link_firmware(program);
  LoadedRecipe loaded = device.load(probe.recipe);
  device.run(loaded, std::array<ByteView, 1>{probe.input});
}

TEST(Device, SquaresAMatrix) {
  ProbeRunner runner;
  runner.probe.input = {1, 2, 0, 0, 3, 4, 0, 0, 0, 0, 5, 0, 0, 0, 0, 6};
  const RunResult result = runner.run();
  std::array<int32_t, 16> square{};
  std::memcpy(square.data(), result.outputs.at(0).data(), sizeof square);
  EXPECT_THAT(square, testing::ElementsAre(7, 10, 0, 0, 15, 22, 0, 0, 0, 0, 25, 0, 0, 0, 0, 36));
  EXPECT_EQ(result.counters->activity.total_macs(), 64);
  EXPECT_EQ(result.counters->cycles, result.cycles);
  EXPECT_GT(result.firmware_instructions, 0);
}

TEST(Device, EveryRepeatAndEveryDeviceTakesTheSameCycles) {
  ProbeRunner runner;
  const RunResult first = runner.run();
  for (uint32_t repeat = 0; repeat < 2 * SLIPWAY_RING_SLOTS; ++repeat) {
    const RunResult again = runner.run();
    ASSERT_EQ(again.cycles, first.cycles);
    ASSERT_EQ(again.firmware_instructions, first.firmware_instructions);
    ASSERT_EQ(again.counters, first.counters);
  }
  EXPECT_EQ(ProbeRunner().run().cycles, first.cycles);
}

TEST(Device, JitterChangesTimeButNotValues) {
  DeviceOptions options = small_device();
  options.jitter_seed = 1;
  ProbeRunner jittered(options);
  EXPECT_TRUE(jittered.runs_correctly());
  EXPECT_NE(jittered.run().cycles, ProbeRunner().run().cycles);
}

TEST(Device, TheDebugChannelGivesAddressesAsTheRecipeDoes) {
  ProbeRunner runner;
  const int64_t cycles = runner.run().cycles;
  const RunResult result = runner.run({.debug = {.events = true, .written_tags = {0}}});
  EXPECT_EQ(result.cycles, cycles);
  EXPECT_EQ(result.events.size(), 3);
  EXPECT_EQ(result.writes.back().address, (spec::Address{runner.probe.recipe.outputs[0].base, 0}));
  EXPECT_EQ(result.writes.back().bytes, runner.probe.expected);
  EXPECT_TRUE(runner.run().events.empty());
}

TEST(Device, ADeadlockNamesTheQueueAndTheLayerAndLeavesOtherRecipesWorking) {
  ProbeRunner runner;
  const std::string error = error_of<Failure>([&] {
    run_tampered(runner.device,
                 [](spec::Program& program) { program.streams.erase(program.streams.begin()); });
  });
  EXPECT_THAT(error, StartsWith("deadlock: tile0,0 "));
  EXPECT_THAT(error, HasSubstr("in layer \"square\""));
  EXPECT_TRUE(runner.runs_correctly());
}

TEST(Device, CorruptCommandsNeverBringItDown) {
  ProbeRunner runner;
  std::mt19937 random(1);
  int faults = 0;
  for (int round = 0; round < 300; ++round) {
    const std::string error = error_of<Failure>([&] {
      run_tampered(runner.device, [&](spec::Program& program) {
        spec::Program::Stream& stream = program.streams[random() % program.streams.size()];
        uint32_t& word =
            round % 10 == 0 ? stream.queue : stream.words[random() % stream.words.size()];
        word = random() % 2 == 0 ? random() : word ^ 1U << random() % 32;
      });
    });
    ASSERT_THAT(error, testing::MatchesRegex(
                           "(no error|bad-command|out-of-range|unwritten-read|hazard|deadlock).*"));
    faults += error != "no error" ? 1 : 0;
  }
  EXPECT_GT(faults, 100);
  EXPECT_EQ(runner.device.driver().power_cycles(), 0);
  EXPECT_TRUE(runner.runs_correctly());
}

TEST(Device, RefusesWhatItCannotRun) {
  ProbeRunner runner;
  const Probe foreign = matrix_probe(spec::load_target("npu-1k", {"local.size=64KB"}));
  EXPECT_THAT(error_of([&] { runner.device.load(foreign.recipe); }),
              testing::AllOf(StartsWith("wrong-target"), HasSubstr("local.size")));
  spec::Recipe huge = runner.probe.recipe;
  huge.workspace_bytes = int64_t{1} << 40;
  const uint64_t free_bytes = runner.device.driver().free_bytes();
  EXPECT_THAT(error_of([&] { runner.device.load(huge); }), StartsWith("out-of-device-memory"));
  EXPECT_EQ(runner.device.driver().free_bytes(), free_bytes);
  runner.probe.input.pop_back();
  EXPECT_EQ(error_of([&] { runner.run(); }), "bad-input: input \"in\" takes 16 bytes, not 15");
}

TEST(Device, TracesRegistersInOrderAndPassesOnTheConsole) {
  const ScratchFolder folder;
  std::string console;
  DeviceOptions options = small_device();
  options.register_trace = folder / "trace.txt";
  options.console = [&](std::string_view text) { console += text; };
  EXPECT_EQ(ProbeRunner(options).run().cycles, ProbeRunner().run().cycles);
  EXPECT_EQ(console, "Slipway firmware ready\n");
  const Bytes trace = read_file(options.register_trace);
  EXPECT_THAT(std::string(text_of(trace)),
              testing::ContainsRegex(
                  "[0-9]+  host +write DOORBELL.*firmware +write JOB_SEAL.*device +interrupt.*"
                  "host +read  INTERRUPT_STATUS = 0x00000001 \\(COMPLETION\\)"));
}

std::vector<Rung> climb(const DeviceOptions& options) {
  std::vector<Rung> rungs;
  const bool passed = selftest(options, [&](const Rung& rung) { rungs.push_back(rung); });
  EXPECT_EQ(passed, rungs.back().passed);
  return rungs;
}

TEST(Selftest, PassesOnEveryPreset) {
  for (const spec::Preset& preset : spec::presets()) {
    const std::vector<Rung> rungs = climb({.target = spec::load_target(std::string(preset.name))});
    EXPECT_EQ(rungs.size(), 8) << preset.name;
    EXPECT_TRUE(rungs.back().passed) << preset.name << ": " << rungs.back().detail;
  }
}

TEST(Selftest, StopsAtTheFirstRungThatFails) {
  DeviceOptions options = small_device();
  options.faults = {"engine-hang"};
  const Rung last = climb(options).back();
  EXPECT_EQ(last.name, "engines");
  EXPECT_THAT(last.detail, StartsWith("engine-hang: testing tile0,0 matrix"));
}

}  // namespace
}  // namespace slipway::host
