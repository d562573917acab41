#include "platform/riscv/compressed.hpp"

#include <array>

namespace slipway::platform::riscv {
namespace {

constexpr uint32_t illegal = 0;
constexpr uint32_t link_register = 1;
constexpr uint32_t stack_pointer = 2;

uint32_t i_type(uint32_t major, uint32_t funct3, uint32_t rd, uint32_t rs1, uint32_t value) {
  return value << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | major;
}

uint32_t r_type(uint32_t funct7, uint32_t funct3, uint32_t rd, uint32_t rs1, uint32_t rs2) {
  return i_type(opcode::registers, funct3, rd, rs1, funct7 << 5 | rs2);
}

uint32_t addi(uint32_t rd, uint32_t rs1, uint32_t value) {
  return i_type(opcode::immediate, 0, rd, rs1, value);
}

uint32_t lw(uint32_t rd, uint32_t rs1, uint32_t offset) {
  return i_type(opcode::load, 2, rd, rs1, offset);
}

uint32_t sw(uint32_t rs2, uint32_t rs1, uint32_t offset) {
  return i_type(opcode::store, 2, bits(offset, 4, 0), rs1, bits(offset, 11, 5, 5) | rs2);
}

uint32_t jal(uint32_t rd, uint32_t c) {
  const uint32_t offset =
      sign_extend(bits(c, 12, 12, 11) | bits(c, 11, 11, 4) | bits(c, 10, 9, 8) | bits(c, 8, 8, 10) |
                      bits(c, 7, 7, 6) | bits(c, 6, 6, 7) | bits(c, 5, 3, 1) | bits(c, 2, 2, 5),
                  12);
  return bits(offset, 20, 20, 31) | bits(offset, 10, 1, 21) | bits(offset, 11, 11, 20) |
         bits(offset, 19, 12, 12) | rd << 7 | opcode::jal;
}

/// The three-bit register fields name x8 to x15.
uint32_t high_short_register(uint32_t c) { return 8 + bits(c, 9, 7); }
uint32_t low_short_register(uint32_t c) { return 8 + bits(c, 4, 2); }

uint32_t small_immediate(uint32_t c) { return sign_extend(bits(c, 12, 12, 5) | bits(c, 6, 2), 6); }

uint32_t branch_on_zero(uint32_t funct3, uint32_t c) {
  const uint32_t offset = sign_extend(bits(c, 12, 12, 8) | bits(c, 11, 10, 3) | bits(c, 6, 5, 6) |
                                          bits(c, 4, 3, 1) | bits(c, 2, 2, 5),
                                      9);
  return bits(offset, 12, 12, 31) | bits(offset, 10, 5, 25) | high_short_register(c) << 15 |
         funct3 << 12 | bits(offset, 4, 1, 8) | bits(offset, 11, 11, 7) | opcode::branch;
}

uint32_t shift(uint32_t funct7, uint32_t funct3, uint32_t rd, uint32_t c) {
  if (bits(c, 12, 12) != 0) return illegal;
  return i_type(opcode::immediate, funct3, rd, rd, funct7 << 5 | bits(c, 6, 2));
}

uint32_t expand_quadrant0(uint32_t c) {
  const uint32_t offset = bits(c, 12, 10, 3) | bits(c, 6, 6, 2) | bits(c, 5, 5, 6);
  switch (bits(c, 15, 13)) {
    case 0: {
      const uint32_t amount =
          bits(c, 12, 11, 4) | bits(c, 10, 7, 6) | bits(c, 6, 6, 2) | bits(c, 5, 5, 3);
      return amount == 0 ? illegal : addi(low_short_register(c), stack_pointer, amount);
    }
    case 2: return lw(low_short_register(c), high_short_register(c), offset);
    case 6: return sw(low_short_register(c), high_short_register(c), offset);
    default: return illegal;
  }
}

uint32_t expand_arithmetic(uint32_t c) {
  const uint32_t rd = high_short_register(c);
  switch (bits(c, 11, 10)) {
    case 0: return shift(0, 5, rd, c);
    case 1: return shift(0x20, 5, rd, c);
    case 2: return i_type(opcode::immediate, 7, rd, rd, small_immediate(c));
    default: break;
  }
  if (bits(c, 12, 12) != 0) return illegal;
  constexpr std::array<uint32_t, 4> sub_xor_or_and = {0, 4, 6, 7};
  const uint32_t which = bits(c, 6, 5);
  return r_type(which == 0 ? 0x20 : 0, sub_xor_or_and[which], rd, rd, low_short_register(c));
}

uint32_t expand_upper(uint32_t rd, uint32_t c) {
  if (small_immediate(c) == 0) return illegal;
  if (rd != stack_pointer) return small_immediate(c) << 12 | rd << 7 | opcode::lui;
  return addi(rd, rd,
              sign_extend(bits(c, 12, 12, 9) | bits(c, 6, 6, 4) | bits(c, 5, 5, 6) |
                              bits(c, 4, 3, 7) | bits(c, 2, 2, 5),
                          10));
}

uint32_t expand_quadrant1(uint32_t c) {
  const uint32_t rd = bits(c, 11, 7);
  switch (bits(c, 15, 13)) {
    case 0: return addi(rd, rd, small_immediate(c));
    case 1: return jal(link_register, c);
    case 2: return addi(rd, 0, small_immediate(c));
    case 3: return expand_upper(rd, c);
    case 4: return expand_arithmetic(c);
    case 5: return jal(0, c);
    case 6: return branch_on_zero(0, c);
    default: return branch_on_zero(1, c);
  }
}

uint32_t expand_move_or_jump(uint32_t rd, uint32_t c) {
  const uint32_t rs2 = bits(c, 6, 2);
  const bool second_form = bits(c, 12, 12) != 0;
  if (rs2 != 0) return r_type(0, 0, rd, second_form ? rd : 0, rs2);
  if (rd != 0) return i_type(opcode::jalr, 0, second_form ? link_register : 0, rd, 0);
  return second_form ? ebreak_instruction : illegal;
}

uint32_t expand_quadrant2(uint32_t c) {
  const uint32_t rd = bits(c, 11, 7);
  switch (bits(c, 15, 13)) {
    case 0: return shift(0, 1, rd, c);
    case 2:
      if (rd == 0) return illegal;
      return lw(rd, stack_pointer, bits(c, 12, 12, 5) | bits(c, 6, 4, 2) | bits(c, 3, 2, 6));
    case 4: return expand_move_or_jump(rd, c);
    case 6: return sw(bits(c, 6, 2), stack_pointer, bits(c, 12, 9, 2) | bits(c, 8, 7, 6));
    default: return illegal;
  }
}

}  // namespace

uint32_t expand(uint16_t instruction) {
  switch (instruction & 3) {
    case 0: return expand_quadrant0(instruction);
    case 1: return expand_quadrant1(instruction);
    default: return expand_quadrant2(instruction);
  }
}

}  // namespace slipway::platform::riscv
