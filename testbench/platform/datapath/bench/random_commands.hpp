#pragma once

#include <random>

#include "platform/spec/command.hpp"
#include "support/bytes.hpp"

namespace slipway::platform {

/// Holds all that a random transfer reads, and all that it writes.
inline constexpr uint32_t transfer_window_bytes = 32 << 10;

/// A strided, perhaps padded, transfer between the windows at two addresses.
spec::DmaCommand random_transfer(std::mt19937& random, spec::Address from, spec::Address to);

/// What the transfer means, element by element. Its addresses are offsets into the two windows.
void transfer_by_definition(const spec::DmaCommand& command, ByteView source, Bytes& destination);

}  // namespace slipway::platform
