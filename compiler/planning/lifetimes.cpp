#include "compiler/planning/lifetimes.hpp"

#include <algorithm>

#include "support/arithmetic.hpp"
#include "support/error.hpp"

namespace slipway::compiler {
namespace {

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

std::optional<int64_t> LifetimePool::find(int64_t bytes, const Home& home) const {
  int64_t offset = 0;
  for (auto next = held_.begin(); next != held_.end() && next->begin < offset + bytes; ++next) {
    const bool coexist = next->first <= home.last_kernel && home.first_kernel <= next->last;
    if (coexist) offset = std::max(offset, next->end);
  }
  if (offset + bytes > capacity_) return std::nullopt;
  return offset;
}

std::optional<int64_t> LifetimePool::allocate(int64_t bytes, const Home& home) {
  const std::optional<int64_t> offset = find(bytes, home);
  if (offset) {
    held_.insert(std::ranges::upper_bound(held_, *offset, {}, &Held::begin),
                 {*offset, *offset + bytes, home.first_kernel, home.last_kernel});
  }
  return offset;
}

Placement empty_placement(const KernelProgram& program, const spec::Target& target) {
  Placement placement{.homes = lifetimes_of(program)};
  placement.l2_free.assign(program.kernels.size(), target.l2.size);
  placement.local_free.assign(program.kernels.size(), target.local.size);
  place_tensors(program, placement.homes);
  return placement;
}

std::vector<int> temporaries_of(const KernelProgram& program, const Placement& placement) {
  std::vector<int> temporaries = natural_order(program.buffers.size());
  std::erase_if(temporaries, [&](int buffer) {
    return program.buffers[buffer].kind != Buffer::Kind::temporary ||
           placement.homes[buffer].first_kernel < 0;
  });
  std::ranges::stable_sort(temporaries, std::greater<>(),
                           [&](int buffer) { return program.buffers[buffer].bytes(); });
  return temporaries;
}

std::vector<bool> gathered_buffers(const KernelProgram& program) {
  std::vector<bool> gathered(program.buffers.size());
  for (const Kernel& kernel : program.kernels) {
    for (const Operand& load : kernel.loads) {
      if (load.indexed()) gathered[load.buffer] = true;
    }
  }
  return gathered;
}

void spill(const KernelProgram& program, int buffer, LifetimePool& workspace,
           Placement& placement) {
  Home& home = placement.homes[buffer];
  const int64_t bytes = program.buffers[buffer].bytes();
  const int64_t reserved = round_up(bytes, buffer_alignment);
  const std::optional<int64_t> offset = workspace.allocate(reserved, home);
  if (!offset) {
    throw Refusal("does-not-fit",
                  "node \"{}\": its {} bytes of results do not fit in external memory beside the "
                  "other live tensors; raise external.size",
                  program.layers[program.kernels[home.first_kernel].layer].name, bytes);
  }
  home.slabs = {{spec::Address{spec::base::workspace, 0} + *offset, bytes}};
  placement.workspace_bytes = std::max(placement.workspace_bytes, *offset + reserved);
}

}  // namespace slipway::compiler
