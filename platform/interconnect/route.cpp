#include "platform/interconnect/route.hpp"

#include <algorithm>

namespace slipway::platform {

int Route::extend(const Stage& stage) {
  for (int index = stage.parent + 1; index < std::ssize(stages_); ++index) {
    if (stages_[index].parent == stage.parent && stages_[index].ledger == stage.ledger) {
      return index;
    }
  }
  stages_.push_back(stage);
  return static_cast<int>(stages_.size()) - 1;
}

Route::Latency Route::latency() const {
  int64_t to_doors = 0;
  int64_t beyond = 0;
  for (const Stage& leaf : stages_) {
    if (leaf.role != Role::destination) continue;
    int64_t branch = 0;
    for (int at = leaf.parent; at >= 0; at = stages_[at].parent) branch += stages_[at].latency;
    to_doors = std::max(to_doors, branch);
    beyond = std::max(beyond, leaf.latency);
  }
  return {to_doors, beyond};
}

Span Route::bring(int64_t now, Span issue, const Load& load) {
  Span latest = issue;
  for (Stage& stage : stages_) {
    const Span arrival = stage.parent < 0 ? issue : stages_[stage.parent].departure;
    if (stage.role == Role::destination) {
      latest = {std::max(latest.first, arrival.first), std::max(latest.last, arrival.last)};
      continue;
    }
    const double bytes = stage.role == Role::source ? load.source_bytes : load.carried_bytes;
    stage.departure =
        stage.ledger->book(now, arrival, bytes).later_by(static_cast<double>(stage.latency));
  }
  return latest;
}

double Route::deliver(int64_t now, Span arrival, double bytes) {
  double done = arrival.last;
  for (const Stage& stage : stages_) {
    if (stage.role != Role::destination) continue;
    done = std::max(
        done, stage.ledger->book(now, arrival, bytes).last + static_cast<double>(stage.latency));
  }
  return done;
}

double Route::carry(int64_t now, Span issue, const Load& load) {
  return deliver(now, bring(now, issue, load), load.destination_bytes);
}

}  // namespace slipway::platform
