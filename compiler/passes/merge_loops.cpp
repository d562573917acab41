#include <algorithm>

#include "compiler/passes/passes.hpp"

namespace slipway::compiler {
namespace {

std::vector<Operand*> operands_of(Kernel& kernel) {
  std::vector<Operand*> operands;
  operands.reserve(kernel.loads.size() + kernel.stores.size());
  for (Operand& load : kernel.loads) operands.push_back(&load);
  for (Store& store : kernel.stores) operands.push_back(&store.destination);
  return operands;
}

const Axis* plain_axis(const Operand& operand, int loop) {
  for (const Axis& axis : operand.axes) {
    if (axis.plain() && axis.terms[0].loop == loop) return &axis;
  }
  return nullptr;
}

bool walks_as_one(const Operand& operand, int outer, int64_t inner_extent) {
  if (outer == 0 && operand.fill_stride != 0) return false;
  if (!operand.follows(outer) && !operand.follows(outer + 1)) return true;
  const Axis* outer_axis = plain_axis(operand, outer);
  const Axis* inner_axis = plain_axis(operand, outer + 1);
  return outer_axis != nullptr && inner_axis != nullptr &&
         outer_axis->stride == inner_axis->stride * inner_extent;
}

void erase_loop(Kernel& kernel, int loop) {
  for (Operand* operand : operands_of(kernel)) {
    std::erase_if(operand->axes,
                  [&](const Axis& axis) { return axis.plain() && axis.terms[0].loop == loop; });
    for (Axis& axis : operand->axes) {
      std::erase_if(axis.terms, [&](const Axis::Term& term) { return term.loop == loop; });
      for (Axis::Term& term : axis.terms) term.loop -= term.loop > loop ? 1 : 0;
    }
  }
  kernel.loops.erase(kernel.loops.begin() + loop);
}

/// A product keeps m, n and k whatever their extents, since mappings name them.
bool is_idle(const Kernel& kernel, const Loop& loop) {
  const bool named = loop.name == "m" || loop.name == "n" || loop.name == "k";
  return loop.extent == 1 && !(kernel.is_product() && named);
}

}  // namespace

void merge_loops(Kernel& kernel, int kept) {
  for (int loop = kernel.loop_count() - 1; loop >= 0; --loop) {
    if (is_idle(kernel, kernel.loops[loop])) erase_loop(kernel, loop);
  }
  for (int outer = kernel.loop_count() - 2; outer >= kept; --outer) {
    Loop& inner = kernel.loops[outer + 1];
    const auto mergeable = [&](const Operand* operand) {
      return walks_as_one(*operand, outer, inner.extent);
    };
    if (kernel.loops[outer].role != inner.role) continue;
    if (!std::ranges::all_of(operands_of(kernel), mergeable)) continue;
    inner.extent *= kernel.loops[outer].extent;
    if (kernel.is_product() && inner.name == "x") inner.name = "m";
    erase_loop(kernel, outer);
  }
}

void merge_all_loops(KernelProgram& program, int kept) {
  for (Kernel& kernel : program.kernels) merge_loops(kernel, kept);
}

}  // namespace slipway::compiler
