#pragma once

#include <cstdint>
#include <span>

#include "platform/engines/work.hpp"

// Commands as the packed structs of rtl/common/slipway_pkg.sv.

namespace slipway::platform {

inline constexpr uint32_t matrix_descriptor_bits = 3 * 4 + 4 + 22 * 32;
inline constexpr uint32_t vector_descriptor_bits = 8 + 3 + 1 + 6 * 32 + 6 * (4 + 1 + 64 + 7 * 32);
inline constexpr uint32_t dma_descriptor_bits = 8 + 64 + 64 + 2 * 28 * 32;

/// Each gives false, and leaves the pins alone, for a command that its struct cannot hold.
bool describe(const spec::MatrixCommand& command, std::span<uint8_t> pins);
bool describe(const spec::VectorCommand& command, std::span<uint8_t> pins);
bool describe_transfer(const Work& work, uint8_t ticket, std::span<uint8_t> pins);

/// A bit for each tile, all of which are below 64.
uint64_t multicast_mask(const spec::DmaCommand& command);

}  // namespace slipway::platform
