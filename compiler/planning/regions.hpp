#pragma once

#include <string>
#include <vector>

#include "compiler/mapping.hpp"
#include "compiler/planning/plan.hpp"

namespace slipway::compiler {

/// A kernel with its plan.
struct Region {
  std::string name;  ///< Its first layer's, with a number if that is taken.
  Problem problem;
  Plan plan;
  double estimated_cycles = 0;
};

/// Plans every kernel. Refuses a mapping that cannot be followed, and a kernel that cannot fit.
std::vector<Region> plan_regions(const KernelProgram& program, const spec::Target& target,
                                 const Placement& placement, const Mapping& mapping);

/// A mapping file that pins every choice in `regions`.
std::string mapping_text(const std::vector<Region>& regions);

}  // namespace slipway::compiler
