#pragma once

#include <cstdint>
#include <vector>

#include "platform/interconnect/burst.hpp"
#include "platform/interconnect/ledger.hpp"

namespace slipway::platform {

/// What a burst crosses, from one memory to one or several. It is a tree, so a multicast crosses
/// each link once.
class Route {
 public:
  enum class Role : uint8_t { source, carrier, destination };
  struct Stage {
    Ledger* ledger = nullptr;
    Role role = Role::carrier;
    int link = -1;        ///< The index of the link's counter, if it has one.
    int parent = -1;      ///< The stage before it.
    int64_t latency = 0;  ///< After the ledger.
    Span departure;       ///< Of the last burst, latency included.
  };

  struct Latency {
    int64_t to_doors = 0;  ///< Of the destinations.
    int64_t beyond = 0;
    int64_t total() const { return to_doors + beyond; }
  };

  void clear() { stages_.clear(); }

  /// Adds a stage and gives its index, or gives that of the same step if the route has it already.
  int extend(const Stage& stage);

  const std::vector<Stage>& stages() const { return stages_; }

  /// What the slowest branch adds to a burst that meets no other.
  Latency latency() const;

  /// Books a burst that a channel issues over `issue`, and gives the time at which the channel
  /// knows that all of it has been written.
  double carry(int64_t now, Span issue, const Load& load);

  /// The same in two halves, for a channel that reads and writes apart: up to the doors of the
  /// destinations, and from there on.
  Span bring(int64_t now, Span issue, const Load& load);
  double deliver(int64_t now, Span arrival, double bytes);

 private:
  std::vector<Stage> stages_;  ///< Parents come first.
};

}  // namespace slipway::platform
