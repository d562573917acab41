#include "platform/npu/npu.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "platform/bus/payload.hpp"
#include "platform/spec/target/external_map.hpp"
#include "platform/spec/target/topology.hpp"

namespace slipway::platform {
namespace {

bool is_register_address(uint64_t address) {
  return address >= SLIPWAY_REGISTERS && address < spec::l2_base;
}

}  // namespace

Npu::Npu(const sc_core::sc_module_name& name, const spec::Target& target,
         const DatapathOptions& options)
    : sc_module(name),
      clock_(target),
      datapath_("datapath", target, options),
      core_("core", clock_, target.core,
            {.access = std::bind_front(&Npu::access_for_core, this),
             .lock_up = [this] { raise_interrupt(SLIPWAY_REG_INTERRUPT_STATUS_LOCKUP); }}),
      dispatcher_("dispatcher", registers_, datapath_, std::bind_front(&Npu::raise_event, this)) {
  host.register_b_transport(this, &Npu::transport);
  host.register_transport_dbg(this, &Npu::transport_untimed);
  datapath_.external.bind(external);
  to_datapath_.bind(datapath_.memory);

  for (int number = 0; number < std::popcount(SLIPWAY_REG_EVENT_STATUS_MOVER); ++number) {
    const uint32_t event = 1U << (std::countr_zero(SLIPWAY_REG_EVENT_STATUS_MOVER) + number);
    CopyEngine::Port port{.access =
                              [this](bool is_write, uint64_t address, std::span<uint8_t> bytes,
                                     sc_core::sc_time& delay) {
                                return access_memory(is_write, address, bytes, &delay);
                              },
                          .finished = [this, event] { raise_event(event); }};
    movers_.push_back(std::make_unique<CopyEngine>(sc_core::sc_gen_unique_name("mover"), registers_,
                                                   number, std::move(port)));
  }
  attach_control_registers(target);
  attach_signalling_registers();

  SC_METHOD(drive_interrupt);
  sensitive << interrupt_changed_;
  SC_METHOD(expire_timer);
  sensitive << timer_;
  dont_initialize();
}

void Npu::attach_control_registers(const spec::Target& target) {
  registers_.on_read(SLIPWAY_REG_TILES, [tiles = target.tiles()] { return tiles; });
  registers_.on_read(SLIPWAY_REG_QUEUES, [queues = spec::queue_count(target)] { return queues; });
  registers_.on_read(SLIPWAY_REG_CYCLE_LOW, [this] { return clock_.now(); });
  registers_.on_read(SLIPWAY_REG_CYCLE_HIGH, [this] { return clock_.now() >> 32; });
  registers_.on_read(SLIPWAY_REG_LATENCY_LOW, [this] { return latency_cycles_; });
  registers_.on_read(SLIPWAY_REG_LATENCY_HIGH, [this] { return latency_cycles_ >> 32; });
  registers_.on_read(SLIPWAY_REG_CORE_PC, [this] { return core_.hart().pc; });
  registers_.on_read(SLIPWAY_REG_PROGRESS, [this] { return progress(); });
  registers_.on_write(SLIPWAY_REG_RESET, [this](uint32_t now) {
    if (now != 0) reset();
  });
  registers_.on_write(SLIPWAY_REG_CORE_CONTROL, [this](uint32_t run) {
    if (run == 0) core_.stop();
    if (run != 0 && !core_.is_running()) core_.start(registers_[SLIPWAY_REG_BOOT_ADDRESS]);
  });
  registers_.on_write(SLIPWAY_REG_CONSOLE, [this](uint32_t character) {
    if (on_console) on_console(static_cast<char>(character));
  });
}

void Npu::attach_signalling_registers() {
  registers_.on_write(SLIPWAY_REG_DOORBELL, [this](uint32_t) { ring_doorbell(); });
  registers_.on_write(SLIPWAY_REG_INTERRUPT_RAISE, std::bind_front(&Npu::raise_interrupt, this));
  for (const uint32_t offset : {SLIPWAY_REG_INTERRUPT_STATUS, SLIPWAY_REG_INTERRUPT_ENABLE}) {
    registers_.on_write(offset, [this](uint32_t) { raise_interrupt(0); });
  }
  for (const uint32_t offset : {SLIPWAY_REG_EVENT_STATUS, SLIPWAY_REG_EVENT_ENABLE}) {
    registers_.on_write(offset, [this](uint32_t) { raise_event(0); });
  }
  registers_.on_write(SLIPWAY_REG_TIMER, [this](uint32_t cycles) {
    timer_.cancel();
    if (cycles != 0) timer_.notify(clock_.time_of(cycles));
  });
}

void Npu::reset() {
  core_.stop();
  dispatcher_.reset();
  for (const auto& mover : movers_) mover->reset();
  timer_.cancel();
  registers_.reset();
  interrupt_is_cut_ = false;
  latency_cycles_ = 0;
  raise_event(0);
  raise_interrupt(0);
}

void Npu::ring_doorbell() {
  doorbell_cycle_ = clock_.now();
  doorbell_instructions_ = core_.instructions();
  raise_event(SLIPWAY_REG_EVENT_STATUS_DOORBELL);
}

/// With no events, this only brings the core's interrupt up to date. Likewise below.
void Npu::raise_event(uint32_t events) {
  uint32_t& status = registers_[SLIPWAY_REG_EVENT_STATUS];
  status |= events;
  core_.set_interrupt((status & registers_[SLIPWAY_REG_EVENT_ENABLE]) != 0);
}

void Npu::raise_interrupt(uint32_t causes) {
  registers_[SLIPWAY_REG_INTERRUPT_STATUS] |= causes;
  interrupt_changed_.notify(sc_core::SC_ZERO_TIME);
  if ((causes & SLIPWAY_REG_INTERRUPT_STATUS_COMPLETION) != 0) {
    latency_cycles_ = clock_.now() - doorbell_cycle_;
    registers_[SLIPWAY_REG_LATENCY_INSTRUCTIONS] = core_.instructions() - doorbell_instructions_;
  }
}

void Npu::cut_interrupt() {
  interrupt_is_cut_ = true;
  raise_interrupt(0);
}

void Npu::drive_interrupt() {
  const uint32_t pending =
      registers_[SLIPWAY_REG_INTERRUPT_STATUS] & registers_[SLIPWAY_REG_INTERRUPT_ENABLE];
  interrupt.write(pending != 0 && !interrupt_is_cut_);
}

uint32_t Npu::progress() const {
  uint32_t count = datapath_.commands_started();
  for (const auto& mover : movers_) count += mover->bursts();
  return count;
}

void Npu::transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  const uint64_t address = payload.get_address();
  const unsigned width = payload.get_streaming_width();
  if (payload.get_byte_enable_ptr() != nullptr) {
    payload.set_response_status(tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
  } else if (width != 0 && width < payload.get_data_length()) {
    payload.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
  } else if (!payload.is_read() && !payload.is_write()) {
    payload.set_response_status(tlm::TLM_COMMAND_ERROR_RESPONSE);
  } else {
    const bool succeeded =
        is_register_address(address)
            ? access_register(payload.is_write(), address, data_of(payload))
            : access_memory(payload.is_write(), address, data_of(payload), &delay);
    payload.set_response_status(succeeded ? tlm::TLM_OK_RESPONSE : tlm::TLM_ADDRESS_ERROR_RESPONSE);
  }
}

unsigned Npu::transport_untimed(tlm::tlm_generic_payload& payload) {
  const bool succeeded =
      (payload.is_read() || payload.is_write()) &&
      access_memory(payload.is_write(), payload.get_address(), data_of(payload), nullptr);
  return succeeded ? payload.get_data_length() : 0;
}

bool Npu::access_for_core(bool is_write, uint32_t address, std::span<uint8_t> bytes,
                          sc_core::sc_time& delay) {
  if (!is_register_address(address)) return access_memory(is_write, address, bytes, &delay);
  if (!access_register(is_write, address, bytes)) return false;
  if (on_firmware_access) {
    spec::protocol::RegisterAccess seen{.cycle = static_cast<uint64_t>(clock_.now()),
                                        .offset = address - SLIPWAY_REGISTERS,
                                        .is_write = is_write};
    std::memcpy(&seen.value, bytes.data(), sizeof seen.value);
    on_firmware_access(seen);
  }
  return true;
}

bool Npu::access_register(bool is_write, uint32_t address, std::span<uint8_t> bytes) {
  uint32_t word = 0;
  if (bytes.size() != sizeof word) return false;
  if (is_write) {
    std::memcpy(&word, bytes.data(), sizeof word);
    return registers_.write(address - SLIPWAY_REGISTERS, word);
  }
  const std::optional<uint32_t> value = registers_.read(address - SLIPWAY_REGISTERS);
  if (value) std::memcpy(bytes.data(), &*value, sizeof word);
  return value.has_value();
}

/// Untimed without a delay.
bool Npu::access_memory(bool is_write, uint64_t address, std::span<uint8_t> bytes,
                        sc_core::sc_time* delay) {
  if (bytes.empty() || address >= spec::bus_bytes) return false;
  if (address < spec::l2_base) {
    const std::span<uint8_t> own = core_.memory_at(address, bytes.size());
    if (own.empty()) return false;
    std::ranges::copy(is_write ? bytes : own, is_write ? own.begin() : bytes.begin());
    return true;
  }
  Payload payload(is_write, address, bytes);
  if (delay == nullptr) return to_datapath_->transport_dbg(payload) == bytes.size();
  to_datapath_->b_transport(payload, *delay);
  return payload.is_response_ok();
}

}  // namespace slipway::platform
