#include <algorithm>

#include "compiler/kernels/loop_edits.hpp"
#include "compiler/passes/passes.hpp"

namespace slipway::compiler {
namespace {

/// Whether the kernel does nothing but copy all of a temporary to an output that is no state.
bool only_copies_out(const KernelProgram& program, const Kernel& kernel) {
  if (!kernel.steps.empty() || kernel.loads.size() != 1 || kernel.stores.size() != 1) return false;
  const Operand& from = kernel.loads[0];
  const Operand& to = kernel.stores[0].destination;
  const auto is_its_state = [&](const std::pair<int, int>& state) {
    return program.outputs[state.first].view.buffer == to.buffer;
  };
  return program.buffers[from.buffer].kind == Buffer::Kind::temporary &&
         program.buffers[to.buffer].kind == Buffer::Kind::output && kernel.conditions.empty() &&
         covers_buffer(program, kernel, from) && covers_buffer(program, kernel, to) &&
         std::ranges::none_of(program.states, is_its_state);
}

/// Where `copy` would take the elements that `writer` stores, if strides can say that.
std::optional<Operand> after_copy(const Kernel& copy, const Kernel& writer, const Operand& stored) {
  const Operand& from = copy.loads[0];
  const Operand& to = copy.stores[0].destination;
  Operand result = stored;
  result.buffer = to.buffer;
  const auto stays = [&](const Axis& axis) {
    return to.stride_along(axis.terms[0].loop) == axis.stride;
  };
  if (std::ranges::all_of(from.axes, stays)) return result;
  if (writer.user_program || !stored.plain()) return std::nullopt;

  result.offset = 0;
  std::vector<int64_t> reach(copy.loops.size());
  for (const Axis& axis : from.axes) {
    const int loop = axis.terms[0].loop;
    reach[loop] = stored.offset / axis.stride % copy.loops[loop].extent;
    result.offset += reach[loop] * to.stride_along(loop);
  }
  for (Axis& axis : result.axes) {
    const auto around = std::ranges::find_if(from.axes, [&](const Axis& other) {
      return axis.stride > 0 && axis.stride % other.stride == 0 &&
             axis.stride < other.stride * copy.loops[other.terms[0].loop].extent;
    });
    if (around == from.axes.end() || axis.start != 0 || axis.terms[0].step != 1)
      return std::nullopt;
    const int loop = around->terms[0].loop;
    const int64_t scale = axis.stride / around->stride;
    reach[loop] += scale * (writer.loops[axis.terms[0].loop].extent - 1);
    if (reach[loop] >= copy.loops[loop].extent) return std::nullopt;
    axis.stride = scale * to.stride_along(loop);
  }
  std::ranges::stable_sort(result.axes, std::greater<>(), &Axis::stride);
  return result;
}

/// Changes all the stores to what `copy` reads, or none.
bool redirect_stores(KernelProgram& program, const Kernel& copy) {
  std::vector<std::pair<Operand*, Operand>> changes;
  for (Kernel& writer : program.kernels) {
    for (Store& store : writer.stores) {
      if (store.destination.buffer != copy.loads[0].buffer) continue;
      std::optional<Operand> direct = after_copy(copy, writer, store.destination);
      if (!direct) return false;
      changes.emplace_back(&store.destination, std::move(*direct));
    }
  }
  for (auto& [destination, direct] : changes) *destination = std::move(direct);
  return true;
}

}  // namespace

void write_outputs_directly(KernelProgram& program) {
  const std::vector<int> readers = read_counts(program);
  for (Kernel& kernel : program.kernels) {
    if (!only_copies_out(program, kernel) || readers[kernel.loads[0].buffer] != 1) continue;
    Kernel copy = kernel;
    merge_loops(copy);
    if (redirect_stores(program, copy)) kernel = {};
  }
  std::erase_if(program.kernels, [](const Kernel& kernel) { return kernel.stores.empty(); });
}

}  // namespace slipway::compiler
