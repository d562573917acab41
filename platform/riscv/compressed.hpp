#pragma once

#include <cstdint>

namespace slipway::platform::riscv {

/// Major opcodes of the base instruction set.
namespace opcode {
inline constexpr uint32_t load = 0x03;
inline constexpr uint32_t fence = 0x0F;
inline constexpr uint32_t immediate = 0x13;
inline constexpr uint32_t auipc = 0x17;
inline constexpr uint32_t store = 0x23;
inline constexpr uint32_t registers = 0x33;
inline constexpr uint32_t lui = 0x37;
inline constexpr uint32_t branch = 0x63;
inline constexpr uint32_t jalr = 0x67;
inline constexpr uint32_t jal = 0x6F;
inline constexpr uint32_t system = 0x73;
}  // namespace opcode

inline constexpr uint32_t ebreak_instruction = 0x0010'0073;

/// Bits `high` down to `low` of `word`, moved so that the lowest is at `to`.
constexpr uint32_t bits(uint32_t word, int high, int low, int to = 0) {
  return (word >> low & ((2U << (high - low)) - 1)) << to;
}

constexpr uint32_t sign_extend(uint32_t value, int width) {
  return static_cast<int32_t>(value << (32 - width)) >> (32 - width);
}

/// The 32-bit instruction that a compressed one stands for, or 0, which is illegal.
uint32_t expand(uint16_t instruction);

}  // namespace slipway::platform::riscv
