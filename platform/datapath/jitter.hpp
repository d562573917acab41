#pragma once

#include <cstdint>
#include <optional>

namespace slipway::platform {

/// Seeded noise on latencies. Without a seed there is none.
class Jitter {
 public:
  explicit Jitter(std::optional<uint64_t> seed) : seed_(seed) { restart(); }

  void restart() { state_ = seed_.value_or(0); }

  /// Mostly a few cycles, and now and then enough to let a whole command overtake.
  int64_t delay() {
    if (!seed_) return 0;
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;  // Knuth's MMIX generator.
    const auto bits = static_cast<int64_t>(state_ >> 40);
    return bits >> 20 == 0 ? bits % 1024 : bits % 16;
  }

 private:
  std::optional<uint64_t> seed_;
  uint64_t state_ = 0;
};

}  // namespace slipway::platform
