#include "support/sha256.hpp"

#include <fmt/core.h>
#include <openssl/sha.h>

#include <array>

namespace slipway {

std::string sha256(ByteView bytes) {
  std::array<uint8_t, SHA256_DIGEST_LENGTH> digest{};
  SHA256(bytes.data(), bytes.size(), digest.data());
  std::string text;
  for (const uint8_t byte : digest) text += fmt::format("{:02x}", byte);
  return text;
}

}  // namespace slipway
