#pragma once

#include <ranges>
#include <span>
#include <vector>

#include "compiler/planning/plan.hpp"

namespace slipway::compiler {

/// Follows which slot a load's or a step's block is in as the loops advance. All tiles of a region
/// use the same offsets, which is what lets one transfer be multicast.
class SlotCursor {
 public:
  /// A new group starts whenever a loop in `group_loops` advances. Within one, the loops in
  /// `block_loops` pick the slot. Both have a bit per loop.
  SlotCursor(const Slots& slots, uint32_t group_loops, uint32_t block_loops)
      : slots_(slots), group_loops_(group_loops), block_loops_(block_loops) {}

  const Slots& slots() const { return slots_; }
  uint32_t block_loops() const { return block_loops_; }
  void place_at(int64_t offset) { base_ = offset; }

  /// Returns whether the block at these indices has yet to be put in its slot. It has been after.
  bool move_to(const PerLoop<int64_t>& indices, const PerLoop<int64_t>& trips) {
    const int64_t group = flatten(indices, trips, group_loops_);
    if (group != group_) {
      group_ = group;
      copy_ = (copy_ + 1) % slots_.copies;
      filled_.assign(slots_.resident, false);
    }
    slot_ = flatten(indices, trips, block_loops_);
    const bool empty = !filled_.at(slot_);
    filled_[slot_] = true;
    return empty;
  }

  int64_t group_offset() const { return base_ + copy_ * slots_.resident * slots_.bytes; }
  int64_t offset() const { return group_offset() + slot_ * slots_.bytes; }

 private:
  static int64_t flatten(const PerLoop<int64_t>& indices, const PerLoop<int64_t>& trips,
                         uint32_t loops) {
    int64_t flat = 0;
    for (int loop = 0; loops >> loop != 0; ++loop) {
      if ((loops >> loop & 1) != 0) flat = flat * trips[loop] + indices[loop];
    }
    return flat;
  }

  Slots slots_;
  uint32_t group_loops_;
  uint32_t block_loops_;
  int64_t base_ = 0;
  int64_t group_ = -1;
  int64_t copy_ = -1;
  int64_t slot_ = 0;
  std::vector<bool> filled_;
};

/// Steps `indices` to the next iteration of the loops that are set in `loops`, nested in `order`.
/// Returns false after the last.
inline bool advance(PerLoop<int64_t>& indices, const PerLoop<int64_t>& trips,
                    std::span<const int> order, uint32_t loops) {
  for (const int loop : std::views::reverse(order)) {
    if ((loops >> loop & 1) == 0) continue;
    if (++indices[loop] < trips[loop]) return true;
    indices[loop] = 0;
  }
  return false;
}

}  // namespace slipway::compiler
