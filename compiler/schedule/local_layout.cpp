#include "compiler/schedule/local_layout.hpp"

#include <algorithm>

namespace slipway::compiler {
namespace {

SlotCursor load_cursor(const Problem& problem, const Plan& plan, const Tiling& tiling, int index) {
  const Problem::Load& load = problem.loads[index];
  if (load.in_crossbars) return {{}, 0, 0};
  uint32_t outside = 0;
  for (int position = 0; position < plan.hold[index]; ++position) {
    if (problem.used_across(load, plan.order[position])) outside |= 1U << plan.order[position];
  }
  return {load_slots(problem, plan, tiling, index), outside, load.follows & ~outside};
}

SlotCursor step_cursor(const Problem& problem, const Plan& plan, const Tiling& tiling, int step) {
  const uint32_t together = step == 0 ? unfinished_loops(problem, plan, tiling) : 0;
  return {step_slots(problem, plan, tiling, step), problem.result_loops() & ~together, together};
}

}  // namespace

LocalLayout lay_out_slots(const Problem& problem, const Plan& plan, const Tiling& tiling,
                          bool from_top) {
  Slots partial_sums = partial_sum_slots(problem, plan, tiling);
  LocalLayout layout{.partial_sums = {partial_sums, problem.result_loops(), 0}};
  for (int load = 0; load < std::ssize(problem.loads); ++load) {
    layout.loads.push_back(load_cursor(problem, plan, tiling, load));
  }
  for (int step = 0; step < std::ssize(problem.kernel.steps); ++step) {
    layout.steps.push_back(step_cursor(problem, plan, tiling, step));
  }

  std::vector<SlotCursor*> cursors;
  for (const bool constant : {true, false}) {
    for (size_t load = 0; load < problem.loads.size(); ++load) {
      if (problem.loads[load].constant == constant) cursors.push_back(&layout.loads[load]);
    }
  }
  for (SlotCursor& step : layout.steps) cursors.push_back(&step);
  cursors.push_back(&layout.partial_sums);

  const int64_t top = problem.local_free / slot_alignment(problem) * slot_alignment(problem);
  int64_t used = 0;
  for (SlotCursor* cursor : cursors) {
    const int64_t bytes = cursor->slots().total_bytes();
    cursor->place_at(from_top ? top - used - bytes : used);
    used += bytes;
  }
  return layout;
}

}  // namespace slipway::compiler
