#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace slipway::sweeps {

/// Slurm's commands, for this user's jobs of one name.
class SlurmClient {
 public:
  struct Limits {
    int64_t array_tasks = 1000;
    int64_t queued_tasks = 10'000;
  };

  explicit SlurmClient(std::string job_name) : name_(std::move(job_name)) {}

  /// Refuses with "no-slurm" if there is no cluster to ask.
  static Limits limits();

  /// The new job's number, or nothing if the queue has no room for it now. Refuses with
  /// "slurm-refused" for any other reason.
  std::optional<std::string> submit(const std::vector<std::string>& options,
                                    const std::string& script) const;

  /// The tasks that wait or run, as "JOB_TASK". Nothing if the controller does not answer.
  std::optional<std::set<std::string>> queued_tasks() const;

  void cancel_all() const noexcept;

 private:
  std::string name_;
};

}  // namespace slipway::sweeps
