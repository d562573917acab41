#pragma once

#include <vector>

#include "compiler/schedule/slot_cursor.hpp"

namespace slipway::compiler {

/// Where a region's slots are in each tile.
struct LocalLayout {
  std::vector<SlotCursor> loads;
  std::vector<SlotCursor> steps;
  SlotCursor partial_sums;

  SlotCursor& of(const Source& source) { return (source.is_load() ? loads : steps)[source.index]; }
};

/// Regions take turns to build from the bottom and from the top of the free memory, constants
/// first. So the next region's weights can arrive while this one runs, if the two leave room.
LocalLayout lay_out_slots(const Problem& problem, const Plan& plan, const Tiling& tiling,
                          bool from_top);

}  // namespace slipway::compiler
