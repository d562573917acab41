#pragma once

#include <deque>
#include <span>
#include <vector>

#include "platform/engines/back_end.hpp"
#include "platform/engines/copy.hpp"
#include "platform/interconnect/route.hpp"

namespace slipway::platform {

/// A DMA channel. It moves a command's bytes at once, which nothing can observe without a hazard,
/// and then sends bursts along the route to learn when they would have arrived.
class DmaModel : public BackEnd {
 public:
  explicit DmaModel(Machine& machine) : machine_(machine) {}

  int64_t execute(const Work& work, Process& process) override;
  void abandon() override { bursts_.clear(); }

 private:
  struct Burst {
    double bytes = 0;
    double accepted = 0;  ///< When it would have had to leave the channel to meet no queue.
    double done = 0;
  };

  double send(const Load& load, double cycles, double time, Process& process);
  double next_slot() const;

  Machine& machine_;
  Route route_;
  std::deque<Burst> bursts_;  ///< The latest, as many as may be outstanding.
};

double channel_bandwidth(const spec::Target& target, const spec::Queue& queue);

/// Throws the error response that an injection has staged for the command.
void fail_if_staged(const Work& work);

/// Plans the way from the command's source to some of its writes, and counts its links' bytes.
void plan_route(Machine& machine, const Work& work, std::span<const Access> writes,
                Latencies latencies, Route& route);

}  // namespace slipway::platform
