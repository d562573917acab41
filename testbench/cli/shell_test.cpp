// The program in a user's shell: its help, its completion, and unusual paths and locales.

#include "testbench/cli/command_test.hpp"

namespace slipway {
namespace {

using testing::HasSubstr;
using Shell = CommandTest;

TEST_F(Shell, HelpHasExamplesAndTheVersionIsKnown) {
  EXPECT_THAT(slipway({"--help"}).output, HasSubstr("  slipway run zoo:resnet18-int8\n"));
  for (const std::string command :
       {"run", "compile", "sweep", "report", "targets", "models", "serve", "selftest"}) {
    EXPECT_THAT(slipway({command, "--help"}).output, HasSubstr("Examples:\n  slipway " + command));
  }
  EXPECT_THAT(slipway({"--version"}).output, testing::MatchesRegex("slipway [0-9.]+\n"));
}

TEST_F(Shell, BashCompletesCommandsOptionsAndValues) {
  const auto complete = [&](const std::string& line, const std::string& last) {
    const std::string script = R"(source "$0"; COMP_LINE=$2 COMP_POINT=${#2}; _slipway "$1" "$3"
                                  echo -n "${COMPREPLY[*]}")";
    return run_process(
               {.arguments = {"bash", "-c", script, source_folder / "cli/completion/bash/slipway",
                              slipway_program(), line, last}})
        .output;
  };
  EXPECT_EQ(complete("slipway s", "s"), "sweep serve selftest");
  EXPECT_EQ(complete("slipway run x --lo", "--lo"), "--lockstep");
  EXPECT_EQ(complete("slipway run --target pi", "pi"), "pim-a pim-b pim-c");
  EXPECT_EQ(complete("slipway run --objective ", ""), "latency throughput");
  EXPECT_EQ(complete("slipway run --set l2.s", "l2.s"), "l2.size=");
  EXPECT_EQ(complete("slipway run zoo:vg", "vg"), "vgg8 vgg8-int8");
  EXPECT_EQ(complete("slipway run --input ", ""), "") << "which leaves it to file names";
}

TEST_F(Shell, SpacesAccentsAndADecimalCommaChangeNothing) {
  const std::filesystem::path home = folder / "mes modèles, été";
  write_model(home / "réseau 1.onnx");
  write_file(home / "ma cible.yaml", "base: npu-1k\nclock: 1.5GHz\n");
  write_file(home / "ma série.yaml",
             "model: réseau 1.onnx\ntarget: ma cible.yaml\nno-charts: false\n"
             "tolerance: ${T}\nmatrix: {T: [0.001, 0.5]}\n");
  ASSERT_TRUE(
      run_process({.arguments = {"localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder / "de"}})
          .status.succeeded());
  const auto sweep = [&](const std::string& locale) {
    ProcessOptions options = slipway_in(home, {"sweep", "ma série.yaml", "--out", "à " + locale});
    options.environment.insert(options.environment.end(),
                               {"LC_ALL=" + locale, "LOCPATH=" + folder.path().string()});
    const ProcessOutput run = run_process(options);
    EXPECT_TRUE(run.status.succeeded()) << run.errors;
    EXPECT_THAT(run.errors, testing::Not(HasSubstr("warning")));
    EXPECT_THAT(text_in(home / ("à " + locale) / "report.html"), HasSubstr("data:image/png"));
    const std::string summary = text_in(home / ("à " + locale) / "summary.md");
    return summary.substr(summary.find("### Cases"));
  };
  EXPECT_EQ(sweep("de"), sweep("C"));
}

}  // namespace
}  // namespace slipway
