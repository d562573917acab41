#include <fmt/core.h>

#include <algorithm>

#include "reports/charts/chart.hpp"
#include "reports/escape.hpp"
#include "reports/module/compile_report.hpp"
#include "support/units.hpp"

namespace slipway::reports {

Bytes draw_footprint(const Footprint& footprint) {
  constexpr double kibibyte = 1024;
  constexpr double characters_across = 150;
  constexpr double lines_down = 28;

  // Clusters are stacked, each as tall as the highest address in use.
  double band = 1;
  for (const auto& tenant : footprint.tenants) {
    band = std::max(band, 1.05 * (tenant.offset + tenant.bytes) / kibibyte);
  }
  const double height = band * footprint.clusters;
  Chart chart{fmt::format("L2 tenancy: at most {} of {}", approximate_size(footprint.peak_bytes),
                          approximate_size(footprint.l2_bytes)),
              region_axis(footprint.regions, 50),
              {.label = "Offset in L2 (KiB)", .low = 0, .high = height}};
  if (footprint.clusters > 1) {
    chart.y.label = fmt::format("Offset in L2, from 0 to {:.0f} KiB in each cluster", band);
    for (int cluster = 0; cluster < footprint.clusters; ++cluster) {
      chart.y.ticks.push_back({cluster * band, fmt::format("cluster{}", cluster)});
    }
  }
  chart.series = {{"Computed tensors", Series::Style::outlined_boxes, 1},
                  {"Prefetched from external memory", Series::Style::outlined_boxes, 7}};
  for (const auto& tenant : footprint.tenants) {
    const double bottom = tenant.cluster * band + tenant.offset / kibibyte;
    const Box box{{tenant.first_region - 0.5, bottom},
                  {tenant.last_region + 0.5, bottom + tenant.bytes / kibibyte}};
    chart.series[tenant.prefetched ? 1 : 0].boxes.push_back(box);
    const auto room = static_cast<size_t>(characters_across * (box.high.x - box.low.x) /
                                          footprint.regions.size());
    if (room < 8 || box.high.y - box.low.y < height / lines_down) continue;
    chart.captions.push_back({{(box.low.x + box.high.x) / 2, (box.low.y + box.high.y) / 2},
                              shortened(tenant.name, room - 1)});
  }
  return draw({chart}, 1, 1400, 760);
}

}  // namespace slipway::reports
