#pragma once

#include <vector>

#include "reports/charts/chart.hpp"
#include "reports/sweep/results.hpp"

namespace slipway::reports {

/// The sweep's chosen figure against each axis whose values are numbers, with or without a unit;
/// then latency against energy, with the Pareto front. Only passing cases appear.
std::vector<Chart> plots_of(const Sweep& sweep);

}  // namespace slipway::reports
