#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

namespace slipway::platform {

class BackEnd;
struct Machine;

/// Gives the RTL for the queue with this number, or null.
using BackEndFactory = std::function<std::unique_ptr<BackEnd>(Machine& machine, int queue)>;

struct DatapathOptions {
  /// Perturbs latencies, in the same way in every job, and makes the check for hazards strict.
  std::optional<uint64_t> jitter_seed;
  BackEndFactory rtl;  ///< From load_rtl. May be empty.
};

}  // namespace slipway::platform
