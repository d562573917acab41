#pragma once

#include <optional>
#include <vector>

#include "compiler/planning/plan.hpp"
#include "compiler/schedule/transfer.hpp"

namespace slipway::compiler {

/// The tiles that share a region, and the part of each loop that each has.
class TileGrid {
 public:
  struct Member {
    int tile = 0;

    PerLoop<int64_t> coordinates{};  ///< Which share of each loop.
    int partner = 0;                 ///< Among those that share a reduction. Partner 0 finishes it.
  };

  TileGrid(const Problem& problem, const Plan& plan, const Tiling& tiling,
           const std::vector<int>& tiles);

  const std::vector<Member>& members() const { return members_; }

  /// The member's block at these block indices, if its share reaches that far in the loops that
  /// are set in `loops`.
  std::optional<Block> block_of(const Member& member, const PerLoop<int64_t>& indices,
                                uint32_t loops) const;

  /// Sorts the members into those that have the same share of each loop that is set in `loops`.
  std::vector<std::vector<const Member*>> groups_by(uint32_t loops) const;

 private:
  const Problem& problem_;
  const Plan& plan_;
  const Tiling& tiling_;
  std::vector<Member> members_;
};

}  // namespace slipway::compiler
