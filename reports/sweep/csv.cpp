#include <fmt/core.h>

#include <algorithm>

#include "reports/sweep/summaries.hpp"
#include "reports/table.hpp"

namespace slipway::reports {
namespace {

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::find(names, name) == names.end()) names.push_back(name);
}

void add_values(std::vector<std::string>& row, const NamedValues& values,
                const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    const std::string* value = value_of(values, name);
    row.push_back(value == nullptr ? "" : *value);
  }
}

NamedValues verdict_fields(const Case& each) {
  const Result& result = each.result;
  const FailureRecord failure = result.failure.value_or(FailureRecord{});
  const auto word = [](bool value) { return value ? "true" : "false"; };
  return {{"status", result.passed() ? "passed" : "failed"},
          {"stage", failure.stage},
          {"kind", failure.kind},
          {"message", failure.message},
          {"checked", word(result.checked)},
          {"expected_failure", word(each.expected_failure.has_value())},
          {"flaky", word(is_flaky(each))},
          {"sweep", each.sweep}};
}

}  // namespace

std::string summary_csv(const SweepResults& results) {
  std::vector<std::string> axes;
  std::vector<std::string> compared;
  for (const Sweep& sweep : results.sweeps) {
    for (const std::string& axis : sweep.axes) add_once(axes, axis);
    for (const Case& each : sweep.cases) {
      for (const auto& [name, value] : each.compared) add_once(compared, name);
    }
  }
  const std::vector<std::string> names = figure_names();
  Table table{axes};
  for (const auto& [name, value] : verdict_fields({})) table.header.push_back(name);
  table.header.insert(table.header.end(), names.begin(), names.end());
  for (const std::string& name : compared) table.header.push_back("other." + name);

  for (const Sweep& sweep : results.sweeps) {
    for (const Case& each : sweep.cases) {
      std::vector<std::string>& row = table.rows.emplace_back();
      add_values(row, each.params, axes);
      for (const auto& [name, value] : verdict_fields(each)) row.push_back(value);
      const auto figures = figures_of(each.result);
      for (const std::string& name : names) {
        row.push_back(figures.at(name) ? fmt::format("{}", *figures.at(name)) : "");
      }
      add_values(row, each.compared, compared);
    }
  }
  return to_csv(table);
}

}  // namespace slipway::reports
