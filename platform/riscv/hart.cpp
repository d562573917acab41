// The unprivileged instructions.

#include "platform/riscv/hart.hpp"

#include "platform/riscv/compressed.hpp"

namespace slipway::platform::riscv {
namespace {

uint32_t funct3_of(uint32_t instruction) { return bits(instruction, 14, 12); }
uint32_t rs1_of(uint32_t instruction) { return bits(instruction, 19, 15); }
uint32_t rs2_of(uint32_t instruction) { return bits(instruction, 24, 20); }
uint32_t immediate_of(uint32_t instruction) { return sign_extend(instruction >> 20, 12); }

uint32_t store_offset_of(uint32_t instruction) {
  return sign_extend(bits(instruction, 31, 25, 5) | bits(instruction, 11, 7), 12);
}

int64_t as_signed(uint32_t value) { return static_cast<int32_t>(value); }

/// `alternate` turns an add into a subtract, and a logical right shift into an arithmetic one.
uint32_t base_operation(uint32_t funct3, bool alternate, uint32_t a, uint32_t b) {
  switch (funct3) {
    case 0: return alternate ? a - b : a + b;
    case 1: return a << (b & 31);
    case 2: return as_signed(a) < as_signed(b) ? 1 : 0;
    case 3: return a < b ? 1 : 0;
    case 4: return a ^ b;
    case 5: return alternate ? as_signed(a) >> (b & 31) : a >> (b & 31);
    case 6: return a | b;
    default: return a & b;
  }
}

/// In 64 bits, the one overflowing division gives just what the standard asks for.
uint32_t multiply_or_divide(uint32_t funct3, uint32_t a, uint32_t b) {
  switch (funct3) {
    case 0: return a * b;
    case 1: return as_signed(a) * as_signed(b) >> 32;
    case 2: return as_signed(a) * int64_t{b} >> 32;
    case 3: return uint64_t{a} * b >> 32;
    case 4: return b == 0 ? ~0U : as_signed(a) / as_signed(b);
    case 5: return b == 0 ? ~0U : a / b;
    case 6: return b == 0 ? a : as_signed(a) % as_signed(b);
    default: return b == 0 ? a : a % b;
  }
}

}  // namespace

Hart::Step Hart::step() {
  if (wakes() && takes_interrupts()) {
    const bool is_external = (pending() & mie_ & external_bit) != 0;
    return trap(is_external ? Cause::external_interrupt : Cause::timer_interrupt, 0);
  }

  const std::optional<uint32_t> low = fetch_half(pc);
  if (!low) return trap(Cause::fetch_fault, pc);
  const bool compressed = (*low & 3) != 3;
  const std::optional<uint32_t> high = compressed ? 0 : fetch_half(pc + 2);
  if (!high) return trap(Cause::fetch_fault, pc + 2);
  fetched_ = *high << 16 | *low;
  next_pc_ = pc + (compressed ? 2 : 4);

  const Step done = execute(compressed ? expand(*low) : fetched_);
  if (done != Step::exception) {
    pc = next_pc_;
    ++retired;
  }
  return done;
}

std::optional<uint32_t> Hart::fetch_half(uint32_t address) {
  if (!protection_.allows(MemoryProtection::execute, address, 2)) return std::nullopt;
  return bus_->fetch(address);
}

std::optional<DataAccess> Hart::access_of(uint32_t instruction) const {
  if ((instruction & 3) != 3) instruction = expand(instruction);
  const bool is_store = bits(instruction, 6, 0) == opcode::store;
  if (!is_store && bits(instruction, 6, 0) != opcode::load) return std::nullopt;
  const uint32_t offset = is_store ? store_offset_of(instruction) : immediate_of(instruction);
  return DataAccess{x[rs1_of(instruction)] + offset, 1 << (funct3_of(instruction) & 3), is_store};
}

Hart::Step Hart::execute(uint32_t instruction) {
  const uint32_t upper = bits(instruction, 31, 12, 12);
  switch (bits(instruction, 6, 0)) {
    case opcode::lui: return set_result(instruction, upper);
    case opcode::auipc: return set_result(instruction, pc + upper);
    case opcode::jal: {
      const uint32_t offset = bits(instruction, 31, 31, 20) | bits(instruction, 30, 21, 1) |
                              bits(instruction, 20, 20, 11) | bits(instruction, 19, 12, 12);
      return jump_and_link(instruction, pc + sign_extend(offset, 21));
    }
    case opcode::jalr:
      if (funct3_of(instruction) != 0) return illegal();
      return jump_and_link(instruction, (x[rs1_of(instruction)] + immediate_of(instruction)) & ~1U);
    case opcode::branch: return execute_branch(instruction);
    case opcode::load: return execute_load(instruction);
    case opcode::store: return execute_store(instruction);
    case opcode::immediate:
    case opcode::registers: return execute_arithmetic(instruction);
    case opcode::fence: return funct3_of(instruction) <= 1 ? Step::simple : illegal();
    case opcode::system: return execute_system(instruction);
    default: return illegal();
  }
}

Hart::Step Hart::execute_arithmetic(uint32_t instruction) {
  const uint32_t funct3 = funct3_of(instruction);
  const uint32_t funct7 = instruction >> 25;
  const uint32_t a = x[rs1_of(instruction)];
  const bool has_immediate = bits(instruction, 6, 0) == opcode::immediate;
  const uint32_t b = has_immediate ? immediate_of(instruction) : x[rs2_of(instruction)];
  if (!has_immediate && funct7 == 1) {
    return set_result(instruction, multiply_or_divide(funct3, a, b),
                      funct3 < 4 ? Step::multiply : Step::divide);
  }
  const bool has_funct7 = !has_immediate || funct3 == 1 || funct3 == 5;
  const bool alternate = has_funct7 && funct7 == 0x20 && (funct3 == 0 || funct3 == 5);
  if (has_funct7 && funct7 != 0 && !alternate) return illegal();
  return set_result(instruction, base_operation(funct3, alternate, a, b));
}

Hart::Step Hart::execute_branch(uint32_t instruction) {
  const uint32_t a = x[rs1_of(instruction)];
  const uint32_t b = x[rs2_of(instruction)];
  bool holds = false;
  switch (funct3_of(instruction) >> 1) {
    case 0: holds = a == b; break;
    case 2: holds = as_signed(a) < as_signed(b); break;
    case 3: holds = a < b; break;
    default: return illegal();
  }
  const bool inverted = (funct3_of(instruction) & 1) != 0;
  if (holds == inverted) return Step::simple;
  const uint32_t offset = bits(instruction, 31, 31, 12) | bits(instruction, 30, 25, 5) |
                          bits(instruction, 11, 8, 1) | bits(instruction, 7, 7, 11);
  next_pc_ = pc + sign_extend(offset, 13);
  return Step::jump;
}

Hart::Step Hart::execute_load(uint32_t instruction) {
  const uint32_t funct3 = funct3_of(instruction);
  if (funct3 == 3 || funct3 > 5) return illegal();
  const int bytes = 1 << (funct3 & 3);
  const uint32_t address = x[rs1_of(instruction)] + immediate_of(instruction);
  const bool is_aligned = address % bytes == 0;
  if (!is_aligned && !bus_->is_memory(address)) return trap(Cause::misaligned_load, address);
  const std::optional<uint32_t> value = protection_.allows(MemoryProtection::read, address, bytes)
                                            ? bus_->load(address, bytes)
                                            : std::nullopt;
  if (!value) return trap(Cause::load_fault, address);
  return set_result(instruction, funct3 < 4 ? sign_extend(*value, 8 * bytes) : *value,
                    is_aligned ? Step::load : Step::misaligned);
}

Hart::Step Hart::execute_store(uint32_t instruction) {
  if (funct3_of(instruction) > 2) return illegal();
  const int bytes = 1 << funct3_of(instruction);
  const uint32_t address = x[rs1_of(instruction)] + store_offset_of(instruction);
  const bool is_aligned = address % bytes == 0;
  if (!is_aligned && !bus_->is_memory(address)) return trap(Cause::misaligned_store, address);
  if (!protection_.allows(MemoryProtection::write, address, bytes) ||
      !bus_->store(address, bytes, x[rs2_of(instruction)])) {
    return trap(Cause::store_fault, address);
  }
  return is_aligned ? Step::store : Step::misaligned;
}

Hart::Step Hart::jump_and_link(uint32_t instruction, uint32_t target) {
  const uint32_t link = next_pc_;
  next_pc_ = target;
  return set_result(instruction, link, Step::jump);
}

Hart::Step Hart::set_result(uint32_t instruction, uint32_t value, Step step) {
  x[bits(instruction, 11, 7)] = value;
  x[0] = 0;
  return step;
}

}  // namespace slipway::platform::riscv
