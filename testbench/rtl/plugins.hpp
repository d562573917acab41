#pragma once

#include <gtest/gtest.h>

#include <string>

namespace slipway::platform {

/// The fixture of tests that need Verilated blocks.
class WithRtl : public testing::Test {
 protected:
  void SetUp() override {
#ifndef SLIPWAY_HAS_RTL
    GTEST_SKIP() << "this build has no RTL: it needs Verilator";
#endif
  }
};

inline std::string test_plugin(const std::string& name) {
  return SLIPWAY_BUILD "/lib/test-plugins/" + name + ".so";
}

}  // namespace slipway::platform
