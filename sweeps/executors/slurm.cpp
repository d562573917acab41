#include <algorithm>
#include <cmath>
#include <list>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/sha256.hpp"
#include "support/text.hpp"
#include "sweeps/executors/executors.hpp"
#include "sweeps/executors/interrupts.hpp"
#include "sweeps/executors/slurm_client.hpp"

namespace slipway::sweeps {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// A plan is a line that describes the store, then a line for each task.
constexpr int plan_format = 1;

/// Keeps arrays in the queue until every job has a result. Finished tasks soon leave `squeue`, and
/// a cluster may have no accounting, so it is the result files that decide.
class SlurmSweep {
 public:
  SlurmSweep(const SlurmOptions& options, CaseStore& store, const CaseListener& listener)
      : options_(options),
        store_(store),
        listener_(listener),
        name_("slipway-" + sha256(bytes_of(store.folder().string())).substr(0, 12)),
        slurm_(name_) {
    const SlurmClient::Limits limits = SlurmClient::limits();
    array_size_ = limits.array_tasks;
    room_ = options.queue_limit > 0 ? std::min(options.queue_limit, limits.queued_tasks)
                                    : std::max<int64_t>(1, limits.queued_tasks / 2);
    slurm_.cancel_all();  // Those of a sweep that was killed in this folder.
  }
  ~SlurmSweep() {
    if (submitted_ && !finished_) slurm_.cancel_all();
  }
  SlurmSweep(const SlurmSweep&) = delete;
  SlurmSweep& operator=(const SlurmSweep&) = delete;

  void run(std::span<const CaseJob> jobs, reports::Progress& progress) {
    const Interrupts interrupts;
    progress.say(fmt::format("Slurm jobs are named {}", name_));
    for (auto pause = 200ms; !jobs.empty() || !tasks_.empty();
         pause = std::min(pause * 9 / 8, 5000ms)) {
      while (!jobs.empty() && submit_some(jobs)) interrupts.pause(0ms);
      interrupts.sleep(pause);
      collect();
    }
    finished_ = true;
  }

 private:
  struct Task {
    const CaseJob* job;
    std::string name;                       ///< "JOB_TASK".
    std::optional<Clock::time_point> left;  ///< When it was first missed in the queue.
  };

  std::filesystem::path folder() const { return store_.folder() / "slurm"; }

  /// Waits until a whole array fits. Slurm throttles each array apart, so a throttled sweep has
  /// one.
  bool submit_some(std::span<const CaseJob>& jobs) {
    const int64_t count = std::min({std::ssize(jobs), array_size_, room_});
    if (std::ssize(tasks_) + count > room_ || (options_.at_once > 0 && !tasks_.empty()))
      return false;
    submitted_ = true;
    const auto chunk = jobs.first(count);
    const auto job = slurm_.submit(sbatch_options(chunk), script_for(chunk));
    if (!job) {
      // An account may have a limit of its own, which only a refusal reveals.
      array_size_ = std::max<int64_t>(1, count / 2);
      if (tasks_.empty()) give_up_after(last_accepted_, "has had no room for a job");
      return false;
    }
    for (int64_t task = 0; task < count; ++task) {
      tasks_.push_back({&chunk[task], fmt::format("{}_{}", *job, task)});
    }
    jobs = jobs.subspan(count);
    return true;
  }

  /// A user's options come after the defaults, and so replace them.
  std::vector<std::string> sbatch_options(std::span<const CaseJob> chunk) const {
    constexpr double spare_minutes = 2;
    constexpr double longest_minutes = 60 * 24 * 365;
    double seconds = 0;
    for (const CaseJob& job : chunk) seconds = std::max(seconds, job.limits.timeout_seconds);
    std::vector<std::string> words = {fmt::format(
        "--time={:.0f}", std::min(std::ceil(seconds / 60) + spare_minutes, longest_minutes))};
    words.insert(words.end(), options_.sbatch_options.begin(), options_.sbatch_options.end());
    const std::string throttle = options_.at_once > 0 ? fmt::format("%{}", options_.at_once) : "";
    words.push_back(fmt::format("--array=0-{}{}", chunk.size() - 1, throttle));
    words.push_back("--output=" + join(split(folder().string(), '%'), "%%") + "/%A_%a.log");
    return words;
  }

  std::string script_for(std::span<const CaseJob> chunk) const {
    std::string plan = fmt::format("{{format: {}, folder: {}, build: \"{}\"}}\n", plan_format,
                                   yaml_quoted(store_.folder().string()), store_.build());
    for (const CaseJob& job : chunk) plan += to_line(job) + "\n";
    const auto file = folder() / (sha256(bytes_of(plan)).substr(0, 16) + ".plan");
    write_file(file, plan);
    return fmt::format("#!/bin/sh\nexec {} \"$SLURM_ARRAY_TASK_ID\"\n",
                       shell_line({store_.program(), "sweep-task", file}));
  }

  /// Only tasks that have left the queue are looked for, which spares a shared file system.
  void collect() {
    const auto queued = slurm_.queued_tasks();
    if (!queued) return give_up_after(last_answer_, "has not answered");
    last_answer_ = Clock::now();
    if (!tasks_.empty()) last_accepted_ = last_answer_;
    tasks_.remove_if([&](Task& task) {
      if (queued->contains(task.name)) {
        task.left.reset();
        return false;
      }
      std::optional<reports::Case> outcome = store_.load(*task.job);
      if (!outcome) {
        if (!task.left) task.left = Clock::now();
        if (Clock::now() - *task.left < options_.grace) return false;
        outcome = lost(task);
      }
      listener_(*task.job, std::move(*outcome));
      return true;
    });
  }

  reports::Case lost(const Task& task) {
    const std::string message = fmt::format("Slurm task {} ended without a result", task.name);
    reports::Case each{
        .result = {.failure = {{"run", "lost-task", message}}, .model = task.job->arguments.at(1)},
        .log_tail = tail_of(folder() / (task.name + ".log"))};
    store_.save(*task.job, each);
    return each;
  }

  static void give_up_after(Clock::time_point since, std::string_view problem) {
    if (Clock::now() - since < 30min) return;
    throw Failure("no-slurm", "Slurm {} in 30 minutes; continue later with --resume", problem);
  }

  const SlurmOptions& options_;
  CaseStore& store_;
  const CaseListener& listener_;
  std::string name_;
  SlurmClient slurm_;
  int64_t array_size_ = 0;
  int64_t room_ = 0;
  std::list<Task> tasks_;
  Clock::time_point last_answer_ = Clock::now();
  Clock::time_point last_accepted_ = last_answer_;
  bool submitted_ = false;
  bool finished_ = false;
};

}  // namespace

void run_on_slurm(std::span<const CaseJob> jobs, const SlurmOptions& options, CaseStore& store,
                  const CaseListener& listener, reports::Progress& progress) {
  SlurmSweep(options, store, listener).run(jobs, progress);
}

void run_slurm_task(const std::filesystem::path& plan, int64_t task) {
  const std::vector<std::string> lines = split(trimmed(text_of(read_file(plan))), '\n');
  const YamlNode header = parse_yaml(lines[0], plan);
  if (header.at("format").as_integer() != plan_format || task + 1 >= std::ssize(lines)) {
    throw Refusal("bad-value", "{}: is not a plan that this Slipway can run task {} of",
                  plan.string(), task);
  }
  CaseStore store(header.at("folder").as_text(), this_program(), header.at("build").as_text());
  const CaseJob job = parse_job(lines[task + 1], plan);
  const Interrupts interrupts;
  bool passed = false;
  run_locally({&job, 1}, 1, store,
              [&](const CaseJob&, const reports::Case& each) { passed = each.result.passed(); });
  try {
    // Slurm may end a task's children just before the task. That is no fault of the case.
    if (!passed) interrupts.sleep(1s);
  } catch (const Interrupted&) {
    store.forget(job);
    throw;
  }
}

}  // namespace slipway::sweeps
