#include "support/units.hpp"

#include <gtest/gtest.h>

#include "support/text.hpp"
#include "testbench/fixtures/error_of.hpp"

namespace slipway {
namespace {

TEST(Units, SizesAreBinaryInAnySpelling) {
  for (const char* text : {"4MB", "4 MiB", "4mb", " 4096 KB ", "4194304"}) {
    EXPECT_EQ(parse_size(text, ""), 4194304) << text;
  }
  EXPECT_EQ(format_size(parse_size("1.5MB", "")), "1536KiB");
  EXPECT_EQ(approximate_size(12404654), "11.83 MiB");
}

TEST(Units, RatesAndTimesFollowTheClock) {
  EXPECT_EQ(parse_rate("100 GBps", "").bytes_per_cycle(2e9), 50);
  EXPECT_EQ(parse_rate("1GiB/s", "").bytes, 1073741824);
  EXPECT_EQ(parse_rate("64 b/cycle", "").bytes_per_cycle(2e9), 64);
  EXPECT_EQ(parse_duration("100ns", "").cycles(parse_frequency("1.7 GHz", "")), 170);
  EXPECT_EQ(parse_duration("20", "").cycles(1e9), 20);
  EXPECT_EQ(parse_duration("0", "").cycles(1e9), 0);
}

TEST(Units, PrintingGivesBackWhatWasWritten) {
  for (const char* text : {"128GiB/s", "25.6GB/s", "64B/cycle"}) {
    EXPECT_EQ(format_rate(parse_rate(text, "")), text);
  }
  for (const char* text : {"1.7GHz", "800MHz"}) {
    EXPECT_EQ(format_frequency(parse_frequency(text, "")), text);
  }
  EXPECT_EQ(format_duration(parse_duration("1.5us", "")), "1500ns");
}

TEST(Units, NonsenseIsRefused) {
  EXPECT_EQ(error_of([] { parse_size("4 GHz", "l2.size"); }),
            "bad-value: l2.size: \"4 GHz\" is not a size such as 256KB or 4MB");
  for (const char* text : {"", "-1MB", "nan", "inf", "1e30MB", "0.5B", "1,5MB"}) {
    EXPECT_THROW(parse_size(text, ""), Refusal) << text;
  }
  EXPECT_THROW(parse_rate("64", ""), Refusal);
  EXPECT_THROW(parse_frequency("1.7", ""), Refusal);
}

TEST(Text, CommasGroupThousands) {
  EXPECT_EQ(with_commas(999), "999");
  EXPECT_EQ(with_commas(-123456), "-123,456");
  EXPECT_EQ(with_commas(1814073344), "1,814,073,344");
}

}  // namespace
}  // namespace slipway
