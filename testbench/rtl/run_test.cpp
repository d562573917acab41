#include <gmock/gmock.h>

#include "support/files.hpp"
#include "support/process.hpp"
#include "testbench/fixtures/scratch_folder.hpp"
#include "testbench/rtl/plugins.hpp"

namespace slipway::platform {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

constexpr const char* slipway_program = SLIPWAY_BUILD "/bin/slipway";
constexpr const char* small_product = "gemm:M=70,K=96,N=40,dtype=int8";

class RunWithRtl : public WithRtl {
 protected:
  ProcessOutput run(const std::string& model, const std::vector<std::string>& options) const {
    ProcessOptions program{.arguments = {slipway_program, "run", model, "--json", "--no-charts",
                                         "--out", folder / "out"}};
    program.arguments.insert(program.arguments.end(), options.begin(), options.end());
    return run_process(program);
  }

  ScratchFolder folder;
};

TEST_F(RunWithRtl, ANetworkPassesInLockstepWithStalls) {
  const ProcessOutput result =
      run("zoo:vgg8-int8", {"--target", "npu-4k", "--rtl", "matrix@tile0,1,dma@tile1,0", "--rtl",
                            test_plugin("pooling"), "--lockstep", "--jitter", "1"});
  ASSERT_EQ(result.status.code, 0) << result.errors;
  for (const std::string block : {"dma", "matrix", "vector"}) {
    EXPECT_THAT(result.output, ContainsRegex('"' + block + "\",\\s*\"rtl_commands\": [1-9]"));
  }
}

TEST_F(RunWithRtl, ADifferenceNamesItsLayer) {
  const ProcessOutput result =
      run(small_product, {"--set", "matrix.rows=4", "--set", "matrix.columns=6", "--rtl",
                          test_plugin("wrong-sign"), "--lockstep"});
  EXPECT_EQ(result.status.code, 1);
  EXPECT_THAT(result.output, ContainsRegex("matrix differs in command 0, at cycle .*; in .*layer"));
}

TEST_F(RunWithRtl, FailsIfTheRtlRanNothing) {
  const ProcessOutput result = run("gemm:M=8,K=8,N=8,dtype=bf16", {"--rtl", "matrix"});
  EXPECT_EQ(result.status.code, 1);
  EXPECT_THAT(result.output, HasSubstr("rtl-unused"));
}

TEST_F(RunWithRtl, RefusesOptionsThatCannotApply) {
  for (const std::vector<std::string>& options : std::vector<std::vector<std::string>>{
           {"--lockstep"},
           {"--rtl", "matrix@tile9,9"},
           {"--rtl", test_plugin("small-dma")},
           {"--rtl", "dma", "--waves", folder.path()},
           {"--rtl", "dma", "--waves", folder / "w.fst", "--waves-region", "nowhere"}}) {
    EXPECT_EQ(run(small_product, options).status.code, 2) << options.back();
  }
}

TEST_F(RunWithRtl, WritesWavesForEachBlockAndLessForOneRegion) {
  const auto waves_of = [&](const std::string& name, std::vector<std::string> options) {
    options.insert(options.end(), {"--rtl", "dma@tile0,0", "--waves", folder / name});
    EXPECT_EQ(run("zoo:vgg8-int8", options).status.code, 0);
    return read_file(folder / name);
  };
  const Bytes whole = waves_of("whole.fst", {});
  // An FST file starts with a header block, of type 0 and 329 bytes.
  EXPECT_THAT(Bytes(whole.begin(), whole.begin() + 9),
              testing::ElementsAre(0, 0, 0, 0, 0, 0, 0, 1, 73));
  EXPECT_TRUE(exists(folder / "whole.tile0_0_dma-out0.fst"));
  EXPECT_LT(waves_of("part.fst", {"--waves-region", "1"}).size(), whole.size() / 2);
}

}  // namespace
}  // namespace slipway::platform
