#include "compiler/planning/search.hpp"

#include <algorithm>
#include <limits>

#include "compiler/planning/block_commands.hpp"
#include "compiler/planning/candidates.hpp"
#include "compiler/planning/estimate.hpp"

namespace slipway::compiler {
namespace {

/// How many of the most promising splits are searched in full.
constexpr size_t splits_searched = 12;
/// How many of the longest reduction blocks that fit are tried.
constexpr int reduction_blocks_tried = 4;

class Search {
 public:
  Search(const Problem& problem, const Constraints& pinned, bool double_buffer)
      : problem_(problem), pinned_(pinned), families_(loop_families(problem)) {
    plan_.double_buffer = double_buffer;
    plan_.stream = pinned.stream;
    list_orders();
  }

  std::optional<Choice> run() {
    for (const PerLoop<int64_t>& split : promising_splits()) {
      plan_.split = split;
      search_blocks();
    }
    return best_;
  }

 private:
  int loop_count() const { return problem_.kernel.loop_count(); }
  double cycles_to_beat() const {
    return best_ ? best_->cycles : std::numeric_limits<double>::infinity();
  }

  /// Reductions go innermost, so that a result is finished where it is started. That leaves the
  /// choice of whether the innermost result loop goes inside the others or outside them.
  void list_orders() {
    if (pinned_.order) return orders_.push_back(*pinned_.order);
    const auto& [outer, innermost, reductions] = families_;
    for (const auto& families :
         {std::array{outer, innermost, reductions}, std::array{innermost, outer, reductions}}) {
      auto* next = orders_.emplace_back().data();
      for (const LoopFamily& family : families) next = std::ranges::copy(family.loops, next).out;
    }
  }

  void take_blocks(const LoopFamily& family, const PerLoop<int64_t>& block) {
    for (const int loop : family.loops) plan_.block[loop] = block[loop];
  }

  /// Ranks splits by their busiest resource, as if local memory held a tile's whole share.
  std::vector<PerLoop<int64_t>> promising_splits() {
    std::vector<std::pair<double, PerLoop<int64_t>>> ranked;
    plan_.order = orders_.front();
    plan_.hold.fill(0);
    for (const PerLoop<int64_t>& split : candidate_splits(problem_, pinned_)) {
      plan_.split = split;
      for (int loop = 0; loop < loop_count(); ++loop) {
        plan_.block[loop] =
            can_block(problem_.kernel, loop) ? share_of(problem_, loop, split[loop]) : 1;
      }
      const Tiling tiling = tiling_of(problem_, plan_);
      ranked.emplace_back(
          estimate_steady_cycles(problem_, plan_, tiling, engine_time(problem_, plan_, tiling)),
          split);
    }
    std::ranges::sort(ranked);
    std::vector<PerLoop<int64_t>> splits;
    for (size_t index = 0; index < std::min(ranked.size(), splits_searched); ++index) {
      splits.push_back(ranked[index].second);
    }
    return splits;
  }

  void search_blocks() {
    const auto blocks_of = [&](const LoopFamily& family) {
      return candidate_blocks(problem_, pinned_, family, plan_.split);
    };
    const auto& [outer, innermost, reductions] = families_;
    const auto outer_blocks = blocks_of(outer);
    const auto reduction_blocks = blocks_of(reductions);
    for (const PerLoop<int64_t>& innermost_block : blocks_of(innermost)) {
      take_blocks(innermost, innermost_block);
      for (const PerLoop<int64_t>& outer_block : outer_blocks) {
        take_blocks(outer, outer_block);
        search_reduction_blocks(reduction_blocks);
      }
    }
  }

  void search_reduction_blocks(const std::vector<PerLoop<int64_t>>& blocks) {
    const auto too_large = [&](const PerLoop<int64_t>& block) {
      take_blocks(families_[2], block);
      plan_.order = orders_.front();
      return !fit_holds(tiling_of(problem_, plan_), /*most_reuse=*/false);
    };
    if (too_large(blocks.back())) return;
    auto block = std::partition_point(blocks.begin(), blocks.end() - 1, too_large);
    for (int tried = 0; tried < reduction_blocks_tried && block != blocks.end(); ++tried, ++block) {
      take_blocks(families_[2], *block);
      const Tiling tiling = tiling_of(problem_, plan_);
      const EngineTime engines = engine_time(problem_, plan_, tiling);
      // Shorter blocks only add commands.
      if (engines.lower_bound() >= cycles_to_beat()) return;
      for (const PerLoop<int>& order : orders_) {
        plan_.order = order;
        if (!fit_holds(tiling, /*most_reuse=*/true)) continue;
        const double cycles = estimate_cycles(problem_, plan_, tiling, engines);
        if (cycles < cycles_to_beat()) best_ = {plan_, cycles};
      }
    }
  }

  /// The outermost position from `from` on that a load is worth holding for: that of a loop which
  /// comes back to the same blocks. It moves out past loops that would change nothing.
  int next_hold(const Tiling& tiling, int index, int from) const {
    const Problem::Load& load = problem_.loads[index];
    const auto changes_block = [&](int position) {
      return load.follows_loop(plan_.order[position]) && tiling.trips[plan_.order[position]] > 1;
    };
    const auto reuses = [&](int position) {
      const int loop = plan_.order[position];
      return !load.follows_loop(loop) && problem_.used_across(load, loop) && tiling.trips[loop] > 1;
    };
    int position = from;
    while (position < loop_count() && !reuses(position)) ++position;
    while (position > 0 && !changes_block(position - 1)) --position;
    return position;
  }

  /// Holds each load for as long as helps, then lets go of the largest until everything fits.
  bool fit_holds(const Tiling& tiling, bool most_reuse) {
    const int loads = static_cast<int>(problem_.loads.size());
    for (int load = 0; load < loads; ++load) {
      const auto* order = plan_.order.data();
      plan_.hold[load] =
          pinned_.hold_loop[load]
              ? static_cast<int>(std::find(order, order + loop_count(), *pinned_.hold_loop[load]) -
                                 order)
              : next_hold(tiling, load, most_reuse ? 0 : loop_count());
    }
    while (local_bytes(problem_, plan_, tiling) > problem_.local_free) {
      int largest = -1;
      int64_t largest_bytes = 0;
      for (int load = 0; most_reuse && load < loads; ++load) {
        const Slots slots = load_slots(problem_, plan_, tiling, load);
        if (pinned_.hold_loop[load] || slots.resident == 1 || slots.total_bytes() <= largest_bytes)
          continue;
        largest = load;
        largest_bytes = slots.total_bytes();
      }
      if (largest < 0) return false;
      const int held = plan_.hold[largest];
      for (int from = held + 1; plan_.hold[largest] == held; ++from) {
        plan_.hold[largest] = next_hold(tiling, largest, from);
      }
    }
    return true;
  }

  const Problem& problem_;
  const Constraints& pinned_;
  std::array<LoopFamily, 3> families_;
  std::vector<PerLoop<int>> orders_;
  Plan plan_;
  std::optional<Choice> best_;
};

}  // namespace

std::optional<Choice> search_plan(const Problem& problem, const Constraints& pinned) {
  std::optional<Choice> best = Search(problem, pinned, pinned.double_buffer.value_or(true)).run();
  if (!best && !pinned.double_buffer) best = Search(problem, pinned, false).run();
  return best;
}

}  // namespace slipway::compiler
