#include "compiler/planning/placement.hpp"

#include <algorithm>

#include "compiler/planning/lifetimes.hpp"
#include "support/arithmetic.hpp"

namespace slipway::compiler {
namespace {

constexpr int64_t smallest_slab = 2048;

/// An equal part for each memory, rounded up to the coarsest rows that waste under a quarter.
int64_t slab_bytes(const Buffer& buffer, int memories) {
  const int64_t part = std::max(ceil_div(buffer.bytes(), memories), smallest_slab);
  if (part >= buffer.bytes()) return buffer.bytes();
  int64_t row = buffer.bytes();
  for (const int64_t extent : buffer.shape) {
    row /= extent;
    if (4 * round_up(part, row) <= 5 * part) break;
  }
  return round_up(part, row);
}

/// The L2s or the local memories.
struct Stripes {
  Memory memory;
  int count;
  int64_t size;
  uint32_t (*address)(const spec::Target&, int);
  LifetimePool pool;
};

bool place_on_chip(const spec::Target& target, const Buffer& buffer, Stripes& stripes,
                   std::vector<int64_t>& free_by_kernel, Home& home) {
  const int64_t slab = slab_bytes(buffer, stripes.count);
  const int64_t reserved = round_up(slab, buffer_alignment);
  const std::optional<int64_t> depth = stripes.pool.allocate(reserved, home);
  if (!depth) return false;
  home.memory = stripes.memory;
  home.offset = stripes.size / buffer_alignment * buffer_alignment - *depth - reserved;
  for (int index = 0; index * slab < buffer.bytes(); ++index) {
    const spec::Address start{spec::base::bus, stripes.address(target, index)};
    home.slabs.push_back({start + home.offset, std::min(slab, buffer.bytes() - index * slab)});
  }
  for (int kernel = home.first_kernel; kernel <= home.last_kernel; ++kernel) {
    free_by_kernel[kernel] = std::min(free_by_kernel[kernel], home.offset);
  }
  return true;
}

}  // namespace

Placement place_buffers(const KernelProgram& program, const spec::Target& target) {
  Placement placement = empty_placement(program, target);

  // A quarter of L2 always stays free for prefetching, and half of a tile for its blocks.
  Stripes l2{Memory::l2, target.clusters, target.l2.size, spec::l2_address,
             LifetimePool(target.l2.size * 3 / 4)};
  Stripes local{Memory::local, target.tiles(), target.local.size, spec::local_address,
                LifetimePool(target.local.size / 2)};
  LifetimePool workspace(target.external.size);
  const std::vector<bool> gathered = gathered_buffers(program);
  const int64_t constants = constant_bytes(program);
  for (const int index : temporaries_of(program, placement)) {
    const Buffer& buffer = program.buffers[index];
    Home& home = placement.homes[index];
    const auto fits = [&](Stripes& stripes, std::vector<int64_t>& free_by_kernel) {
      if (gathered[index] && slab_bytes(buffer, stripes.count) < buffer.bytes()) return false;
      return place_on_chip(target, buffer, stripes, free_by_kernel, home);
    };
    const bool crowds_l2 = constants > target.l2.size * target.clusters &&
                           8 * buffer.bytes() > target.l2.size * target.clusters;
    const bool spares_tiles = 4 * buffer.bytes() <= target.local.size * target.tiles();
    if (crowds_l2 && spares_tiles && fits(local, placement.local_free)) continue;
    if (fits(l2, placement.l2_free) || fits(local, placement.local_free)) continue;
    spill(program, index, workspace, placement);
  }
  return placement;
}

}  // namespace slipway::compiler
