#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "platform/checks/hazards.hpp"
#include "platform/crossbar/crossbar_bank.hpp"
#include "platform/datapath/fault.hpp"
#include "platform/datapath/jitter.hpp"
#include "platform/datapath/recorder.hpp"
#include "platform/interconnect/fabric.hpp"
#include "platform/memory/memories.hpp"
#include "platform/queues/issue_window.hpp"
#include "platform/queues/process.hpp"
#include "platform/queues/scoreboard.hpp"

namespace slipway::platform {

/// What all queues share.
struct Machine {
  Machine(spec::Target description, ExternalBus& external, std::optional<uint64_t> jitter_seed)
      : target(std::move(description)),
        memories(target, external),
        hazards(target, scoreboard, jitter_seed.has_value()),
        jitter(jitter_seed) {
    for (int tile = 0; tile < target.tiles(); ++tile) {
      crossbars.emplace_back(target);
      windows.emplace_back(target.commands_in_flight, timeline, scoreboard);
    }
  }

  /// What limits the commands in flight around this queue, if anything does.
  IssueWindow* window_of(const spec::Queue& queue) {
    return target.commands_in_flight > 0 && queue.in_tile() ? &windows[queue.owner] : nullptr;
  }

  /// Whether a staged failure strikes the command that asks.
  bool strikes(Injection injection) {
    const auto staged = injections.find(injection);
    if (staged == injections.end() || staged->second-- > 0) return false;
    injections.erase(staged);
    return true;
  }

  const spec::Target target;
  Timeline timeline{target};
  Memories memories;
  Fabric fabric{target};
  Scoreboard scoreboard{target, fabric};
  Hazards hazards;
  Recorder recorder{target, fabric.links()};
  Jitter jitter;
  std::vector<CrossbarBank> crossbars;  ///< Both by tile.
  std::vector<IssueWindow> windows;
  std::map<Injection, int64_t> injections;  ///< The commands that each has yet to skip.

  int busy_queues = 0;
  std::function<void()> on_pause;  ///< Called when a queue blocks or runs out of work.
  std::function<void(Fault)> on_fault;
};

}  // namespace slipway::platform
