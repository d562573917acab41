#pragma once

#include <string>

#include "support/bytes.hpp"

namespace slipway {

/// The SHA-256 of `bytes`, as 64 lower-case hexadecimal digits.
std::string sha256(ByteView bytes);

}  // namespace slipway
