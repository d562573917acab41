#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace slipway::platform::riscv {

/// What a hart loads from and stores to. Accesses are of 1, 2 or 4 bytes, and aligned.
class Bus {
 public:
  virtual ~Bus() = default;
  /// Half an instruction. Nothing, or false, is an access fault.
  virtual std::optional<uint32_t> fetch(uint32_t address) = 0;
  virtual std::optional<uint32_t> load(uint32_t address, int bytes) = 0;
  virtual bool store(uint32_t address, int bytes, uint32_t value) = 0;
};

/// Values of mcause.
enum class Cause : uint32_t {
  fetch_fault = 1,
  illegal_instruction = 2,
  breakpoint = 3,
  misaligned_load = 4,
  load_fault = 5,
  misaligned_store = 6,
  store_fault = 7,
  environment_call = 11,
  external_interrupt = 0x8000'000B,
};

/// An RV32IMC hart with Zicsr, machine mode and the external interrupt. It knows nothing of time.
class Hart {
 public:
  /// What a step did, in as much detail as its cost depends on.
  enum class Step : uint8_t { simple, load, jump, multiply, divide, wait, interrupt, exception };

  Hart(Bus& bus, uint32_t entry) : pc(entry), bus_(&bus) {}

  /// Takes a pending interrupt, or runs one instruction.
  Step step();

  /// Whether a `wfi` would end now.
  bool wakes() const { return external_interrupt && (mie_ & external_bit) != 0; }
  bool takes_interrupts() const { return (mstatus_ & enable_bit) != 0 && mie_ != 0; }
  uint32_t trap_vector() const { return mtvec_; }

  /// Nothing, or false, for a register that does not exist or cannot be written.
  std::optional<uint32_t> read_csr(uint32_t number) const;
  bool write_csr(uint32_t number, uint32_t value);

  std::array<uint32_t, 32> x{};
  uint32_t pc;
  uint64_t retired = 0;
  uint64_t cycles = 0;              ///< For mcycle. The hart's owner keeps it up to date.
  bool external_interrupt = false;  ///< The level of the line.

 private:
  static constexpr uint32_t enable_bit = 1U << 3;           // mstatus.MIE
  static constexpr uint32_t previous_enable_bit = 1U << 7;  // mstatus.MPIE
  static constexpr uint32_t external_bit = 1U << 11;        // mie.MEIE and mip.MEIP

  Step execute(uint32_t instruction);
  Step execute_arithmetic(uint32_t instruction);
  Step execute_branch(uint32_t instruction);
  Step execute_load(uint32_t instruction);
  Step execute_store(uint32_t instruction);
  Step execute_system(uint32_t instruction);
  Step execute_csr(uint32_t instruction);
  Step jump_and_link(uint32_t instruction, uint32_t target);
  Step set_result(uint32_t instruction, uint32_t value, Step step = Step::simple);
  Step trap(Cause cause, uint32_t value);
  Step illegal() { return trap(Cause::illegal_instruction, fetched_); }

  Bus* bus_;
  uint32_t fetched_ = 0;  ///< The current instruction, before expansion.
  uint32_t next_pc_ = 0;
  uint32_t mstatus_ = 0;
  uint32_t mie_ = 0;
  uint32_t mtvec_ = 0;
  uint32_t mscratch_ = 0;
  uint32_t mepc_ = 0;
  uint32_t mcause_ = 0;
  uint32_t mtval_ = 0;
};

}  // namespace slipway::platform::riscv
