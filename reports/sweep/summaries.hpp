#pragma once

#include <filesystem>
#include <string>

#include "reports/sweep/results.hpp"

namespace slipway::reports {

/// GitHub drops a step summary that is larger.
inline constexpr int64_t step_summary_limit = int64_t{1} << 20;

/// At most `max_bytes` of Markdown. To fit, it drops details, then passing rows, then reduces
/// failures to counts per cause, and says so.
std::string summary_markdown(const SweepResults& results, int64_t max_bytes = step_summary_limit);

/// A row for each case, with every figure.
std::string summary_csv(const SweepResults& results);

std::string summary_junit(const SweepResults& results);

/// Plots need gnuplot, and are left out without it.
std::string summary_html(const SweepResults& results, bool with_charts);

struct SummaryOptions {
  int64_t max_bytes = step_summary_limit;  ///< Of the Markdown.
  bool charts = true;
};

/// Writes results.json, summary.md, results.csv, junit.xml and report.html, and appends the
/// Markdown to the file that $GITHUB_STEP_SUMMARY names, if any.
void write_summaries(const SweepResults& results, const std::filesystem::path& folder,
                     const SummaryOptions& options);

}  // namespace slipway::reports
