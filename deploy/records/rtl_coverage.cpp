#include "deploy/records/rtl_coverage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <map>
#include <optional>

#include "support/files.hpp"
#include "support/text.hpp"

namespace slipway::deploy {
namespace {

/// By the text that names a point: its kind, its place in the sources, and its instance.
using CoverageCounts = std::map<std::string, int64_t>;

/// Verilator writes each point as a line "C 'NAME' COUNT".
void add_coverage_counts(std::string_view text, CoverageCounts& counts) {
  for (const std::string& line : split(text, '\n')) {
    const size_t space = line.rfind(' ');
    if (!line.starts_with("C '")) continue;
    counts[line.substr(0, space)] += parse_integer(line.substr(space + 1)).value_or(0);
  }
}

std::optional<double> share_reached(const CoverageCounts& counts,
                                    std::initializer_list<std::string_view> kinds) {
  int64_t points = 0;
  int64_t reached = 0;
  for (const auto& point : counts) {
    const auto is_its_kind = [&](std::string_view kind) {
      return point.first.find(fmt::format("\1page\2{}/", kind)) != std::string::npos;
    };
    if (std::ranges::none_of(kinds, is_its_kind)) continue;
    ++points;
    if (point.second > 0) ++reached;
  }
  if (points == 0) return std::nullopt;
  return static_cast<double>(reached) / static_cast<double>(points);
}

}  // namespace

std::string RtlCoverage::collect(reports::Result& result) const {
  CoverageCounts counts;
  for (const auto& file : std::filesystem::directory_iterator(folder())) {
    add_coverage_counts(text_of(read_file(file.path())), counts);
  }
  if (counts.empty()) return {};
  result.rtl_line_coverage = share_reached(counts, {"v_line", "v_branch"});
  result.rtl_toggle_coverage = share_reached(counts, {"v_toggle"});
  std::string sums = "# SystemC::Coverage-3\n";
  for (const auto& [point, count] : counts) sums += fmt::format("{} {}\n", point, count);
  return sums;
}

}  // namespace slipway::deploy
