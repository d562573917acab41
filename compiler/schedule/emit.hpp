#pragma once

#include "compiler/planning/regions.hpp"
#include "compiler/schedule/mover.hpp"
#include "compiler/schedule/programmer.hpp"

namespace slipway::compiler {

/// Appends the loads, engine commands and stores of region number `index`, block by block. All
/// tiles take each step together, so that those which need the same block share one transfer.
void emit_region(const Region& region, int index, Mover& mover, Programmer& programmer,
                 Schedule& schedule);

}  // namespace slipway::compiler
