#include "compiler/planning/plan.hpp"

#include <algorithm>

#include "support/arithmetic.hpp"
#include "support/error.hpp"

namespace slipway::compiler {
namespace {

/// Constants have a channel apart from activations, so that they can arrive while the kernel
/// before is still running.
int channel_for(const spec::Target& target, const Kernel& kernel, int load, bool constant) {
  const int wanted = kernel.is_product() ? load == 1 : load % 2;
  return std::min(constant ? 1 : wanted, target.dma.tile_in - 1);
}

bool is_stored(const Kernel& kernel, int step) {
  return std::ranges::any_of(kernel.stores, [&](const Store& store) {
    return store.value.is_step() && store.value.index == step;
  });
}

}  // namespace

uint32_t Problem::result_loops() const {
  uint32_t loops = 0;
  for (int loop = 0; loop < kernel.loop_count(); ++loop) loops |= reduces(loop) ? 0 : 1U << loop;
  return loops;
}

Problem problem_of(const KernelProgram& program, const spec::Target& target,
                   const Placement& placement, int kernel) {
  Problem problem{.target = target,
                  .kernel = program.kernels[kernel],
                  .l2_free = placement.l2_free[kernel],
                  .local_free = placement.local_free[kernel]};
  if (problem.kernel.loop_count() > max_loops) {
    throw Refusal(
        "unsupported-operator", "node \"{}\": it has {} independent axes; the limit is {}",
        program.layers[problem.kernel.layer].name, problem.kernel.loop_count(), max_loops);
  }
  ensure(problem.kernel.loads.size() <= max_loads, "fusion to limit a kernel's loads");
  for (const Operand& operand : problem.kernel.loads) {
    const int index = static_cast<int>(problem.loads.size());
    Problem::Load load;
    for (int loop = 0; loop < problem.kernel.loop_count(); ++loop) {
      load.follows |= operand.follows(loop) ? 1U << loop : 0;
    }
    load.for_head = problem.kernel.head_reads(index);
    load.constant = program.buffers[operand.buffer].kind == Buffer::Kind::constant;
    load.packed = load.constant && operand.plain();
    load.in_crossbars = target.has_crossbars() && problem.kernel.is_product() && index == 1;
    load.memory = placement.homes[operand.buffer].memory;
    load.channel = channel_for(target, problem.kernel, index, load.constant);
    problem.loads.push_back(load);
  }
  for (const Store& store : problem.kernel.stores) {
    problem.stores.push_back(placement.homes[store.destination.buffer].memory);
  }
  return problem;
}

int64_t share_of(const Problem& problem, int loop, int64_t split) {
  const int64_t extent = problem.kernel.loops[loop].extent;
  const int64_t even = ceil_div(extent, split);
  if (problem.kernel.loops[loop].role != Loop::Role::column) return even;
  const int64_t whole_blocks = std::min(round_up(even, problem.target.matrix.columns), extent);
  return ceil_div(extent, whole_blocks) == split ? whole_blocks : even;
}

Tiling tiling_of(const Problem& problem, const Plan& plan) {
  Tiling tiling;
  for (int loop = 0; loop < problem.kernel.loop_count(); ++loop) {
    tiling.share[loop] = share_of(problem, loop, plan.split[loop]);
    tiling.trips[loop] = ceil_div(tiling.share[loop], plan.block[loop]);
    tiling.tiles *= plan.split[loop];
    tiling.steps *= tiling.trips[loop];
    if (problem.reduces(loop)) {
      tiling.partners *= plan.split[loop];
    } else {
      tiling.results *= tiling.trips[loop];
    }
  }
  tiling.fan_in = std::min(tiling.partners - 1, plan.fan_in);
  return tiling;
}

int clusters_used(const Problem& problem, const Plan& plan) {
  if (problem.target.clusters == 1) return 1;
  int64_t tiles = 1;
  int64_t together = 1;
  for (int loop = 0; loop < problem.kernel.loop_count(); ++loop) {
    tiles *= plan.split[loop];
    if (plan.split[loop] > 1) together = plan.split[loop];
  }
  const int64_t needed = ceil_div(tiles, problem.target.tiles_per_cluster());
  return static_cast<int>(std::clamp<int64_t>(tiles / together, needed, problem.target.clusters));
}

int64_t span_of(const Axis& axis, const PerLoop<int64_t>& sizes) {
  int64_t span = 1;
  for (const Axis::Term& term : axis.terms) span += term.step * (sizes[term.loop] - 1);
  return span;
}

int64_t block_bytes(const Operand& operand, const PerLoop<int64_t>& sizes) {
  int64_t bytes = size_of(operand.type);
  for (const Axis& axis : operand.axes) bytes *= span_of(axis, sizes);
  return bytes;
}

int64_t result_elements(const Kernel& kernel, const PerLoop<int64_t>& sizes) {
  int64_t elements = 1;
  for (int loop = 0; loop < kernel.loop_count(); ++loop) {
    if (!kernel.loops[loop].reduces()) elements *= sizes[loop];
  }
  return elements;
}

uint32_t unfinished_loops(const Problem& problem, const Plan& plan, const Tiling& tiling) {
  uint32_t loops = 0;
  bool inside_reduction = false;
  for (int position = 0; position < problem.kernel.loop_count(); ++position) {
    const int loop = plan.order[position];
    if (problem.reduces(loop)) {
      inside_reduction = inside_reduction || tiling.trips[loop] > 1;
    } else if (inside_reduction) {
      loops |= 1U << loop;
    }
  }
  return loops;
}

Slots load_slots(const Problem& problem, const Plan& plan, const Tiling& tiling, int load) {
  if (problem.loads[load].in_crossbars) return {};
  Slots slots{.bytes = round_up(block_bytes(problem.kernel.loads[load], plan.block),
                                slot_alignment(problem))};
  for (int position = 0; position < problem.kernel.loop_count(); ++position) {
    const int loop = plan.order[position];
    if (position < plan.hold[load]) {
      if (problem.used_across(problem.loads[load], loop)) slots.groups *= tiling.trips[loop];
    } else if (problem.loads[load].follows_loop(loop)) {
      slots.resident *= tiling.trips[loop];
    }
  }
  // A streamed group needs no second copy: each block is replaced while the others are in use.
  const bool overlaps_itself = plan.stream && slots.resident > 1;
  if (plan.double_buffer && slots.groups > 1 && !overlaps_itself) slots.copies = 2;
  return slots;
}

Slots step_slots(const Problem& problem, const Plan& plan, const Tiling& tiling, int step) {
  const Kernel& kernel = problem.kernel;
  const int64_t bytes = result_elements(kernel, plan.block) * size_of(kernel.steps[step].type);
  Slots slots{.bytes = round_up(bytes, slot_alignment(problem))};
  const uint32_t together = step == 0 ? unfinished_loops(problem, plan, tiling) : 0;
  for (int loop = 0; together >> loop != 0; ++loop) {
    if ((together >> loop & 1) != 0) slots.resident *= tiling.trips[loop];
  }
  slots.groups = tiling.results / slots.resident;
  // What stays within the vector engine's queue is used before it is next written.
  const bool changes_queue = kernel.steps[step].product || is_stored(kernel, step);
  if (plan.double_buffer && changes_queue && slots.groups > 1 && slots.resident == 1) {
    slots.copies = 2;
  }
  return slots;
}

Slots partial_sum_slots(const Problem& problem, const Plan& plan, const Tiling& tiling) {
  if (tiling.partners == 1) return {};
  return {.bytes = step_slots(problem, plan, tiling, 0).bytes,
          .resident = tiling.fan_in,
          .groups = tiling.results,
          .copies = plan.double_buffer && tiling.results > 1 ? 2 : 1};
}

int64_t local_bytes(const Problem& problem, const Plan& plan, const Tiling& tiling) {
  int64_t bytes = partial_sum_slots(problem, plan, tiling).total_bytes();
  for (int load = 0; load < std::ssize(problem.loads); ++load) {
    bytes += load_slots(problem, plan, tiling, load).total_bytes();
  }
  for (int step = 0; step < std::ssize(problem.kernel.steps); ++step) {
    bytes += step_slots(problem, plan, tiling, step).total_bytes();
  }
  return bytes;
}

}  // namespace slipway::compiler
