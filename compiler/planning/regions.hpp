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
  std::vector<int> tiles;  ///< One for each share, in the order of the loops.
};

/// Plans every kernel. Refuses a mapping that cannot be followed, and a kernel that cannot fit.
std::vector<Region> plan_regions(const KernelProgram& program, const spec::Target& target,
                                 const Placement& placement, const Mapping& mapping);

std::vector<std::string> region_names(const KernelProgram& program);

[[noreturn]] void refuse_local_memory(const Problem& problem, const std::string& region);

/// Refuses regions whose blocks are so small that the schedule would not fit in memory.
void check_command_count(const std::vector<Region>& regions);

/// A mapping file that pins every choice in `regions`.
std::string mapping_text(const std::vector<Region>& regions);

}  // namespace slipway::compiler
