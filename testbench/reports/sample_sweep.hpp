#pragma once

#include <string>

#include "reports/sweep/results.hpp"

namespace slipway::reports {

/// The tile is the one that was measured on silicon for a 64-cubed int16 product.
inline Case passed_case(int64_t size, int64_t cycles = 1000) {
  return {.result = {.checked = true,
                     .model = "gemm:",
                     .model_sha256 = "abc",
                     .cycles = cycles,
                     .tiles = {{"tile2,1", 8, 64 * 64 * 64, 12808, 1134, 64}}},
          .params = {{"HW", "single-core"}, {"M", std::to_string(size)}},
          .index = size,
          .sweep = "GEMM"};
}

inline Case failed_case(int64_t size, const FailureRecord& failure) {
  Case each = passed_case(size);
  each.result = {.failure = failure};
  each.command = "slipway run it";
  each.log_tail = "the log's end";
  return each;
}

inline SweepResults sweep_of(const std::vector<Case>& cases) {
  return {.sweeps = {{.name = "GEMM", .axes = {"HW", "M"}, .cases = cases}}};
}

}  // namespace slipway::reports
