#include <gtest/gtest.h>

#include "support/files.hpp"
#include "testbench/fixtures/systemc_main.hpp"
#include "testbench/fuzz/targets/targets.hpp"

namespace slipway::fuzz {

void PrintTo(const Target& target, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << target.name;
}

namespace {

using Fuzzer = testing::TestWithParam<Target>;

TEST_P(Fuzzer, AcceptsItsSeedsAndSurvivesItsFindings) {
  const Target& target = GetParam();
  for (const Bytes& seed : target.seeds()) EXPECT_NO_THROW(target.run(seed));
  std::error_code none;
  for (const auto& file : std::filesystem::directory_iterator(
           SLIPWAY_SOURCE "/testbench/fuzz/findings/" + target.name, none)) {
    EXPECT_NO_THROW(accepts(target, read_file(file))) << file;
  }
}
INSTANTIATE_TEST_SUITE_P(Each, Fuzzer, testing::ValuesIn(all_targets()));

}  // namespace
}  // namespace slipway::fuzz
