#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "host/driver/job.hpp"

namespace slipway::host {

/// The work that a stream, or a point in one, waits for: all of its jobs, and those of the events
/// that it waited on. Jobs drop out once they have succeeded, or their failure has been reported.
class Timeline {
 public:
  void add(JobHandle job);
  /// Records work that never ran, because of this failure.
  void add_failure(const Failure& failure);
  /// Adds all that `other` waits for.
  void join(const Timeline& other);
  /// The work is over no earlier than this.
  void not_before(uint64_t cycle);

  void drop_finished_jobs();
  std::span<const JobHandle> jobs() const { return jobs_; }

  bool is_over() const;
  uint64_t end_cycle() const;
  /// The earliest.
  std::optional<Failure> failure() const;
  /// Throws that failure, if there is one. No timeline then counts this one's jobs as failures that
  /// are still to be reported.
  void report_failure() const;

 private:
  std::vector<JobHandle> jobs_;
  uint64_t end_cycle_ = 0;  ///< Of those that dropped out.
};

}  // namespace slipway::host
