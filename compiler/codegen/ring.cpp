#include "compiler/codegen/ring.hpp"

#include <span>

namespace slipway::compiler {
namespace {

Ring load_ring(const TileGrid& grid, int index) {
  const Problem::Load& load = grid.problem().loads[index];
  if (load.in_crossbars) return {};
  const Slots slots = load_slots(grid.problem(), grid.plan(), grid.tiling(), index);
  if (const Problem& problem = grid.problem(); problem.is_parked(index)) {
    return {
        .offset = problem.parking->offset, .slot_bytes = slots.bytes, .slot_loops = load.follows};
  }
  uint32_t outside = 0;
  for (const int loop : std::span(grid.plan().order).first(grid.plan().hold[index])) {
    if (grid.problem().used_across(load, loop)) outside |= 1U << loop;
  }
  return {0, slots.bytes, slots.copies, outside, load.follows & ~outside, !grid.plan().stream};
}

Ring step_ring(const TileGrid& grid, int index) {
  const Problem& problem = grid.problem();
  const Step& step = problem.kernel.steps[index];
  const Slots slots = step_slots(problem, grid.plan(), grid.tiling(), index);
  const uint32_t together =
      step.persists() ? unfinished_loops(problem, grid.plan(), grid.tiling()) : 0;
  const uint32_t loops = step.phase == Step::Phase::each_block ? ~0U : problem.result_loops();
  return {0, slots.bytes, slots.copies, loops & ~together, together};
}

}  // namespace

int64_t trips_of(const TileGrid& grid, uint32_t loops) {
  int64_t trips = 1;
  for (int loop = 0; loop < grid.problem().kernel.loop_count(); ++loop) {
    if (has_loop(loops, loop)) trips *= grid.tiling().trips[loop];
  }
  return trips;
}

Affine flat_index(const TileGrid& grid, uint32_t loops, const Indices& indices) {
  Affine flat;
  int64_t weight = 1;
  for (int position = grid.problem().kernel.loop_count() - 1; position >= 0; --position) {
    const int loop = grid.plan().order[position];
    if (!has_loop(loops, loop) || grid.tiling().trips[loop] == 1) continue;
    flat.add(indices[loop], weight);
    weight *= grid.tiling().trips[loop];
  }
  return flat;
}

int64_t bytes_of(const TileGrid& grid, const Ring& ring) {
  return ring.slot_bytes * trips_of(grid, ring.slot_loops) * ring.copies;
}

Position slot_of(const TileGrid& grid, const Ring& ring, const Indices& indices) {
  const Affine slot = flat_index(grid, ring.slot_loops, indices) * ring.slot_bytes;
  if (ring.copies == 1) return {slot};
  const int64_t generation_bytes = bytes_of(grid, ring) / ring.copies;
  const Affine generation = flat_index(grid, ring.generation_loops, indices);
  if (ring.copies >= trips_of(grid, ring.generation_loops))
    return {slot + generation * generation_bytes};
  return {slot, generation_bytes, generation + ring.first_copy, ring.copies};
}

LocalLayout lay_out_slots(const TileGrid& grid, bool from_top) {
  const Problem& problem = grid.problem();
  const Slots sums = partial_sum_slots(problem, grid.plan(), grid.tiling());
  LocalLayout layout{
      .partial_sums = {0, sums.bytes * sums.resident, sums.copies, problem.result_loops()}};
  const int64_t top = problem.local_free / slot_alignment(problem) * slot_alignment(problem);
  int64_t used = 0;
  const auto place = [&](Ring& ring) {
    const int64_t bytes = bytes_of(grid, ring);
    ring.offset = from_top ? top - used - bytes : used;
    used += bytes;
  };

  for (int load = 0; load < std::ssize(problem.loads); ++load)
    layout.loads.push_back(load_ring(grid, load));
  for (const bool constant : {true, false}) {
    for (int load = 0; load < std::ssize(problem.loads); ++load) {
      if (problem.loads[load].constant == constant && !problem.is_parked(load))
        place(layout.loads[load]);
    }
  }
  for (int step = 0; step < std::ssize(problem.values); ++step) {
    Ring& ring = layout.steps.emplace_back(step_ring(grid, step));
    if (problem.values[step].slot == step) place(ring);
    ring.offset = layout.steps[problem.values[step].slot].offset;
  }
  place(layout.partial_sums);
  return layout;
}

}  // namespace slipway::compiler
