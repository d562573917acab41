#include <list>

#include "sweeps/executors/case_process.hpp"
#include "sweeps/executors/executors.hpp"
#include "sweeps/executors/interrupts.hpp"

namespace slipway::sweeps {

void run_locally(std::span<const CaseJob> jobs, int64_t at_once, CaseStore& store,
                 const CaseListener& listener) {
  struct Running {
    Running(const CaseJob& own, const CaseStore& store) : job(own), process(own, store) {}
    const CaseJob& job;
    CaseProcess process;
  };
  constexpr std::chrono::milliseconds limits_checked_every(20);

  const Interrupts interrupts;
  std::list<Running> running;
  while (!jobs.empty() || !running.empty()) {
    for (; !jobs.empty() && std::ssize(running) < at_once; jobs = jobs.subspan(1)) {
      store.begin(jobs.front());
      running.emplace_back(jobs.front(), store);
    }
    interrupts.pause(limits_checked_every);
    running.remove_if([&](Running& each) {
      std::optional<reports::Case> outcome = each.process.poll();
      if (!outcome) return false;
      store.save(each.job, *outcome);
      listener(each.job, std::move(*outcome));
      return true;
    });
  }
}

}  // namespace slipway::sweeps
