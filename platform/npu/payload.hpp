#pragma once

#include <cstdint>
#include <span>
#include <tlm>

namespace slipway::platform {

/// A plain read or write of `bytes`.
class Payload : public tlm::tlm_generic_payload {
 public:
  Payload(bool is_write, uint64_t address, std::span<uint8_t> bytes) {
    set_command(is_write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND);
    set_address(address);
    set_data_ptr(bytes.data());
    set_data_length(bytes.size());
    set_streaming_width(bytes.size());
  }
};

inline std::span<uint8_t> data_of(const tlm::tlm_generic_payload& payload) {
  return {payload.get_data_ptr(), payload.get_data_length()};
}

}  // namespace slipway::platform
