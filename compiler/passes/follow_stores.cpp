#include <algorithm>

#include "compiler/passes/passes.hpp"

namespace slipway::compiler {
namespace {

void renumber_loops(Operand& operand, const std::vector<int>& positions) {
  for (Axis& axis : operand.axes) {
    for (Axis::Term& term : axis.terms) term.loop = positions[term.loop];
  }
}

}  // namespace

void follow_stores(KernelProgram& program) {
  for (Kernel& kernel : program.kernels) {
    if (kernel.has_head()) continue;
    std::vector<int> order = natural_order(kernel.loops.size());
    std::ranges::stable_sort(order, std::greater<>(), [&](int loop) {
      return kernel.stores.back().destination.stride_along(loop);
    });
    std::vector<int> positions(order.size());
    std::vector<Loop> loops;
    for (const int loop : order) {
      positions[loop] = static_cast<int>(loops.size());
      loops.push_back(kernel.loops[loop]);
    }
    kernel.loops = std::move(loops);
    for (Operand& load : kernel.loads) renumber_loops(load, positions);
    for (Store& store : kernel.stores) renumber_loops(store.destination, positions);
  }
}

}  // namespace slipway::compiler
