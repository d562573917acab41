#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "support/bytes.hpp"

namespace slipway::platform {

/// Whatever is behind the datapath's external socket. Latencies are in cycles.
class ExternalBus {
 public:
  struct Direct {
    uint8_t* data = nullptr;  ///< Of the first byte asked for.
    int64_t latency = 0;
  };

  virtual ~ExternalBus() = default;

  /// Direct access to all of [begin, end), if the memory grants it.
  virtual std::optional<Direct> direct(int64_t begin, int64_t end, bool write) = 0;

  /// Each gives the latency, or nothing after an error response. The memory may wait.
  virtual std::optional<int64_t> read(uint32_t address, std::span<uint8_t> bytes) = 0;
  virtual std::optional<int64_t> write(uint32_t address, ByteView bytes) = 0;
};

}  // namespace slipway::platform
