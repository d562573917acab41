#include "platform/queues/scoreboard.hpp"

#include <algorithm>

namespace slipway::platform {

Scoreboard::Scoreboard(const spec::Target& target, const Fabric& fabric) : fabric_(fabric) {
  for (int queue = 0; queue < spec::queue_count(target); ++queue) {
    lanes_.push_back({.place = place_of(spec::queue_at(target, queue))});
  }
}

void Scoreboard::clear() {
  executions_.clear();
  for (Lane& lane : lanes_) lane = {.place = lane.place};
  blocked_ = unresolved_ = 0;
}

ExecutionId Scoreboard::start(const Execution& execution) {
  executions_.push_back(execution);
  ++unresolved_;
  return static_cast<ExecutionId>(executions_.size()) - 1;
}

void Scoreboard::complete(ExecutionId id, int64_t cycle) {
  Execution& execution = executions_[id];
  Lane& lane = lanes_[execution.queue];
  execution.end = lane.last_end = std::max(lane.last_end, cycle);
  --unresolved_;
  if (!execution.signals) return;
  lane.signals.push_back({execution.end, id});
  released_.clear();
  released_.swap(lane.waiters);
  for (const uint32_t queue : released_) {
    if (!pass_waits(queue)) continue;
    --blocked_;
    lanes_[queue].process->wake_at(lanes_[queue].held->start);
  }
}

bool Scoreboard::await(std::span<const spec::Wait> waits, Execution& execution, Process& process) {
  Lane& lane = lanes_[execution.queue];
  lane.waits = waits;
  lane.held = &execution;
  lane.process = &process;
  if (pass_waits(execution.queue)) return true;
  ++blocked_;
  return false;
}

/// Goes on to the first wait whose signal is not posted, and joins its waiters.
bool Scoreboard::pass_waits(uint32_t queue) {
  Lane& lane = lanes_[queue];
  for (; !lane.waits.empty(); lane.waits = lane.waits.subspan(1)) {
    const spec::Wait wait = lane.waits.front();
    Lane& owner = lanes_[wait.semaphore];
    if (wait.value > owner.signals.size()) {
      owner.waiters.push_back(queue);
      return false;
    }
    if (wait.value == 0) continue;
    const Signal signal = owner.signals[wait.value - 1];
    const int64_t seen = signal.cycle + fabric_.signal_latency(owner.place, lane.place);
    if (seen <= lane.held->start) continue;
    lane.held->start = seen;
    lane.held->predecessor = signal.sender;
    lane.held->fetch_stall = 0;
  }
  return true;
}

std::optional<spec::Wait> Scoreboard::awaited_by(int queue) const {
  const std::span<const spec::Wait> waits = lanes_[queue].waits;
  return waits.empty() ? std::nullopt : std::optional(waits.front());
}

}  // namespace slipway::platform
