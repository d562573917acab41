// Sweeps whose cases are run by a script that stands in for `slipway run`, and misbehaves on cue.

#include <gmock/gmock.h>

#include "reports/sweep/tables.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "sweeps/sweep.hpp"
#include "testbench/fixtures/scratch_folder.hpp"

namespace slipway::sweeps {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view stand_in = R"sh(#!/bin/bash
cd "$(dirname "$0")"
name=$(basename "${2#zoo:}")
echo "$name" >>started
fail() { echo "{\"format\": 1, \"status\": \"failed\", \"failure\": {\"stage\": \"$1\", \"kind\": \"$2\"}}"; exit 1; }
echo "[compile] $name" >&2
case $name in
  crash) kill -SEGV $$ ;;
  hog) (printf -v text '%60000000s'; sleep 100); ;;
  busy) fail device device-busy ;;
  flaky) [[ -e tried ]] || { touch tried; fail device device-unavailable; } ;;
  wrong) fail check mismatch ;;
esac
echo "{\"format\": 1, \"status\": \"passed\", \"checked\": true, \"files_read\": [\"$PWD/$name.weights\"]}"
)sh";

class StandInSweep : public testing::Test {
 protected:
  StandInSweep() {
    ::unsetenv("GITHUB_STEP_SUMMARY");
    write_program("");
  }

  void write_program(const std::string& remark) {
    write_file(folder / "program", std::string(stand_in) + remark);
    permissions(folder / "program", std::filesystem::perms::owner_all);
  }

  /// The cases that were started.
  std::vector<std::string> sweep(const std::string& yaml) {
    write_file(folder / "s.yaml", yaml);
    write_file(folder / "started", "");
    reports::Progress progress;
    succeeded = run_sweep(options, progress).succeeded;
    auto names = split(text_of(read_file(folder / "started")), '\n');
    names.pop_back();
    return names;
  }

  std::vector<reports::Case> cases() const { return read_results(folder / "out").sweeps[0].cases; }

  ScratchFolder folder;
  SweepOptions options{.file = folder / "s.yaml",
                       .publication = {.out = folder / "out", .summary = {.charts = false}},
                       .at_once = 1,
                       .resume = true,
                       .program = folder / "program"};
  bool succeeded = false;
};

TEST_F(StandInSweep, ACrashOrAMemoryHogCostsOneRow) {
  sweep("model: zoo:${N}\nmemory-limit: 40MB\nmatrix: {N: [crash, hog, good]}");
  EXPECT_FALSE(succeeded);
  EXPECT_THAT(note_of(cases()[0]),
              HasSubstr("compile: crash: the process was killed by signal 11"));
  EXPECT_EQ(cases()[0].log_tail, "[compile] crash");
  EXPECT_EQ(note_of(cases()[1]), "compile: out-of-memory: went over the memory limit of 40MiB");
  EXPECT_TRUE(cases()[2].result.passed());
}

TEST_F(StandInSweep, OnlyADeviceThatWillNotOpenIsRetried) {
  options.limits.retries = 1;
  EXPECT_THAT(sweep("model: zoo:${N}\nmatrix: {N: [busy, flaky, wrong]}"),
              ElementsAre("busy", "busy", "flaky", "flaky", "wrong"));
  EXPECT_EQ(totals_of(read_results(folder / "out").sweeps[0], false).sentence(),
            "1 passed, 1 failed, 1 had no device, 1 flaky, 3 in all");
}

TEST_F(StandInSweep, ResumeRerunsWhatIsMissingFailedOrChangedAndNothingElse) {
  const std::string two = "model: ${N}\nmatrix: {N: [a, b]}\n";
  write_file(folder / "a", "first");
  EXPECT_THAT(sweep(two), ElementsAre("a", "b"));
  write_file(folder / "a", "first");
  EXPECT_THAT(sweep(two), IsEmpty());
  write_file(folder / "a", "other");
  EXPECT_THAT(sweep(two), ElementsAre("a"));
  write_file(folder / "b.weights", "only the case knows of this file");
  EXPECT_THAT(sweep(two), ElementsAre("b"));
  EXPECT_THAT(sweep("model: ${N}\nmatrix: {N: [wrong, a, b]}"), ElementsAre("wrong"));
  EXPECT_THAT(sweep("model: ${N}\nmatrix: {N: [wrong, a, b]}"), ElementsAre("wrong"));
  EXPECT_THAT(sweep(two + "rules: {when: {N: a}, seed: 1}"), ElementsAre("a"));
  write_program("# Another build.\n");
  EXPECT_THAT(sweep(two), ElementsAre("a", "b"));
  EXPECT_TRUE(succeeded);
}

TEST_F(StandInSweep, OnlyAndDryRunNarrowWhatRuns) {
  options.only = {{"N", {"a", "c"}}};
  options.dry_run = true;
  EXPECT_THAT(sweep("model: ${N}\nmatrix: {N: [a, b, c]}"), IsEmpty());
  EXPECT_FALSE(exists(folder / "out"));
  options.dry_run = false;
  EXPECT_THAT(sweep("model: ${N}\nmatrix: {N: [a, b, c]}"), ElementsAre("a", "c"));
  EXPECT_TRUE(succeeded);
}

}  // namespace
}  // namespace slipway::sweeps
