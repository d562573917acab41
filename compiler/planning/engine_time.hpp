#pragma once

#include "compiler/planning/plan.hpp"

namespace slipway::compiler {

/// Commands cost fetching, and simulating. This tips near ties toward fewer.
inline constexpr double cycles_per_command = 6;

/// What the fullest tile's engines spend on its share, by the platform's own cost code.
struct EngineTime {
  double matrix = 0;
  double vector = 0;
  double first_block = 0;  ///< One command of the head.
  double last_block = 0;   ///< What follows the head for one block.
  double local_bytes = 0;
  double commands = 0;

  /// No plan with these blocks is faster, whatever its order and buffering.
  double lower_bound() const;
};

/// Of the steps that follow the head, which do not depend on the blocks of a reduction.
EngineTime tail_time(const Problem& problem, const Plan& plan, const Tiling& tiling);

EngineTime with_head(EngineTime tail, const Problem& problem, const Plan& plan,
                     const Tiling& tiling);

}  // namespace slipway::compiler
