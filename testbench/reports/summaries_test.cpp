#include "reports/sweep/summaries.hpp"

#include <gmock/gmock.h>

#include "support/files.hpp"
#include "testbench/fixtures/error_of.hpp"
#include "testbench/fixtures/scratch_folder.hpp"
#include "testbench/reports/sample_sweep.hpp"

namespace slipway::reports {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const FailureRecord deadlock = {"run", "deadlock", "tile3,1 matrix waits on semaphore 4"};

SweepResults large_sweep() {
  std::vector<Case> cases(400);
  for (int size = 0; size < 400; ++size) {
    cases[size] = size % 4 == 0 ? failed_case(size, deadlock) : passed_case(size);
  }
  return sweep_of(cases);
}

TEST(Markdown, HasTheDocumentedShape) {
  EXPECT_THAT(
      summary_markdown(sweep_of({passed_case(64), failed_case(128, deadlock)})),
      AllOf(
          HasSubstr("| run: deadlock | 1 | tile3,1 matrix waits on semaphore 4 |\n"),
          HasSubstr("| HW | M | Status | Note |\n|---|---|---|---|\n"
                    "| single-core | 64 | ✅ success |  |\n"
                    "| single-core | 128 | ❌ failed | run: deadlock: tile3,1 matrix waits on "
                    "semaphore 4 |\n\n**Totals:** ✅ `1`  •  ❌ `1`  •  All: `2`\n"),
          HasSubstr("<details><summary><strong>[single-core] M=64</strong></summary>\n\n| Tile |"),
          HasSubstr("| tile2,1 | 8 | 12,808 | 1,134.00 | 28.90 | 45.15 | 20.47 | 31.98 |"),
          HasSubstr("slipway run it"), HasSubstr("the log's end")));
}

TEST(Markdown, TheHeadingSaysWhereAndWhen) {
  SweepResults results = sweep_of({passed_case(1)});
  results.origin = {"Nightly",     "4f4d66b",
                    "runner-7",    "12",
                    "2",           "https://ci.example/runs/9",
                    1'700'000'000, {"UTC", "Asia/Tokyo"}};
  EXPECT_THAT(summary_markdown(results),
              AllOf(HasSubstr("Nightly"), HasSubstr("4f4d66b"), HasSubstr("runner-7"),
                    HasSubstr("12, attempt 2"), HasSubstr("(https://ci.example/runs/9)"),
                    HasSubstr("2023-11-14 22:13:20 UTC / 2023-11-15 07:13:20 JST")));
}

TEST(Markdown, ShrinksStepByStep) {
  const SweepResults results = large_sweep();
  EXPECT_THAT(summary_markdown(results, 25'000),
              AllOf(Not(HasSubstr("<details>")), HasSubstr("✅ success")));
  EXPECT_THAT(summary_markdown(results, 12'000),
              AllOf(Not(HasSubstr("✅ success")), HasSubstr("❌ failed")));
  EXPECT_THAT(summary_markdown(results, 1000),
              AllOf(Not(HasSubstr("❌ failed")), HasSubstr("| run: deadlock | 100 |")));
  for (const int64_t limit : {1, 20, 200, 1000, 12'000, 60'000}) {
    EXPECT_LE(std::ssize(summary_markdown(results, limit)), limit);
  }
}

TEST(Summaries, TheStepSummaryKeepsWhatItHadAndStaysUnderTheLimit) {
  const ScratchFolder folder;
  const std::string earlier(step_summary_limit - 2000, 'x');
  write_file(folder / "step.md", earlier);
  ::setenv("GITHUB_STEP_SUMMARY", (folder / "step.md").c_str(), 1);
  write_summaries(large_sweep(), folder.path(), {.charts = false});
  ::unsetenv("GITHUB_STEP_SUMMARY");
  const std::string step(text_of(read_file(folder / "step.md")));
  EXPECT_LE(std::ssize(step), step_summary_limit);
  EXPECT_THAT(step.substr(earlier.size() - 1), HasSubstr("x\n\n## ❌ GEMM"));
}

TEST(Summaries, HostileTextStaysTextInEveryFormat) {
  const std::string hostile = "=a|`b`<script>\nc";
  Case each = failed_case(1, {"run", "fault", hostile});
  each.params[0].second = hostile;
  SweepResults results = sweep_of({each});
  results.sweeps[0].name = hostile;
  EXPECT_THAT(
      summary_markdown(results),
      AllOf(Not(HasSubstr("<script>")), HasSubstr(R"(| =a\|\`b\`&lt;script&gt;<br>c | 1 |)")));
  EXPECT_THAT(summary_html(results, false), Not(HasSubstr("`<script>")));
  EXPECT_THAT(summary_junit(results), HasSubstr("name=\"=a|`b`&lt;script&gt;&#10;c\""));
  EXPECT_THAT(summary_csv(results), HasSubstr("\n\"'=a|`b`<script>\nc\",1,failed,"));
}

TEST(Summaries, OutcomesAreCountedApart) {
  std::vector<Case> cases = {passed_case(1), failed_case(2, deadlock), failed_case(3, deadlock),
                             failed_case(4, {"device", "device-busy", "it is in use"})};
  cases[0].attempts = 2;
  cases[0].result.checked = false;
  cases[1].expected_failure = "planned";
  EXPECT_THAT(summary_markdown(sweep_of(cases)),
              AllOf(HasSubstr("✅ `1`  •  ❌ `1`  •  Expected failures: `1`  •  No device: `1`"),
                    HasSubstr("flaky: passed on attempt 2; not checked")));
  EXPECT_THAT(summary_junit(sweep_of(cases)),
              HasSubstr(R"(tests="4" failures="1" errors="1" skipped="1")"));
}

TEST(Results, ReadBackAsWritten) {
  const std::string json = to_json(sweep_of({passed_case(64), failed_case(128, deadlock)}));
  EXPECT_THAT(json, HasSubstr(R"("params":{"HW":"single-core","M":64})"));
  EXPECT_EQ(to_json(parse_sweep_results(json, "r.json")), json);
}

TEST(Results, OtherFilesAreRefused) {
  for (const char* text :
       {"", "[]", R"({"format": 2, "cases": []})", R"({"format": 1, "cases": 3})",
        R"({"format": 1, "cases": [{"cycles": "many"}]})"}) {
    EXPECT_THAT(error_of([&] { parse_sweep_results(text, "r.json"); }),
                HasSubstr("bad-result: r.json: "));
  }
}

}  // namespace
}  // namespace slipway::reports
