#pragma once

#include "platform/engines/work.hpp"
#include "platform/queues/process.hpp"

namespace slipway::platform {

/// Executes the commands of one queue: a model, or RTL. A queue chooses for each command.
class BackEnd {
 public:
  virtual ~BackEnd() = default;

  /// Called for each command before `execute`.
  virtual bool implements(const Work& /*work*/) { return true; }

  /// Runs in the queue's process, and gives the cycle from which the queue may start its next
  /// command. The back end calls `complete` for each command, in order, before it returns or later.
  virtual int64_t execute(const Work& work, Process& process) = 0;

  /// Returns when `complete` has been called for every command.
  virtual void drain(Process& /*process*/) {}

  /// Forgets all commands. Never waits.
  virtual void abandon() {}
};

/// Says that all of the command's bytes are written, and that it ends at `cycle`.
inline void complete(Machine& machine, const Work& work, int64_t cycle) {
  const uint32_t tag = machine.scoreboard[work.id].tag;
  if (machine.recorder.keeps_writes_of(tag)) {
    for (const Access& write : work.writes) {
      machine.recorder.keep_writes(tag, write, machine.memories);
    }
  }
  machine.scoreboard.complete(work.id, cycle);
  if (IssueWindow* window = machine.window_of(work.queue)) window->review();
}

}  // namespace slipway::platform
