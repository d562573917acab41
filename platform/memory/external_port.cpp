#include "platform/memory/external_port.hpp"

#include <algorithm>

#include "platform/interconnect/burst.hpp"

namespace slipway::platform {

std::optional<ExternalBus::Direct> ExternalPort::direct(int64_t begin, int64_t end, bool write) {
  const auto first = static_cast<uint64_t>(begin);
  const auto serves = [&](const tlm::tlm_dmi& grant) {
    return grant.get_start_address() <= first && first <= grant.get_end_address() &&
           (write ? grant.is_write_allowed() : grant.is_read_allowed());
  };
  auto grant = std::ranges::find_if(grants_, serves);
  if (grant == grants_.end()) {
    tlm::tlm_generic_payload request;
    request.set_command(write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND);
    request.set_address(first);
    tlm::tlm_dmi answer;
    if (!port_->get_direct_mem_ptr(request, answer) || !serves(answer)) return std::nullopt;
    grant = grants_.insert(grants_.end(), answer);
  }
  if (static_cast<uint64_t>(end - 1) > grant->get_end_address()) return std::nullopt;
  return Direct{grant->get_dmi_ptr() + (first - grant->get_start_address()),
                clock_.cycles_in(write ? grant->get_write_latency() : grant->get_read_latency())};
}

std::optional<int64_t> ExternalPort::read(uint32_t address, std::span<uint8_t> bytes) {
  return transport(tlm::TLM_READ_COMMAND, address, bytes);
}

std::optional<int64_t> ExternalPort::write(uint32_t address, ByteView bytes) {
  // TLM has one pointer for both directions, and forbids a target to change the data of a write.
  return transport(tlm::TLM_WRITE_COMMAND, address,
                   {const_cast<uint8_t*>(bytes.data()), bytes.size()});
}

std::optional<int64_t> ExternalPort::transport(tlm::tlm_command command, uint32_t address,
                                               std::span<uint8_t> bytes) {
  int64_t latency = 0;
  while (!bytes.empty()) {
    const size_t length = std::min<size_t>(bytes.size(), burst_bytes - address % burst_bytes);
    tlm::tlm_generic_payload burst;
    burst.set_command(command);
    burst.set_address(address);
    burst.set_data_ptr(bytes.data());
    burst.set_data_length(length);
    burst.set_streaming_width(length);
    sc_core::sc_time delay;
    port_->b_transport(burst, delay);
    if (!burst.is_response_ok()) return std::nullopt;
    latency = std::max(latency, clock_.cycles_in(delay));
    address += length;
    bytes = bytes.subspan(length);
  }
  return latency;
}

}  // namespace slipway::platform
