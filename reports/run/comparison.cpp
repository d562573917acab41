#include <algorithm>
#include <map>

#include "reports/run/tables.hpp"

namespace slipway::reports {
namespace {

NamedValues settings_of(const Result& result) {
  NamedValues settings = {{"model", result.model_name},
                          {"model_sha256", result.model_sha256.substr(0, 12)},
                          {"status", result.passed() ? "passed" : "failed"},
                          {"version", result.version}};
  settings.insert(settings.end(), result.target.begin(), result.target.end());
  return settings;
}

Table changed_settings(const Result& before, const Result& after) {
  Table table{{"Setting", "A", "B"}};
  const NamedValues earlier = settings_of(before);
  for (const auto& [key, value] : settings_of(after)) {
    const std::string* was = value_of(earlier, key);
    if (was == nullptr || *was != value)
      table.rows.push_back({key, was != nullptr ? *was : "", value});
  }
  return table;
}

Table changed_totals(const Result& before, const Result& after) {
  Table table{{"Figure", "A", "B", "Change"}};
  const auto earlier = figures_of(before);
  const auto later = figures_of(after);
  for (const std::string& name : figure_names()) {
    const auto was = earlier.at(name);
    const auto now = later.at(name);
    if (was == now && name != "cycles") continue;
    table.rows.push_back({name, figure_cell(was), figure_cell(now), change_cell(was, now)});
  }
  return table;
}

/// A region's figures in one run. They are empty if that run has no such region.
struct RegionSide {
  std::optional<int64_t> cycles;
  std::optional<int64_t> external_bytes;
  std::optional<double> energy_mj;
  std::string bound_by;
};

}  // namespace

Comparison compare_runs(const RunReport& before, const RunReport& after) {
  std::vector<std::string> order;
  std::map<std::string, std::array<RegionSide, 2>> sides;
  for (const size_t side : {0, 1}) {
    const RunReport& run = side == 0 ? before : after;
    for (size_t index = 0; run.profile && index < run.profile->regions.size(); ++index) {
      const RegionProfile& region = run.profile->regions[index];
      if (!sides.contains(region.name)) order.push_back(region.name);
      RegionSide& figures = sides[region.name][side];
      figures = {
          region.cycles, region.ext_read_bytes + region.ext_write_bytes, {}, region.bound_by};
      if (run.power && index < run.power->regions.size()) {
        figures.energy_mj = run.power->regions[index].energy_mj;
      }
    }
  }
  Table regions{{"Region", "Cycles A", "Cycles B", "Difference", "Change", "External bytes",
                 "Energy", "Bound by"}};
  for (const std::string& name : order) {
    const auto& [a, b] = sides.at(name);
    const std::string bound = !b.cycles                  ? "only in A"
                              : !a.cycles                ? "only in B"
                              : a.bound_by == b.bound_by ? a.bound_by
                                                         : a.bound_by + " → " + b.bound_by;
    regions.rows.push_back({name, count_cell(a.cycles), count_cell(b.cycles),
                            count_cell(b.cycles.value_or(0) - a.cycles.value_or(0)),
                            change_cell(a.cycles, b.cycles),
                            change_cell(a.external_bytes, b.external_bytes),
                            change_cell(a.energy_mj, b.energy_mj), bound});
  }
  return {changed_settings(before.result, after.result),
          changed_totals(before.result, after.result), regions};
}

}  // namespace slipway::reports
