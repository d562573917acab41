#include "host/runtime/device_memory.hpp"

namespace slipway::host {

uint32_t DeviceMemory::allocate(uint64_t bytes) {
  auto block = std::make_shared<const Heap::Block>(driver_.allocate(bytes));
  const uint32_t address = block->address();
  blocks_.emplace(address, std::move(block));
  return address;
}

void DeviceMemory::free(uint64_t address) {
  if (blocks_.erase(address) == 0) {
    throw Refusal("bad-address", "no allocation of this device starts at {:#x}", address);
  }
}

std::shared_ptr<const Heap::Block> DeviceMemory::find(uint64_t address, uint64_t bytes,
                                                      std::string_view what) const {
  if (const auto after = blocks_.upper_bound(address); after != blocks_.begin()) {
    const auto& [start, block] = *std::prev(after);
    if (bytes <= block->bytes() && address - start <= block->bytes() - bytes) return block;
  }
  throw Refusal("bad-address", "{}: no allocation of this device holds {} bytes at {:#x}", what,
                bytes, address);
}

}  // namespace slipway::host
