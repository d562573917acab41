#pragma once

#include <chrono>
#include <optional>

#include "support/memory_file.hpp"
#include "support/process.hpp"
#include "sweeps/executors/case_store.hpp"

namespace slipway::sweeps {

/// One case as a child process under its limits, started again if its device cannot be opened.
class CaseProcess {
 public:
  CaseProcess(CaseJob job, const CaseStore& store);
  ~CaseProcess() { stop(); }
  CaseProcess(const CaseProcess&) = delete;
  CaseProcess& operator=(const CaseProcess&) = delete;

  /// Never blocks for long. Gives the outcome once there is one, whatever the child did.
  std::optional<reports::Case> poll();

 private:
  using Clock = std::chrono::steady_clock;

  std::filesystem::path own_out() const;
  void discard_files(reports::Result& result) const;
  void start();
  void stop();
  std::optional<reports::Result> ended_attempt();
  reports::Result result_of(const ExitStatus& status) const;
  reports::Result failure(const std::string& kind, const std::string& message) const;

  CaseJob job_;
  const CaseStore& store_;
  int attempts_ = 0;
  Clock::time_point first_start_ = Clock::now();
  Clock::time_point start_;  ///< Of this attempt, or of the next while there is no child.
  MemoryFile output_;
  std::optional<Process> child_;
};

}  // namespace slipway::sweeps
