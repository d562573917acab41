#include "platform/checks/deadlock.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "support/text.hpp"

namespace slipway::platform {
namespace {

/// Follows the waits from `queue` to where they end or go round.
std::vector<int> cause_of_wait(const Scoreboard& scoreboard, int queue) {
  std::vector<int> path;
  while (scoreboard.awaited_by(queue)) {
    const auto seen = std::ranges::find(path, queue);
    if (seen != path.end()) return {seen, path.end()};
    path.push_back(queue);
    queue = static_cast<int>(scoreboard.awaited_by(queue)->semaphore);
  }
  return {path.back()};
}

std::string describe_wait(const spec::Target& target, const Scoreboard& scoreboard, int queue) {
  const spec::Wait wait = *scoreboard.awaited_by(queue);
  const auto signaller = static_cast<int>(wait.semaphore);
  return fmt::format("{} waits on semaphore {} to reach {}, but {} {} at {}",
                     spec::queue_name(target, queue), wait.semaphore, wait.value,
                     spec::queue_name(target, signaller),
                     scoreboard.awaited_by(signaller) ? "is stuck" : "has finished",
                     scoreboard.value(wait.semaphore));
}

}  // namespace

Deadlock explain_deadlock(const spec::Target& target, const Scoreboard& scoreboard) {
  constexpr size_t most_named = 6;
  std::vector<int> waiting;
  for (int queue = 0; queue < spec::queue_count(target); ++queue) {
    if (scoreboard.awaited_by(queue)) waiting.push_back(queue);
  }
  std::vector<int> order = cause_of_wait(scoreboard, waiting.front());
  for (const int queue : waiting) {
    if (std::ranges::count(order, queue) == 0) order.push_back(queue);
  }
  std::vector<std::string> parts;
  for (size_t i = 0; i < std::min(order.size(), most_named); ++i) {
    parts.push_back(describe_wait(target, scoreboard, order[i]));
  }
  if (order.size() > most_named) {
    parts.push_back(fmt::format("and {} more", order.size() - most_named));
  }
  return {order.front(), join(parts, "; ")};
}

}  // namespace slipway::platform
