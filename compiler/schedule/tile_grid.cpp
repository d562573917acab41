#include "compiler/schedule/tile_grid.hpp"

#include <algorithm>

namespace slipway::compiler {

TileGrid::TileGrid(const Problem& problem, const Plan& plan, const Tiling& tiling,
                   const std::vector<int>& tiles)
    : problem_(problem), plan_(plan), tiling_(tiling) {
  for (int64_t index = 0; index < tiling.tiles; ++index) {
    Member& member = members_.emplace_back();
    member.tile = tiles.at(index);
    int64_t rest = index;
    int64_t partners = 1;
    for (int loop = problem.kernel.loop_count() - 1; loop >= 0; --loop) {
      member.coordinates[loop] = rest % plan.split[loop];
      rest /= plan.split[loop];
      if (!problem.reduces(loop)) continue;
      member.partner += static_cast<int>(member.coordinates[loop] * partners);
      partners *= plan.split[loop];
    }
  }
}

std::optional<Block> TileGrid::block_of(const Member& member, const PerLoop<int64_t>& indices,
                                        uint32_t loops) const {
  Block block;
  for (int loop = 0; loop < problem_.kernel.loop_count(); ++loop) {
    const int64_t index = (loops >> loop & 1) != 0 ? indices[loop] : 0;
    int64_t end = problem_.kernel.loops[loop].extent;
    if ((plan_.dealt >> loop & 1) != 0) {
      block.first[loop] =
          (index * plan_.split[loop] + member.coordinates[loop]) * plan_.block[loop];
    } else {
      const int64_t start = member.coordinates[loop] * tiling_.share[loop];
      block.first[loop] = start + index * plan_.block[loop];
      end = std::min(end, start + tiling_.share[loop]);
    }
    block.sizes[loop] = std::min(plan_.block[loop], end - block.first[loop]);
    if (block.sizes[loop] <= 0) return std::nullopt;
  }
  return block;
}

std::vector<std::vector<const TileGrid::Member*>> TileGrid::groups_by(uint32_t loops) const {
  std::vector<std::vector<const Member*>> groups;
  for (const Member& member : members_) {
    size_t group = 0;
    for (int loop = 0; loop < problem_.kernel.loop_count(); ++loop) {
      if ((loops >> loop & 1) != 0) group = group * plan_.split[loop] + member.coordinates[loop];
    }
    if (group >= groups.size()) groups.resize(group + 1);
    groups[group].push_back(&member);
  }
  return groups;
}

}  // namespace slipway::compiler
