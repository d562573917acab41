#include <fmt/core.h>

#include "reports/html_page.hpp"
#include "reports/run/pictures.hpp"
#include "reports/sweep/tables.hpp"

namespace slipway::reports {
namespace {

std::string table_block(std::string_view title, const Table& table) {
  if (table.rows.empty()) return "";
  return "<section>" + html_element("h2", title) + to_html(table) + "</section>\n";
}

std::string picture_block(std::string_view title, const Bytes& png) {
  return png.empty() ? "" : html_element("h2", title) + html_picture(png, title);
}

std::string side_by_side(const std::string& blocks) {
  return "<div class=\"columns\">\n" + blocks + "</div>\n";
}

}  // namespace

std::string run_html(const RunReport& report, const RunPictures& pictures) {
  const Result& result = report.result;
  const std::string title = result.model_name + " on " + result.target_name;
  std::string body = html_element("h1", (result.passed() ? "✅ " : "❌ ") + title) +
                     html_element("p", verdict_of(result));
  for (const std::string& warning : result.warnings) body += html_element("p", "⚠️ " + warning);
  body += side_by_side(table_block("Results, per inference", result_table(result)) + "<div>" +
                       table_block("Configuration", configuration_table(result)) +
                       table_block("Inputs and outputs", tensor_table(result)) + "</div>") +
          picture_block("Dashboard", pictures.dashboard) +
          picture_block("Roofline", pictures.roofline) +
          picture_block("L2 over the program", pictures.l2_footprint) +
          table_block("Regions", region_table(report));
  if (!result.float_errors.empty()) {
    body += table_block("Error against the float model", float_error_table(result));
  }
  if (report.power) {
    body += table_block(fmt::format("Energy (estimate, {})", report.power->technology),
                        energy_table(*report.power));
  }
  body += table_block("Tiles", tile_table(result));
  return html_page(title, body + html_element("p", "Slipway " + result.version));
}

std::string comparison_html(const RunReport& before, const RunReport& after) {
  const Comparison comparison = compare_runs(before, after);
  const std::string title = "Two runs compared";
  return html_page(title, html_element("h1", title) +
                              html_element("p", "A: " + before.result.run_dir) +
                              html_element("p", "B: " + after.result.run_dir) +
                              side_by_side(table_block("Totals", comparison.totals) +
                                           table_block("Settings", comparison.settings)) +
                              table_block("Regions", comparison.regions));
}

}  // namespace slipway::reports
