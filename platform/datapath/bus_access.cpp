#include "platform/datapath/bus_access.hpp"

#include "platform/checks/violation.hpp"

namespace slipway::platform {
namespace {

std::optional<Place> memory_of(const Machine& machine, const BusAccess& access) {
  if (access.address > UINT32_MAX || access.bytes.empty()) return std::nullopt;
  const auto begin = static_cast<int64_t>(access.address);
  return machine.memories.find(begin, begin + std::ssize(access.bytes));
}

}  // namespace

std::optional<int64_t> perform(Machine& machine, const BusAccess& access) {
  const std::optional<Place> place = memory_of(machine, access);
  if (!place) return std::nullopt;
  const auto address = static_cast<int64_t>(access.address);
  try {
    if (!access.write) return machine.memories.read(address, access.bytes);
    machine.memories.mark_written({*place, Extent(address, std::ssize(access.bytes))});
    return machine.memories.write(address, access.bytes);
  } catch (const Violation&) {
    return std::nullopt;
  }
}

int64_t book(Machine& machine, const BusAccess& access, int64_t delay) {
  const int64_t now = machine.timeline.now();
  const auto start = static_cast<double>(now + delay);
  Ledger& banks = machine.fabric.banks(*memory_of(machine, access), access.write);
  return whole_cycle(
      banks.book(now, {start, start}, static_cast<double>(access.bytes.size())).last - start);
}

}  // namespace slipway::platform
