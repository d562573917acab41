// Machine mode: control and status registers, and traps.

#include "platform/riscv/compressed.hpp"
#include "platform/riscv/hart.hpp"

namespace slipway::platform::riscv {
namespace {

namespace csr {
constexpr uint32_t mstatus = 0x300;
constexpr uint32_t misa = 0x301;
constexpr uint32_t mie = 0x304;
constexpr uint32_t mtvec = 0x305;
constexpr uint32_t mstatush = 0x310;
constexpr uint32_t mscratch = 0x340;
constexpr uint32_t mepc = 0x341;
constexpr uint32_t mcause = 0x342;
constexpr uint32_t mtval = 0x343;
constexpr uint32_t mip = 0x344;
constexpr uint32_t mcycle = 0xB00;
constexpr uint32_t minstret = 0xB02;
constexpr uint32_t cycle = 0xC00;
constexpr uint32_t instret = 0xC02;
constexpr uint32_t high_half = 0x80;  // Added to a counter's number.
constexpr uint32_t mvendorid = 0xF11;
constexpr uint32_t mconfigptr = 0xF15;
}  // namespace csr

constexpr uint32_t ecall_instruction = 0x0000'0073;
constexpr uint32_t wfi_instruction = 0x1050'0073;
constexpr uint32_t mret_instruction = 0x3020'0073;

constexpr uint32_t previous_mode_is_machine = 3U << 11;
constexpr uint32_t rv32imc = 1U << 30 | 1U << ('I' - 'A') | 1U << ('M' - 'A') | 1U << ('C' - 'A');

}  // namespace

std::optional<uint32_t> Hart::read_csr(uint32_t number) const {
  if (number >= csr::mvendorid && number <= csr::mconfigptr) return 0;
  switch (number) {
    case csr::mstatus: return mstatus_ | previous_mode_is_machine;
    case csr::misa: return rv32imc;
    case csr::mie: return mie_;
    case csr::mtvec: return mtvec_;
    case csr::mstatush: return 0;
    case csr::mscratch: return mscratch_;
    case csr::mepc: return mepc_;
    case csr::mcause: return mcause_;
    case csr::mtval: return mtval_;
    case csr::mip: return external_interrupt ? external_bit : 0;
    case csr::mcycle:
    case csr::cycle: return cycles;
    case csr::mcycle + csr::high_half:
    case csr::cycle + csr::high_half: return cycles >> 32;
    case csr::minstret:
    case csr::instret: return retired;
    case csr::minstret + csr::high_half:
    case csr::instret + csr::high_half: return retired >> 32;
    default: return std::nullopt;
  }
}

bool Hart::write_csr(uint32_t number, uint32_t value) {
  switch (number) {
    case csr::mstatus: mstatus_ = value & (enable_bit | previous_enable_bit); return true;
    case csr::mie: mie_ = value & external_bit; return true;
    case csr::mtvec: mtvec_ = value & ~3U; return true;  // Direct mode only.
    case csr::mscratch: mscratch_ = value; return true;
    case csr::mepc: mepc_ = value & ~1U; return true;
    case csr::mcause: mcause_ = value; return true;
    case csr::mtval: mtval_ = value; return true;
    default: {  // Numbers from 0xC00 are read-only. The other registers ignore writes.
      return number < csr::cycle && read_csr(number).has_value();
    }
  }
}

Hart::Step Hart::execute_system(uint32_t instruction) {
  switch (instruction) {
    case ecall_instruction: return trap(Cause::environment_call, 0);
    case ebreak_instruction: return trap(Cause::breakpoint, pc);
    case wfi_instruction: return Step::wait;
    case mret_instruction:
      mstatus_ = previous_enable_bit | ((mstatus_ & previous_enable_bit) != 0 ? enable_bit : 0);
      next_pc_ = mepc_;
      return Step::jump;
    default: return execute_csr(instruction);
  }
}

Hart::Step Hart::execute_csr(uint32_t instruction) {
  enum Operation : uint32_t { none, replace, set, clear };
  const uint32_t number = instruction >> 20;
  const uint32_t operation = bits(instruction, 13, 12);
  const uint32_t source = bits(instruction, 19, 15);
  const uint32_t operand = bits(instruction, 14, 14) != 0 ? source : x[source];
  const std::optional<uint32_t> old = read_csr(number);
  if (operation == none || !old) return illegal();

  uint32_t value = operand;
  if (operation == set) value = *old | operand;
  if (operation == clear) value = *old & ~operand;
  if ((operation == replace || source != 0) && !write_csr(number, value)) return illegal();
  return set_result(instruction, *old);
}

Hart::Step Hart::trap(Cause cause, uint32_t value) {
  mepc_ = pc;
  mcause_ = static_cast<uint32_t>(cause);
  mtval_ = value;
  mstatus_ = (mstatus_ & enable_bit) != 0 ? previous_enable_bit : 0;
  pc = mtvec_;
  return cause == Cause::external_interrupt ? Step::interrupt : Step::exception;
}

}  // namespace slipway::platform::riscv
