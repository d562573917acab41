#pragma once

#include <functional>
#include <string>

#include "host/transport/device_options.hpp"

namespace slipway::host {

struct Rung {
  std::string name;
  bool passed = false;
  std::string detail;  ///< What was checked, or what was expected and seen.
};

/// The bring-up ladder. Each rung relies only on those before it, and the first to fail is the last
/// to run. `report` gets each as it ends. Returns whether all passed.
bool selftest(const DeviceOptions& options, const std::function<void(const Rung&)>& report);

}  // namespace slipway::host
