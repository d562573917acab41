#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "platform/memory/place.hpp"
#include "platform/queues/process.hpp"
#include "platform/spec/command.hpp"

namespace slipway::platform {

using ExecutionId = int32_t;
inline constexpr ExecutionId no_execution = -1;

/// One run of one command.
struct Execution {
  static constexpr int64_t unknown = std::numeric_limits<int64_t>::max();

  int64_t start = 0;
  int64_t issued = unknown;
  int64_t end = unknown;  ///< Often known before it comes.
  uint32_t queue = 0;
  uint32_t tag = 0;
  ExecutionId predecessor = no_execution;  ///< What held it back longest.
  int32_t fetch_stall = 0;                 ///< The cycles between that and `start` spent fetching.
  Level farthest = Level::local;           ///< Of the memories that it touches.
  bool signals = true;
};

/// A job's executions, and the semaphores that they raise. A signal is posted as soon as its time
/// is known, and its waiters sleep until then, so completion needs no event of its own.
class Scoreboard {
 public:
  explicit Scoreboard(int queues);
  void clear();

  ExecutionId start(const Execution& execution);

  /// A queue's executions complete in order, so `cycle` may be put off.
  void complete(ExecutionId id, int64_t cycle);

  Execution& operator[](ExecutionId id) { return executions_[id]; }
  const std::vector<Execution>& executions() const { return executions_; }
  int64_t last_end(int queue) const { return lanes_[queue].last_end; }

  /// The execution whose signal ends the wait, once that is posted. `value` is not 0.
  std::optional<ExecutionId> signaller(const spec::Wait& wait) const;
  uint32_t value(uint32_t semaphore) const { return lanes_[semaphore].signals.size(); }

  /// Wakes `process` `latency` cycles after the signal.
  void await(const spec::Wait& wait, int queue, Process& process, int64_t latency);
  const std::optional<spec::Wait>& awaited_by(int queue) const { return lanes_[queue].awaited; }

  /// The queues that await a signal, and the executions whose end is not yet known.
  int blocked() const { return blocked_; }
  int unresolved() const { return unresolved_; }

 private:
  struct Waiter {
    uint32_t value;
    int queue;
    Process* process;
    int64_t latency;
  };
  /// A queue and its semaphore.
  struct Lane {
    std::vector<ExecutionId> signals;
    std::vector<Waiter> waiters;
    std::optional<spec::Wait> awaited;
    int64_t last_end = 0;
  };

  std::vector<Execution> executions_;
  std::vector<Lane> lanes_;
  int blocked_ = 0;
  int unresolved_ = 0;
};

}  // namespace slipway::platform
