#pragma once

#include <tlm>
#include <vector>

#include "platform/datapath/clock.hpp"
#include "platform/memory/external_bus.hpp"

namespace slipway::platform {

/// Speaks TLM-2.0 through an initiator socket: DMI where it is granted, else blocking bursts.
class ExternalPort : public ExternalBus {
 public:
  using Port = sc_core::sc_port_b<tlm::tlm_fw_transport_if<>>;

  ExternalPort(Port& port, Clock clock) : port_(port), clock_(clock) {}

  std::optional<Direct> direct(int64_t begin, int64_t end, bool write) override;
  std::optional<int64_t> read(uint32_t address, std::span<uint8_t> bytes) override;
  std::optional<int64_t> write(uint32_t address, ByteView bytes) override;

  void forget_grants() { grants_.clear(); }

 private:
  std::optional<int64_t> transport(tlm::tlm_command command, uint32_t address,
                                   std::span<uint8_t> bytes);

  Port& port_;
  Clock clock_;
  std::vector<tlm::tlm_dmi> grants_;
};

}  // namespace slipway::platform
