#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "platform/datapath/machine.hpp"

namespace slipway::platform {

/// A read or write by something other than a command: the control core, a copy job or a debugger.
struct BusAccess {
  uint64_t address = 0;
  std::span<uint8_t> bytes;
  bool write = false;
};

/// Moves the bytes, and gives the memory's latency. Gives nothing if they are not all in one
/// memory, or if that refuses.
std::optional<int64_t> perform(Machine& machine, const BusAccess& access);

/// Books the memory's bandwidth for an access that `perform` took, `delay` cycles from now. Gives
/// the cycles until its last byte has passed.
int64_t book(Machine& machine, const BusAccess& access, int64_t delay);

}  // namespace slipway::platform
