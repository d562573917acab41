#pragma once

#include <array>
#include <deque>
#include <span>

#include "host/driver/job.hpp"
#include "host/transport/connection.hpp"

namespace slipway::host {

/// The host's side of the job rings, from one boot of the firmware to the next reset.
class Rings {
 public:
  /// Jobs' times are the device's, plus `earlier_cycles`.
  explicit Rings(uint64_t earlier_cycles = 0) : earlier_cycles_(earlier_cycles) {}

  bool is_full(int ring) const { return rings_[ring].pending.size() == SLIPWAY_RING_SLOTS; }
  bool is_idle() const { return pending_jobs() == 0; }
  size_t pending_jobs() const;

  /// Posts a job to a ring that is not full, fenced behind `after`, and rings the doorbell.
  JobHandle post(Connection& device, JobRequest request, std::span<const JobHandle> after);

  /// Whether the firmware has posted a completion that `collect` has not taken.
  bool has_completions(Connection& device) const;

  /// Ends the jobs that have succeeded. Then throws the Failure of one that has not.
  void collect(Connection& device);

  /// Ends every pending job with `failure`, and starts counting from 0.
  void abandon(const Failure& failure);

 private:
  struct Pending {
    std::shared_ptr<Job> job;
    JobRequest request;
  };
  struct Ring {
    uint32_t collected = 0;
    std::deque<Pending> pending;
  };
  std::optional<Failure> collect_ring(Connection& device, int number);

  uint64_t earlier_cycles_;
  std::array<Ring, SLIPWAY_RINGS> rings_;
};

}  // namespace slipway::host
