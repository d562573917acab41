#include "platform/checks/hazards.hpp"

#include "platform/checks/violation.hpp"

namespace slipway::platform {

Hazards::Hazards(const spec::Target& target, const Scoreboard& scoreboard)
    : target_(target), scoreboard_(scoreboard), claims_(place_count(target)) {}

void Hazards::claim(ExecutionId owner, const Access& access, bool write) {
  check(owner, access, write, true);
  if (write) check(owner, access, write, false);
  Claims& claims = claims_[place_number(target_, access.place)];
  (write ? claims.writes : claims.reads).push_back({owner, access.extent});
}

void Hazards::check(ExecutionId owner, const Access& access, bool write, bool against_writes) {
  Claims& claims = claims_[place_number(target_, access.place)];
  std::vector<Claim>& others = against_writes ? claims.writes : claims.reads;
  const int64_t now = scoreboard_.executions()[owner].start;
  for (size_t i = 0; i < others.size();) {
    const Execution& other = scoreboard_.executions()[others[i].owner];
    if (other.end <= now) {
      others[i] = others.back();
      others.pop_back();
      continue;
    }
    if (const std::optional<int64_t> address = common_byte(access.extent, others[i].extent)) {
      const std::string byte = byte_name(target_, access.place, *address);
      if (others[i].owner == owner) {
        throw Violation("hazard", *address, "writes {}, which is also its input", byte);
      }
      throw Violation("hazard", *address, "{} {} while {} (tag {}) {} it",
                      write ? "writes" : "reads", byte,
                      spec::queue_name(target_, static_cast<int>(other.queue)), other.tag,
                      against_writes ? "writes" : "reads");
    }
    ++i;
  }
}

void Hazards::clear() {
  for (Claims& claims : claims_) {
    claims.reads.clear();
    claims.writes.clear();
  }
}

}  // namespace slipway::platform
