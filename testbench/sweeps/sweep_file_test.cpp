#include "sweeps/matrix/sweep_file.hpp"

#include <gmock/gmock.h>

#include "support/files.hpp"
#include "support/text.hpp"
#include "sweeps/matrix/case_job.hpp"
#include "testbench/fixtures/error_of.hpp"
#include "testbench/fixtures/scratch_folder.hpp"

namespace slipway::sweeps {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class SweepFileTest : public testing::Test {
 protected:
  SweepFile read(std::string_view text) const {
    write_file(folder_ / "s.yaml", text);
    return read_sweep_file(folder_ / "s.yaml");
  }

  std::string error(std::string_view text) const {
    return error_of([&] { read(text); });
  }

  /// With the sweep file's folder as "HERE".
  std::vector<std::string> commands(std::string_view text) const {
    const SweepFile sweep = read(text);
    std::vector<std::string> lines;
    for (int64_t index = 0; index < std::ssize(sweep.matrix.cases); ++index) {
      std::string& line = lines.emplace_back(join(job_of(sweep, index, {}).arguments, " "));
      const std::string here = folder_.path();
      while (line.find(here) != std::string::npos)
        line.replace(line.find(here), here.size(), "HERE");
    }
    return lines;
  }

 private:
  ScratchFolder folder_;
};

// The example in GitHub's guide to matrices, with its documented result.
TEST_F(SweepFileTest, IncludeWorksAsOnGitHub) {
  const SweepFile sweep = read(R"(
model: m
matrix:
  fruit: [apple, pear]
  animal: [cat, dog]
  include:
    - {color: green}
    - {color: pink, animal: cat}
    - {fruit: apple, shape: circle}
    - {fruit: banana}
    - {fruit: banana, animal: cat}
)");
  std::vector<std::string> titles(sweep.matrix.cases.size());
  std::ranges::transform(sweep.matrix.cases, titles.begin(), reports::title_of);
  EXPECT_THAT(titles, ElementsAre("[apple] animal=cat color=pink shape=circle",
                                  "[apple] animal=dog color=green shape=circle",
                                  "[pear] animal=cat color=pink", "[pear] animal=dog color=green",
                                  "[banana]", "[banana] animal=cat"));
}

TEST_F(SweepFileTest, ExcludeMatchesPartlyAndIncludeAddsBack) {
  EXPECT_THAT(commands("model: zoo:${A}${B}\nno-charts: false\nmatrix: {A: [a, b], B: [1, 2]}\n"
                       "exclude: [{A: a}]\ninclude: [{A: a, B: 2}]"),
              ElementsAre("run zoo:b1", "run zoo:b2", "run zoo:a2"));
}

TEST_F(SweepFileTest, RulesAddToOptionsAndPathsFollowTheFile) {
  EXPECT_THAT(
      commands(R"(
model: ${NET}.onnx
target: npu-4k
set: {l2: {size: 1MB}, clock: 1GHz}
no-charts: no
matrix: {NET: [a, b]}
rules:
  - when: {NET: b}
    target: my.yaml
    set: l2.size=2MB
    input: {x: x.npy}
    mapping: {hold: {a: "${NET}"}}
)"),
      ElementsAre("run HERE/a.onnx --target npu-4k --set l2.size=1MB --set clock=1GHz",
                  "run HERE/b.onnx --target HERE/my.yaml --set clock=1GHz --set l2.size=2MB "
                  R"(--input x=HERE/x.npy --mapping {"hold": {"a": "b"}})"));
}

TEST_F(SweepFileTest, HowAFileIsWrittenDoesNotMatter) {
  const auto clean = commands("model: zoo:${A}${B}\nset: [x=1]\nmatrix:\n  A: [64]\n  B: [64]\n");
  EXPECT_EQ(commands("\xef\xbb\xbfmodel: 'zoo:${A}${B}'\r\nset: x=1\r\nmatrix:\r\n"
                     "  A: &size \"64\"\r\n  B: *size\r\n"),
            clean);
}

TEST_F(SweepFileTest, MistakesAreRefusedWithTheirLine) {
  const std::string start = "model: m\nmatrix: {M: [1]}\n";
  EXPECT_THAT(error(start + "model: n"), HasSubstr("s.yaml:3: duplicate key"));
  EXPECT_THAT(error(start + "traget: x"),
              HasSubstr(":3: unknown key \"traget\"; did you mean \"target\""));
  EXPECT_THAT(error(start + "target: ${N}"), HasSubstr(":3: ${N} is not an axis"));
  EXPECT_THAT(error(start + "seed: few"), HasSubstr(":3: --seed: expected a whole number"));
  EXPECT_THAT(error(start + "rules:\n- {when: {N: 1}}"), HasSubstr(":4: unknown key \"N\""));
  EXPECT_THAT(error(start + "rules:\n- {max: {cycle: 1}}"), HasSubstr(":4: unknown figure"));
  EXPECT_THAT(error(start + "exclude: {M: 1}"), HasSubstr(":2: the matrix is empty"));
  EXPECT_THAT(error("model: m\nmatrix:\n  M: []"), HasSubstr(":3: axis \"M\" is empty"));
  EXPECT_THAT(error("model: m\nmatrix:\n  M: [1, 1]"), HasSubstr(":3: axis \"M\" has the value"));
  EXPECT_THAT(error("matrix: {M: 1}"), HasSubstr("\"model\" is missing"));
  std::string huge = "model: m\nmatrix:\n";
  for (int axis = 0; axis < 70; ++axis) huge += fmt::format("  A{}: [0, 1]\n", axis);
  EXPECT_THAT(error(huge), HasSubstr(":22: with axis \"A19\" the matrix has 1,048,576 cases"));
}

TEST_F(SweepFileTest, BudgetsAndExpectedFailuresDecideTheVerdict) {
  const SweepFile sweep = read(R"(
model: m
matrix: {N: [fast, planned]}
rules:
  - {when: {N: fast}, max: {cycles: 100}, min: {fps: 5}}
  - {when: {N: planned}, fails: unsupported-operator, reason: later}
)");
  const auto verdict = [&](const char* name, const reports::Result& result) -> std::string {
    reports::Case each{result, {{"N", name}}};
    judge(sweep, each);
    return each.expected_failure.value_or(each.result.passed() ? "passed"
                                                               : each.result.failure->note());
  };
  EXPECT_EQ(verdict("fast", {.cycles = 100, .fps = 5}), "passed");
  EXPECT_EQ(verdict("fast", {.cycles = 101}),
            "check: over-budget: cycles is 101, and its max is 100; fps is not measured, and its "
            "min is 5");
  EXPECT_EQ(verdict("planned", {.failure = {{"import", "unsupported-operator", ""}}}), "later");
  EXPECT_THAT(verdict("planned", {.failure = {{"run", "deadlock", ""}}}), HasSubstr("deadlock"));
  EXPECT_THAT(verdict("planned", {}), HasSubstr("unexpected-pass"));
}

}  // namespace
}  // namespace slipway::sweeps
