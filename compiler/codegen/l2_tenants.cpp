#include <algorithm>
#include <map>

#include "compiler/codegen/assemble.hpp"

namespace slipway::compiler {

std::vector<Report::Tenant> l2_tenants(const KernelProgram& program, const Placement& placement,
                                       const std::vector<Region>& regions,
                                       std::vector<Report::Tenant> staged) {
  std::map<int, std::string> names;
  for (const NamedView& value : program.values) names.try_emplace(value.view.buffer, value.name);

  std::vector<Report::Tenant> tenants;
  for (int buffer = 0; buffer < std::ssize(placement.homes); ++buffer) {
    const Home& home = placement.homes[buffer];
    if (home.memory != Memory::l2) continue;
    const std::string& name =
        names.try_emplace(buffer, regions[home.first_kernel].name).first->second;
    for (int cluster = 0; cluster < std::ssize(home.slabs); ++cluster) {
      tenants.push_back({name, false, cluster, home.offset, home.slabs[cluster].bytes,
                         home.first_kernel, home.last_kernel});
    }
  }
  // A copy may arrive once the last copy there has been used, and the last tensor there is dead.
  for (Report::Tenant& copy : staged) {
    copy.name = regions[copy.last_region].name;
    int first = copy.last_region;
    while (first > copy.first_region && placement.l2_free[first - 1] >= copy.offset + copy.bytes)
      --first;
    copy.first_region = first;
    tenants.push_back(std::move(copy));
  }
  return tenants;
}

int64_t peak_l2_bytes(std::vector<Report::Tenant> tenants) {
  std::ranges::sort(tenants, {}, &Report::Tenant::offset);
  // By cluster and region. Copies of one region can follow each other through the same space.
  struct Use {
    int64_t bytes = 0;
    int64_t end = 0;
  };
  std::map<int, std::vector<Use>> uses;
  int64_t peak = 0;
  for (const Report::Tenant& tenant : tenants) {
    std::vector<Use>& in_cluster = uses[tenant.cluster];
    in_cluster.resize(std::max<size_t>(in_cluster.size(), tenant.last_region + 1));
    for (int region = tenant.first_region; region <= tenant.last_region; ++region) {
      Use& use = in_cluster[region];
      const int64_t end = std::max(use.end, tenant.offset + tenant.bytes);
      use = {use.bytes + end - std::max(use.end, tenant.offset), end};
      peak = std::max(peak, use.bytes);
    }
  }
  return peak;
}

}  // namespace slipway::compiler
