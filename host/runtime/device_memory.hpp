#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string_view>

#include "host/driver/driver.hpp"

namespace slipway::host {

/// The external memory that an application has allocated. Jobs share ownership of what they use,
/// so memory that is freed early is not handed out again before they end.
class DeviceMemory {
 public:
  explicit DeviceMemory(Driver& driver) : driver_(driver) {}

  uint32_t allocate(uint64_t bytes);
  /// Each refuses with "bad-address" one that is not, or not in, an allocation.
  void free(uint64_t address);
  std::shared_ptr<const Heap::Block> find(uint64_t address, uint64_t bytes,
                                          std::string_view what) const;

 private:
  Driver& driver_;
  std::map<uint64_t, std::shared_ptr<const Heap::Block>> blocks_;
};

}  // namespace slipway::host
