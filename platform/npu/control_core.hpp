#pragma once

#include <slipway/abi.h>

#include <cstdint>
#include <functional>
#include <span>
#include <systemc>

#include "platform/memory/sparse_bytes.hpp"
#include "platform/riscv/hart.hpp"
#include "platform/riscv/machine_timer.hpp"
#include "platform/simulation/clock.hpp"
#include "platform/spec/target/target.hpp"

namespace slipway::platform {

/// The hart with its own memory, its timer and its timing. It runs ahead of simulated time while it
/// stays in that memory, and catches up before any other access.
class ControlCore : public sc_core::sc_module, private riscv::Bus {
 public:
  /// The core's surroundings.
  struct Port {
    /// Reads into or writes from `bytes`, and adds to the delay. False for a bus error.
    std::function<bool(bool is_write, uint32_t address, std::span<uint8_t> bytes,
                       sc_core::sc_time& delay)>
        access;
    std::function<void()> lock_up;
  };

  ControlCore(const sc_core::sc_module_name& name, const Clock& clock, spec::Target::Core timing,
              Port port);

  void start(uint32_t entry);
  void stop();
  bool is_running() const { return running_; }
  bool is_locked_up() const { return locked_up_; }
  void set_interrupt(bool level);

  /// Stages a crash: the core jumps to an address that holds nothing.
  void derail();

  /// Empty unless all of the range is in the core's memory.
  std::span<uint8_t> memory_at(uint64_t address, uint64_t bytes) const;

  riscv::Hart& hart() { return hart_; }
  uint64_t instructions() const { return instructions_; }

  /// For a debugger. While it does not return, nothing in the simulation moves.
  std::function<void()> before_step;
  /// Sees each store that succeeds.
  std::function<void(uint32_t address, uint32_t value)> on_store;

 private:
  SC_HAS_PROCESS(ControlCore);
  void run();
  void run_one_step();
  void tell_time();
  void sleep();
  void catch_up();
  bool is_disturbed() const { return !running_ || restart_at_ || derailed_; }
  bool access(bool is_write, uint32_t address, std::span<uint8_t> bytes);

  std::optional<uint32_t> fetch(uint32_t address) override;
  std::optional<uint32_t> load(uint32_t address, int bytes) override;
  bool store(uint32_t address, int bytes, uint32_t value) override;
  bool is_memory(uint32_t address) const override;

  Clock clock_;
  spec::Target::Core timing_;
  Port port_;
  SparseBytes memory_{SLIPWAY_CONTROL_MEMORY_BYTES};
  riscv::Hart hart_{*this, SLIPWAY_CONTROL_MEMORY};
  riscv::MachineTimer timer_;
  sc_core::sc_event changed_;
  int64_t cycles_ahead_ = 0;
  uint64_t instructions_ = 0;  ///< Since power-on.
  std::optional<uint32_t> restart_at_;
  bool running_ = false;
  bool locked_up_ = false;
  bool derailed_ = false;
};

}  // namespace slipway::platform
