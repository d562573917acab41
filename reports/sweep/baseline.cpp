#include "reports/sweep/baseline.hpp"

#include <algorithm>
#include <unordered_map>

namespace slipway::reports {

Change change_of(const Sweep& sweep, const Case& each) {
  if (!sweep.baseline) return Change::none;
  if (!each.baseline) return Change::added;
  const BaselineCase& before = *each.baseline;
  const Result& now = each.result;
  if (before.passed && is_failure(each)) return Change::new_failure;
  if (!before.passed && now.passed()) return Change::fixed;
  if (!before.model_sha256.empty() && !now.model_sha256.empty() &&
      before.model_sha256 != now.model_sha256) {
    return Change::model_changed;
  }
  if (!now.passed() || !before.cycles || !now.cycles) return Change::none;
  const double growth = 100 * (static_cast<double>(*now.cycles) - *before.cycles);
  const double allowed = sweep.baseline->threshold_percent * static_cast<double>(*before.cycles);
  if (growth > allowed) return Change::slower;
  return -growth > allowed ? Change::faster : Change::none;
}

const Sweep* earlier_sweep(const SweepResults& earlier, const std::string& name) {
  const auto found = std::ranges::find(earlier.sweeps, name, &Sweep::name);
  if (found != earlier.sweeps.end()) return &*found;
  return earlier.sweeps.size() == 1 ? earlier.sweeps.data() : nullptr;
}

void attach_baseline(Sweep& sweep, const Sweep* earlier, double threshold_percent,
                     const std::unordered_set<std::string>& planned) {
  sweep.baseline = {.threshold_percent = threshold_percent};
  std::unordered_map<std::string, BaselineCase> before;
  for (const Case& each : earlier != nullptr ? earlier->cases : std::span<const Case>()) {
    const std::string key = key_of(each.params);
    before[key] = {each.result.passed(), each.result.cycles, each.result.model_sha256};
    if (!planned.contains(key)) sweep.baseline->removed.push_back(each.params);
  }
  for (Case& each : sweep.cases) {
    const auto found = before.find(key_of(each.params));
    each.baseline = found == before.end() ? std::nullopt : std::optional(found->second);
  }
}

}  // namespace slipway::reports
