#include "host/runtime/timeline.hpp"

#include <algorithm>

namespace slipway::host {

void Timeline::add(JobHandle job) {
  if (std::ranges::find(jobs_, job) == jobs_.end()) jobs_.push_back(std::move(job));
}

void Timeline::add_failure(const Failure& failure) {
  jobs_.push_back(std::make_shared<Job>(Job{.is_over = true, .failure = failure}));
}

void Timeline::join(const Timeline& other) {
  not_before(other.end_cycle_);
  for (const JobHandle& job : other.jobs_) add(job);
}

void Timeline::not_before(uint64_t cycle) { end_cycle_ = std::max(end_cycle_, cycle); }

void Timeline::drop_finished_jobs() {
  end_cycle_ = end_cycle();
  std::erase_if(jobs_, [](const JobHandle& job) {
    return job->is_over && (!job->failure || job->is_reported);
  });
}

bool Timeline::is_over() const { return std::ranges::all_of(jobs_, &Job::is_over); }

uint64_t Timeline::end_cycle() const {
  uint64_t end = end_cycle_;
  for (const JobHandle& job : jobs_) end = std::max(end, job->end_cycle);
  return end;
}

std::optional<Failure> Timeline::failure() const {
  for (const JobHandle& job : jobs_) {
    if (job->failure) return job->failure;
  }
  return std::nullopt;
}

void Timeline::report_failure() const {
  const std::optional<Failure> earliest = failure();
  if (!earliest) return;
  for (const JobHandle& job : jobs_) job->is_reported = job->is_over;
  throw Failure(*earliest);
}

}  // namespace slipway::host
