#include "compiler/planning/regions.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "compiler/planning/search.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "support/yaml.hpp"

namespace slipway::compiler {
namespace {

/// Bounds the compiler's memory: a schedule takes about 500 bytes a command.
constexpr int64_t max_commands = 2'000'000;

void check_mapping_applies(const KernelProgram& program, const Mapping& mapping,
                           const std::vector<std::string>& names) {
  for (const auto& [name, pins] : mapping.regions) {
    if (std::ranges::count(names, name) > 0) continue;
    throw Refusal("bad-mapping", "{}: the model has no region \"{}\"{}", pins.origin, name,
                  suggestion(name, names));
  }
  if (!mapping.products.empty() && std::ranges::none_of(program.kernels, &Kernel::is_matmul)) {
    throw Refusal("bad-mapping",
                  "{}: the model has no matrix product for these keys; to pin other regions, list "
                  "them by name under \"regions\"",
                  mapping.products.origin);
  }
}

/// Equal for problems that have the same best plan, such as a network's repeated blocks.
std::string signature_of(const Problem& problem) {
  Kernel shape = problem.kernel;
  for (Operand& load : shape.loads) load.offset = load.buffer = 0;
  for (Store& store : shape.stores) store.destination.offset = store.destination.buffer = 0;
  for (Step& step : shape.steps) {
    for (Source& input : step.inputs) input.bits = 0;
  }
  std::string text = to_string(shape);
  for (const Problem::Load& load : problem.loads) {
    text += fmt::format("{}{} ", static_cast<int>(load.memory), load.constant);
  }
  for (const Memory memory : problem.stores) text += fmt::format("{} ", static_cast<int>(memory));
  for (const Loop& loop : shape.loops) text += fmt::format("{} ", static_cast<int>(loop.role));
  return text + fmt::format("{} {}", std::bit_width(static_cast<uint64_t>(problem.l2_free)),
                            problem.local_free);
}

Choice choose(const Problem& problem, const Pins& pins, const std::string& name) {
  if (auto choice = search_plan(problem, constraints_of(problem, pins, name))) return *choice;
  if (pins.empty()) refuse_local_memory(problem, name);
  throw Refusal("bad-mapping",
                "{}: region \"{}\": its blocks do not fit in {} bytes of local memory; use smaller "
                "tiles, or hold less",
                pins.origin, name, problem.local_free);
}

std::vector<int> tiles_for(const Problem& problem, const Plan& plan) {
  std::vector<int> tiles = natural_order(tiling_of(problem, plan).tiles);
  const auto per_cluster =
      static_cast<int>(ceil_div(std::ssize(tiles), clusters_used(problem, plan)));
  for (int& tile : tiles)
    tile = tile / per_cluster * problem.target.tiles_per_cluster() + tile % per_cluster;
  return tiles;
}

}  // namespace

std::vector<std::string> region_names(const KernelProgram& program) {
  std::vector<std::string> names;
  std::set<std::string> taken;
  std::map<std::string, int> uses;
  for (const Kernel& kernel : program.kernels) {
    const spec::Recipe::Layer& layer = program.layers[kernel.layer];
    const std::string stem = layer.name.empty() ? layer.op : layer.name;
    std::string name = stem;
    while (!taken.insert(name).second) name = fmt::format("{}#{}", stem, ++uses[stem] + 1);
    names.push_back(std::move(name));
  }
  return names;
}

void refuse_local_memory(const Problem& problem, const std::string& region) {
  throw Refusal("does-not-fit",
                "region \"{}\": not even its smallest block fits in {} bytes of local memory; "
                "raise local.size",
                region, problem.local_free);
}

void check_command_count(const std::vector<Region>& regions) {
  int64_t commands = 0;
  for (const Region& region : regions) {
    const Tiling tiling = tiling_of(region.problem, region.plan);
    commands += tiling.tiles *
                (2 * tiling.steps + tiling.results * std::ssize(region.problem.kernel.steps));
    if (commands <= max_commands) continue;
    throw Refusal("does-not-fit",
                  "region \"{}\": its blocks, in {} bytes of local memory, take the model past {} "
                  "commands; raise local.size, or pin larger tiles",
                  region.name, region.problem.local_free, with_commas(max_commands));
  }
}

std::vector<Region> plan_regions(const KernelProgram& program, const spec::Target& target,
                                 const Placement& placement, const Mapping& mapping) {
  const std::vector<std::string> names = region_names(program);
  check_mapping_applies(program, mapping, names);

  std::vector<Region> regions;
  std::map<std::string, Choice> chosen;

  for (int kernel = 0; kernel < std::ssize(program.kernels); ++kernel) {
    const std::string& name = names[kernel];
    const Problem problem = problem_of(program, target, placement, kernel);
    const auto entry = mapping.regions.find(name);
    const Pins pins = entry != mapping.regions.end() ? entry->second
                      : problem.kernel.is_matmul     ? mapping.products
                                                     : Pins{};
    const std::string signature = signature_of(problem) + to_yaml(pins);
    auto known = chosen.find(signature);
    if (known == chosen.end()) known = chosen.emplace(signature, choose(problem, pins, name)).first;
    regions.push_back({name, problem, known->second.plan, known->second.cycles,
                       tiles_for(problem, known->second.plan)});
  }
  check_command_count(regions);
  return regions;
}

std::string mapping_text(const std::vector<Region>& regions) {
  std::string text = "regions:\n";
  for (const Region& region : regions) {
    text += fmt::format("  {}:  # estimated at {:.0f} cycles\n", yaml_quoted(region.name),
                        region.estimated_cycles);
    for (const std::string& line : split(trimmed(to_string(region.problem.kernel)), '\n')) {
      text += fmt::format("    # {}\n", line);
    }
    for (const std::string& line :
         split(trimmed(to_yaml(pins_of(region.problem, region.plan))), '\n')) {
      text += fmt::format("    {}\n", line);
    }
  }
  return text;
}

}  // namespace slipway::compiler
