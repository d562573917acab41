#include "sweeps/executors/slurm_client.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "reports/escape.hpp"
#include "support/error.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace slipway::sweeps {
namespace {

/// The number after "KEY = " or "KEY=" in the output of `scontrol show config`.
std::optional<int64_t> setting_in(std::string_view config, std::string_view key) {
  const size_t place = config.find(key);
  if (place == std::string_view::npos) return std::nullopt;
  const size_t start = std::min(config.find_first_not_of(" =", place + key.size()), config.size());
  return parse_integer(config.substr(start, config.find_first_not_of("0123456789", start) - start));
}

/// Users set these for their own use of the commands, and they would hide or spare our tasks.
std::vector<std::string> without_filters() {
  return {"SQUEUE_STATES",  "SQUEUE_PARTITION",    "SQUEUE_ACCOUNT",    "SQUEUE_QOS",
          "SQUEUE_FORMAT2", "SCANCEL_STATE",       "SCANCEL_PARTITION", "SCANCEL_ACCOUNT",
          "SCANCEL_QOS",    "SCANCEL_INTERACTIVE", "SBATCH_WAIT"};
}

std::string this_user() { return fmt::format("--user={}", ::getuid()); }

}  // namespace

SlurmClient::Limits SlurmClient::limits() {
  for (const char* program : {"scontrol", "sbatch", "squeue", "scancel"}) {
    if (find_program(program)) continue;
    throw Refusal("no-slurm", "--executor slurm needs {}, which is not on PATH", program);
  }
  const ProcessOutput config = run_process({.arguments = {"scontrol", "show", "config"}});
  if (!config.status.succeeded()) {
    throw Refusal("no-slurm", "Slurm does not answer: {}",
                  reports::one_line(trimmed(config.errors)));
  }
  Limits limits;
  limits.array_tasks = setting_in(config.output, "\nMaxArraySize").value_or(limits.array_tasks);
  limits.array_tasks = std::min(limits.array_tasks,
                                setting_in(config.output, "max_array_tasks").value_or(INT64_MAX));
  limits.queued_tasks = setting_in(config.output, "\nMaxJobCount").value_or(limits.queued_tasks);
  if (limits.array_tasks < 1) throw Refusal("no-slurm", "this cluster does not allow job arrays");
  return limits;
}

std::optional<std::string> SlurmClient::submit(const std::vector<std::string>& options,
                                               const std::string& script) const {
  std::vector<std::string> arguments = options;
  arguments.insert(arguments.begin(), "sbatch");
  arguments.insert(arguments.end(), {"--parsable", "--job-name=" + name_});
  const ProcessOutput sbatch =
      run_process({.arguments = arguments, .environment = without_filters()}, script);
  // The last line is "JOB" or "JOB;CLUSTER".
  std::string job = split(split(trimmed(sbatch.output), '\n').back(), ';').front();
  if (sbatch.status.succeeded() && parse_integer(job)) return job;
  for (const char* sign : {"MaxSubmit", "GrpSubmit", "temporarily", "queue full"}) {
    if (sbatch.errors.find(sign) != std::string::npos) return std::nullopt;
  }
  throw Refusal("slurm-refused", "sbatch {}: {}", sbatch.status.describe(),
                reports::one_line(trimmed(sbatch.errors)));
}

std::optional<std::set<std::string>> SlurmClient::queued_tasks() const {
  const ProcessOutput squeue =
      run_process({.arguments = {"squeue", "--all", "--array", "--noheader", "--format=%F_%K",
                                 this_user(), "--name=" + name_},
                   .environment = without_filters()});
  if (!squeue.status.succeeded()) return std::nullopt;
  std::set<std::string> tasks;
  for (const std::string& line : split(squeue.output, '\n')) {
    if (!trimmed(line).empty()) tasks.emplace(trimmed(line));
  }
  return tasks;
}

void SlurmClient::cancel_all() const noexcept {
  try {
    const ProcessOutput scancel =
        run_process({.arguments = {"scancel", this_user(), "--name=" + name_},
                     .environment = without_filters(),
                     .own_group = true});
    std::fputs(scancel.errors.c_str(), stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warning: jobs named %s may be left: %s\n", name_.c_str(), error.what());
  }
}

}  // namespace slipway::sweeps
