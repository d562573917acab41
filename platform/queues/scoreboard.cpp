#include "platform/queues/scoreboard.hpp"

#include <algorithm>

namespace slipway::platform {

Scoreboard::Scoreboard(int queues) : lanes_(queues) {}

void Scoreboard::clear() {
  executions_.clear();
  std::ranges::fill(lanes_, Lane{});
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
  lane.signals.push_back(id);
  std::erase_if(lane.waiters, [&](const Waiter& waiter) {
    if (waiter.value > lane.signals.size()) return false;
    lanes_[waiter.queue].awaited.reset();
    --blocked_;
    waiter.process->wake_at(execution.end + waiter.latency);
    return true;
  });
}

std::optional<ExecutionId> Scoreboard::signaller(const spec::Wait& wait) const {
  const std::vector<ExecutionId>& signals = lanes_[wait.semaphore].signals;
  if (wait.value > signals.size()) return std::nullopt;
  return signals[wait.value - 1];
}

void Scoreboard::await(const spec::Wait& wait, int queue, Process& process, int64_t latency) {
  lanes_[wait.semaphore].waiters.push_back({wait.value, queue, &process, latency});
  lanes_[queue].awaited = wait;
  ++blocked_;
}

}  // namespace slipway::platform
