#include "compiler/planning/placement.hpp"

#include <algorithm>

#include "support/arithmetic.hpp"
#include "support/error.hpp"

namespace slipway::compiler {
namespace {

constexpr int64_t buffer_alignment = 64;
constexpr int64_t smallest_slab = 2048;

/// Packs ranges that are each held from one kernel to another, first fit.
class LifetimePool {
 public:
  explicit LifetimePool(int64_t capacity) : capacity_(capacity) {}

  std::optional<int64_t> allocate(int64_t bytes, const Home& home) {
    int64_t offset = 0;
    auto next = held_.begin();
    for (; next != held_.end() && next->begin < offset + bytes; ++next) {
      const bool coexist = next->first <= home.last_kernel && home.first_kernel <= next->last;
      if (coexist) offset = std::max(offset, next->end);
    }
    if (offset + bytes > capacity_) return std::nullopt;
    held_.insert(std::ranges::upper_bound(held_, offset, {}, &Held::begin),
                 {offset, offset + bytes, home.first_kernel, home.last_kernel});
    return offset;
  }

 private:
  struct Held {
    int64_t begin;
    int64_t end;
    int first;
    int last;
  };
  int64_t capacity_;
  std::vector<Held> held_;  ///< By `begin`.
};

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

std::vector<Home> lifetimes_of(const KernelProgram& program) {
  std::vector<Home> homes(program.buffers.size());
  for (int index = 0; index < std::ssize(program.kernels); ++index) {
    for (const int buffer : buffers_read(program.kernels[index])) homes[buffer].last_kernel = index;
    for (const Store& store : program.kernels[index].stores) {
      Home& home = homes[store.destination.buffer];
      if (home.first_kernel < 0) home.first_kernel = index;
      home.last_kernel = index;
    }
  }
  return homes;
}

/// A gather may read anywhere in its data, which therefore has to be in one piece.
std::vector<bool> gathered_buffers(const KernelProgram& program) {
  std::vector<bool> gathered(program.buffers.size());
  for (const Kernel& kernel : program.kernels) {
    for (const Operand& load : kernel.loads) {
      if (load.indexed()) gathered[load.buffer] = true;
    }
  }
  return gathered;
}

void place_tensors(const KernelProgram& program, std::vector<Home>& homes) {
  const size_t tensors = program.inputs.size() + program.outputs.size();
  if (tensors > spec::base::count - spec::base::first_tensor) {
    throw Refusal("does-not-fit", "the model has {} inputs and outputs; the device takes {}",
                  tensors, spec::base::count - spec::base::first_tensor);
  }
  uint16_t entry = spec::base::first_tensor;
  for (const auto* list : {&program.inputs, &program.outputs}) {
    for (const NamedView& tensor : *list) {
      const int buffer = tensor.view.buffer;
      homes[buffer].slabs = {{{entry++, 0}, program.buffers[buffer].bytes()}};
    }
  }
}

}  // namespace

Placement place_buffers(const KernelProgram& program, const spec::Target& target) {
  Placement placement{.homes = lifetimes_of(program)};
  placement.l2_free.assign(program.kernels.size(), target.l2.size);
  placement.local_free.assign(program.kernels.size(), target.local.size);
  place_tensors(program, placement.homes);

  std::vector<int> temporaries = natural_order(program.buffers.size());
  std::erase_if(temporaries, [&](int buffer) {
    return program.buffers[buffer].kind != Buffer::Kind::temporary ||
           placement.homes[buffer].first_kernel < 0;
  });
  std::ranges::stable_sort(temporaries, std::greater<>(),
                           [&](int buffer) { return program.buffers[buffer].bytes(); });

  // A quarter of L2 always stays free for prefetching, and half of a tile for its blocks.
  Stripes l2{Memory::l2, target.clusters, target.l2.size, spec::l2_address,
             LifetimePool(target.l2.size * 3 / 4)};
  Stripes local{Memory::local, target.tiles(), target.local.size, spec::local_address,
                LifetimePool(target.local.size / 2)};
  LifetimePool workspace(target.external.size);
  const std::vector<bool> gathered = gathered_buffers(program);
  const int64_t constants = constant_bytes(program);
  for (const int index : temporaries) {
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

    const int64_t reserved = round_up(buffer.bytes(), buffer_alignment);
    const std::optional<int64_t> offset = workspace.allocate(reserved, home);
    if (!offset) {
      throw Refusal("does-not-fit",
                    "node \"{}\": its {} bytes of results do not fit in external memory beside the "
                    "other live tensors; raise external.size",
                    program.layers[program.kernels[home.first_kernel].layer].name, buffer.bytes());
    }
    home.slabs = {{spec::Address{spec::base::workspace, 0} + *offset, buffer.bytes()}};
    placement.workspace_bytes = std::max(placement.workspace_bytes, *offset + reserved);
  }
  return placement;
}

}  // namespace slipway::compiler
