#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "platform/riscv/memory_protection.hpp"

namespace slipway::platform::riscv {

/// What a hart loads from and stores to. Accesses are of 1, 2 or 4 bytes.
class Bus {
 public:
  virtual ~Bus() = default;
  /// Half an instruction. Nothing, or false, is an access fault.
  virtual std::optional<uint32_t> fetch(uint32_t address) = 0;
  virtual std::optional<uint32_t> load(uint32_t address, int bytes) = 0;
  virtual bool store(uint32_t address, int bytes, uint32_t value) = 0;
  /// Whether the address is in a memory. Only there may an access be misaligned.
  virtual bool is_memory(uint32_t address) const = 0;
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
  timer_interrupt = 0x8000'0007,
  external_interrupt = 0x8000'000B,
};

/// The bytes that a load or a store touches.
struct DataAccess {
  uint32_t address = 0;
  int bytes = 0;
  bool is_store = false;
};

/// An RV32IMC hart with Zicsr and Zicntr, in machine mode, with the timer and external interrupts.
/// Its owner tells it the time.
class Hart {
 public:
  /// What a step did, in as much detail as its cost depends on.
  enum class Step : uint8_t {
    simple,
    load,
    store,
    misaligned,
    jump,
    multiply,
    divide,
    wait,
    interrupt,
    exception
  };

  Hart(Bus& bus, uint32_t entry) : pc(entry), bus_(&bus) {}

  /// Takes a pending interrupt, or runs one instruction.
  Step step();

  /// Whether a `wfi` would end now.
  bool wakes() const { return (pending() & mie_) != 0; }
  bool takes_interrupts() const { return (mstatus_ & enable_bit) != 0 && mie_ != 0; }
  bool listens_to_timer() const { return (mie_ & timer_bit) != 0; }
  uint32_t trap_vector() const { return mtvec_ & ~3U; }  ///< Of exceptions.

  /// What this instruction, which may be compressed, would access if it ran now.
  std::optional<DataAccess> access_of(uint32_t instruction) const;

  /// Nothing, or false, for a register that does not exist or cannot be written.
  std::optional<uint32_t> read_csr(uint32_t number) const;
  bool write_csr(uint32_t number, uint32_t value);

  std::array<uint32_t, 32> x{};
  uint32_t pc;
  uint64_t retired = 0;

  // The hart's owner keeps these up to date.
  uint64_t cycles = 0;  ///< What mcycle counts.
  uint64_t time = 0;    ///< The timer's mtime.
  bool external_interrupt = false;
  bool timer_interrupt = false;

 private:
  static constexpr uint32_t enable_bit = 1U << 3;           // mstatus.MIE
  static constexpr uint32_t previous_enable_bit = 1U << 7;  // mstatus.MPIE
  static constexpr uint32_t external_bit = 1U << 11;        // mie.MEIE and mip.MEIP
  static constexpr uint32_t timer_bit = 1U << 7;

  /// mcycle or minstret: a count that runs on, as software has set it and stopped it.
  struct Counter {
    uint64_t offset = 0;  ///< From that count, or from 0 while it is stopped.
    bool stopped = false;

    uint64_t value_at(uint64_t count) const { return offset + (stopped ? 0 : count); }
    void set(uint64_t value, uint64_t count) { offset = value - (stopped ? 0 : count); }
  };

  uint32_t pending() const {
    return (external_interrupt ? external_bit : 0) | (timer_interrupt ? timer_bit : 0);
  }
  std::optional<uint32_t> fetch_half(uint32_t address);
  std::optional<uint32_t> read_counter(uint32_t number) const;
  void write_counter(uint32_t number, uint32_t value);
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
  Counter mcycle_;
  Counter minstret_;
  MemoryProtection protection_;
};

}  // namespace slipway::platform::riscv
