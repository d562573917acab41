#pragma once

#include <cstdint>

#include "platform/engines/work.hpp"

namespace slipway::platform {

/// What the memories at the two ends of a transfer took to answer.
struct Latencies {
  int64_t source = 0;
  int64_t destination = 0;
};

/// Does what an admitted DMA command means, with no timing.
Latencies copy_bytes(const Memories& memories, const Work& work);

}  // namespace slipway::platform
