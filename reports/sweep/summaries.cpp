#include "reports/sweep/summaries.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "support/error.hpp"
#include "support/files.hpp"

namespace slipway::reports {
namespace {

/// The limit is on the whole file, which earlier commands of the step may have added to.
void append_step_summary(const SweepResults& results, const std::filesystem::path& file,
                         int64_t max_bytes) {
  std::error_code absent;
  const auto size = static_cast<int64_t>(file_size(file, absent));
  const int64_t used = absent ? 0 : size;
  const std::string separator = used > 0 ? "\n\n" : "";
  const int64_t room = std::min(max_bytes, step_summary_limit - used - std::ssize(separator));
  const std::string markdown = summary_markdown(results, room);
  if (markdown.empty()) return;
  std::ofstream stream(file, std::ios::app | std::ios::binary);
  stream << separator << markdown << std::flush;
  if (!stream) {
    throw Refusal("unwritable-file", "{}: cannot write GITHUB_STEP_SUMMARY: {}", file.string(),
                  std::strerror(errno));
  }
}

}  // namespace

void write_summaries(const SweepResults& results, const std::filesystem::path& folder,
                     const SummaryOptions& options) {
  write_file(folder / "results.json", to_json(results));
  write_file(folder / "summary.md", summary_markdown(results, options.max_bytes));
  write_file(folder / "results.csv", summary_csv(results));
  write_file(folder / "junit.xml", summary_junit(results));
  write_file(folder / "report.html", summary_html(results, options.charts));
  const char* step_summary = std::getenv("GITHUB_STEP_SUMMARY");
  if (step_summary != nullptr && *step_summary != '\0') {
    append_step_summary(results, step_summary, options.max_bytes);
  }
}

}  // namespace slipway::reports
