#pragma once

#include <cstdint>

namespace slipway::platform {

/// The most that one burst carries, and the boundary that a bus transaction never crosses.
inline constexpr int64_t burst_bytes = 4096;

/// The cycles over which a burst passes some point, from its first byte to its last.
struct Span {
  double first = 0;
  double last = 0;

  Span later_by(double cycles) const { return {first + cycles, last + cycles}; }
};

/// Rounds up, but not for the error of a sum of fractions.
inline int64_t whole_cycle(double time) { return static_cast<int64_t>(time + 0.999); }

/// What a burst asks of each part of its route. A bank spends a whole word on a part of one, and
/// padding is made at the destination, so the three differ.
struct Load {
  double source_bytes = 0;
  double carried_bytes = 0;
  double destination_bytes = 0;

  Load operator*(double share) const {
    return {source_bytes * share, carried_bytes * share, destination_bytes * share};
  }
};

}  // namespace slipway::platform
