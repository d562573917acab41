#pragma once

#include <cstdint>
#include <optional>

namespace slipway::platform {

struct DatapathOptions {
  std::optional<uint64_t> jitter_seed;  ///< Perturbs latencies, in the same way in every job.
};

}  // namespace slipway::platform
