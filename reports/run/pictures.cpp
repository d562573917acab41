#include "reports/run/pictures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "reports/charts/chart.hpp"

namespace slipway::reports {
namespace {

constexpr double gibibyte = 1 << 30;

Chart per_region_chart(const Profile& profile, std::string title, std::string unit) {
  constexpr size_t room_for_names = 32;
  std::vector<std::string> names(profile.regions.size());
  std::ranges::transform(profile.regions, names.begin(), &RegionProfile::name);
  return {
      std::move(title), region_axis(names, room_for_names), {.label = std::move(unit), .low = 0}};
}

Series level_line(const Chart& chart, std::string label, double level, int colour = Series::black) {
  return {std::move(label),
          Series::Style::dashes,
          colour,
          {{*chart.x.low, level}, {*chart.x.high, level}}};
}

Chart region_cycles_chart(const Profile& profile) {
  Chart chart = per_region_chart(profile, "Cycles per region, by cause", "Cycles");
  for (int cause = 0; cause < std::ssize(CycleBreakdown::labels); ++cause) {
    std::vector<double> heights(profile.regions.size());
    std::ranges::transform(profile.regions, heights.begin(), [&](const RegionProfile& region) {
      return static_cast<double>(region.cycle_breakdown.cycles[cause]);
    });
    stack_bars(chart, CycleBreakdown::labels[cause], cause, heights);
  }
  return chart;
}

Chart total_cycles_chart(const Profile& profile) {
  const auto& cycles = profile.cycle_breakdown.cycles;
  Chart chart{fmt::format("Total cycles by cause: {}", count_cell(profile.cycles)),
              {.label = "Cause", .low = -0.6, .high = cycles.size() - 0.4, .slanted = true},
              {.label = "Cycles", .low = 0, .high = 1.1 * std::ranges::max(cycles) + 1}};
  for (int cause = 0; cause < std::ssize(cycles); ++cause) {
    const Point top{1.0 * cause, 1.0 * cycles[cause]};
    chart.x.ticks.push_back({top.x, CycleBreakdown::labels[cause]});
    chart.series.push_back({.colour = cause, .boxes = {{{top.x - 0.4, 0}, {top.x + 0.4, top.y}}}});
    chart.captions.push_back(
        {top, fmt::format("{:.1f}%", 100 * top.y / std::max<int64_t>(1, profile.cycles)),
         Caption::Side::above});
  }
  return chart;
}

Chart region_power_chart(const Profile& profile, const Power& power) {
  Chart chart =
      per_region_chart(profile, "Power per region, by component (estimate)", "Power (mW)");
  for (int part = 0; part < std::ssize(ComponentEnergy::labels); ++part) {
    std::vector<double> heights(power.regions.size());
    std::ranges::transform(power.regions, heights.begin(), [&](const EnergyShare& region) {
      const double energy = region.dynamic_mj.mj[part] + region.static_mj.mj[part];
      return region.energy_mj > 0 ? region.power_mw * energy / region.energy_mj : 0;
    });
    stack_bars(chart, ComponentEnergy::labels[part], part, heights);
  }
  chart.series.push_back(level_line(
      chart, fmt::format("Average {} mW", figure_cell(power.chip.power_mw)), power.chip.power_mw));
  return chart;
}

Chart region_bandwidth_chart(const Profile& profile) {
  Chart chart =
      per_region_chart(profile, "External bandwidth while each region runs", "Bandwidth (GiB/s)");
  const double per_byte_per_cycle = profile.clock_hz / gibibyte;
  Series reads{.label = "Read", .colour = 0};
  Series writes{.label = "Write", .colour = 7};
  for (size_t index = 0; index < profile.regions.size(); ++index) {
    const RegionProfile& region = profile.regions[index];
    const double x = 1.0 * index;
    reads.boxes.push_back(
        {{x - 0.4, 0}, {x, region.ext_read_bytes_per_cycle * per_byte_per_cycle}});
    writes.boxes.push_back(
        {{x, 0}, {x + 0.4, region.ext_write_bytes_per_cycle * per_byte_per_cycle}});
  }
  const double peak = profile.peak_ext_read_bytes_per_cycle * per_byte_per_cycle;
  chart.series = {reads, writes, level_line(chart, "Peak read", peak)};
  return chart;
}

}  // namespace

Bytes draw_dashboard(const Profile& profile, const Power& power) {
  return draw({region_cycles_chart(profile), total_cycles_chart(profile),
               region_power_chart(profile, power), region_bandwidth_chart(profile)},
              2, 900, 620);
}

Bytes draw_roofline(const Profile& profile) {
  Chart chart{"Roofline (the longest regions are numbered)",
              {.label = "MACs per byte of external memory", .logarithmic = true},
              {.label = "MACs per cycle", .logarithmic = true}};
  Series regions{"Regions", Series::Style::points, 0};
  std::multimap<int64_t, Caption, std::greater<>> by_length;
  double macs = 0;
  double bytes = 0;
  for (size_t index = 0; index < profile.regions.size(); ++index) {
    const RegionProfile& region = profile.regions[index];
    const double moved = 1.0 * region.ext_read_bytes + region.ext_write_bytes;
    macs += region.macs;
    bytes += moved;
    if (region.macs == 0 || region.cycles <= 0 || moved == 0) continue;
    regions.points.push_back({region.macs / moved, 1.0 * region.macs / region.cycles});
    by_length.emplace(region.cycles,
                      Caption{regions.points.back(), std::to_string(index), Caption::Side::above});
  }
  if (regions.points.empty()) return {};

  const double peak = 1.0 * profile.peak_macs_per_cycle;
  const double bandwidth = profile.peak_ext_read_bytes_per_cycle;
  const Point whole{macs / bytes, macs / profile.cycles};
  const auto [sparsest, densest] = std::ranges::minmax(regions.points, {}, &Point::x);
  const double left = std::min({sparsest.x, whole.x, peak / bandwidth}) / 3;
  const double right = std::max({densest.x, whole.x, peak / bandwidth}) * 3;
  chart.x.low = left;
  chart.x.high = right;
  chart.y.low = std::min(std::ranges::min(regions.points, {}, &Point::y).y, whole.y) / 2;
  chart.y.high = 2 * peak;
  constexpr size_t most_numbered = 12;
  for (const auto& [cycles, caption] : by_length) {
    if (chart.captions.size() < most_numbered) chart.captions.push_back(caption);
  }
  chart.series = {{"Peak MACs and read bandwidth",
                   Series::Style::line,
                   Series::black,
                   {{left, left * bandwidth}, {peak / bandwidth, peak}, {right, peak}}},
                  regions,
                  {"Whole model", Series::Style::points, 4, {whole}}};
  drop_crowded_captions(
      chart, {std::log10(right / left) / 40, std::log10(*chart.y.high / *chart.y.low) / 20});
  return draw({chart}, 1, 1100, 620);
}

}  // namespace slipway::reports
