#include <fmt/core.h>

#include "reports/html_page.hpp"
#include "reports/sweep/origin.hpp"
#include "reports/sweep/plots.hpp"
#include "reports/sweep/summaries.hpp"
#include "reports/sweep/tables.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace slipway::reports {
namespace {

std::string titled_table(std::string_view title, const Table& table) {
  return table.rows.empty() ? "" : html_element("h2", title) + to_html(table);
}

std::string origin_html(const Origin& origin) {
  std::vector<std::string> facts;
  for (const auto& [label, value] : describe(origin)) {
    facts.push_back(fmt::format("{}: {}", label, value));
  }
  const std::string link = link_of(origin);
  return html_element("p", join(facts, "  •  ")) +
         (link.empty() ? "" : fmt::format("<p><a href=\"{}\">Open the CI run</a></p>\n", link));
}

std::string details_html(const Sweep& sweep) {
  std::string failures;
  std::string tiles;
  for (const Case& each : sweep.cases) {
    const std::string title = title_of(each.params);
    if (is_failure(each)) {
      failures += html_details(title, html_element("p", each.result.failure->note()) +
                                          html_element("pre", each.command) +
                                          html_element("pre", each.log_tail));
    }
    if (!each.result.tiles.empty()) tiles += html_details(title, to_html(tile_table(each.result)));
  }
  return (failures.empty() ? "" : html_element("h2", "Failures in detail") + failures) +
         (tiles.empty() ? "" : html_element("h2", "Tile efficiency") + tiles);
}

std::string plots_html(const Sweep& sweep) {
  const std::vector<Chart> charts = plots_of(sweep);
  if (charts.empty()) return "";
  const std::string heading = html_element("h2", "Plots");
  try {
    return heading +
           html_picture(draw(charts, charts.size() > 1 ? 2 : 1, 900, 560),
                        "The chosen figures against each axis, and latency against energy");
  } catch (const Error& error) {
    return heading + html_element("p", std::string("Not drawn: ") + error.what());
  }
}

std::string sweep_html(const SweepResults& results, const Sweep& sweep, bool with_charts) {
  std::string body =
      html_element("h1", (succeeded(sweep, results.is_shard) ? "✅ " : "❌ ") + sweep.name) +
      origin_html(results.origin) +
      html_element("strong", totals_of(sweep, results.is_shard).sentence()) +
      titled_table("Against the baseline", change_table(sweep)) +
      titled_table("Failures by cause", cause_table(sweep)) +
      (with_charts ? plots_html(sweep) : "") + titled_table("Cases", status_table(sweep)) +
      titled_table("Figures", figure_table(sweep, true)) +
      titled_table("Crossbars", crossbar_table(sweep)) +
      titled_table("RTL beside the model", rtl_table(sweep)) +
      titled_table("Beside the other tool", comparison_table(sweep));
  for (const std::string& note : comparison_notes(sweep)) body += html_element("p", note);
  return body + details_html(sweep);
}

}  // namespace

std::string summary_html(const SweepResults& results, bool with_charts) {
  std::vector<std::string> names;
  std::string body;
  for (const Sweep& sweep : results.sweeps) {
    names.push_back(sweep.name);
    body += sweep_html(results, sweep, with_charts);
  }
  return html_page(join(names, ", "), body);
}

}  // namespace slipway::reports
