#include <algorithm>

#include "compiler/passes/passes.hpp"

namespace slipway::compiler {
namespace {

std::vector<int> result_loops(const Kernel& kernel) {
  std::vector<int> loops = natural_order(kernel.loops.size());
  std::erase_if(loops, [&](int loop) { return kernel.loops[loop].reduces(); });
  return loops;
}

std::vector<int> loops_along(const Operand& operand) {
  std::vector<int> loops;
  for (const Axis& axis : operand.axes) {
    if (!axis.terms.empty()) loops.push_back(axis.terms[0].loop);
  }
  return loops;
}

int innermost_loop(const Kernel& kernel, const std::vector<int>& layout) {
  const auto found = std::find_if(layout.rbegin(), layout.rend(),
                                  [&](int loop) { return kernel.loops[loop].extent > 1; });
  return found == layout.rend() ? -1 : *found;
}

/// Whether the value lies, or can be made to lie, along the same innermost loop as `wanted`.
bool adopt_layout(Kernel& kernel, const Source& value, const std::vector<int>& wanted) {
  if (value.kind == Source::Kind::immediate) return false;
  if (value.is_step() && kernel.steps[value.index].layout.empty()) {
    kernel.steps[value.index].layout = wanted;
  }
  const std::vector<int> layout =
      value.is_step() ? kernel.steps[value.index].layout : loops_along(kernel.loads[value.index]);
  return innermost_loop(kernel, layout) == innermost_loop(kernel, wanted);
}

void choose_layout(Kernel& kernel) {
  // The engines produce a head in the order of the loops.
  if (kernel.has_head()) kernel.steps[0].layout = result_loops(kernel);
  for (Store& store : kernel.stores) {
    const std::vector<int> wanted = loops_along(store.destination);
    if (adopt_layout(kernel, store.value, wanted)) continue;
    const ElementType type = store.value.type;
    kernel.steps.push_back(
        {.inputs = {store.value}, .type = type, .layer = store.layer, .layout = wanted});
    store.value = {Source::Kind::step, static_cast<int>(kernel.steps.size()) - 1, type};
  }
  for (Step& step : kernel.steps) {
    if (step.layout.empty()) step.layout = result_loops(kernel);
  }
}

}  // namespace

void choose_layouts(KernelProgram& program) {
  for (Kernel& kernel : program.kernels) choose_layout(kernel);
}

}  // namespace slipway::compiler
