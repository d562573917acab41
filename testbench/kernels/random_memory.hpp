#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <random>

#include "platform/kernels/kernels.hpp"
#include "support/bytes.hpp"

namespace slipway::platform {

/// A local memory that grows by one random operand at a time, and reads and writes elements the
/// slow way. The last operand ends with the memory, so that a sanitizer sees any overrun.
class RandomMemory {
 public:
  explicit RandomMemory(int seed) : random_(seed) {}

  Bytes bytes;

  int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
  bool one_in(int count) { return between(1, count) == 1; }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[between(0, choices.size() - 1)];
  }

  /// The unaligned address of `count` new elements.
  uint32_t allocate(ElementType type, int64_t count) {
    const uint32_t start = bytes.size() + between(0, 3);
    bytes.resize(start + count * size_of(type));
    const int bits = one_of({2, 8, 64});
    for (int64_t address = start; address < std::ssize(bytes); address += size_of(type)) {
      if (is_float(type)) {
        set_float(type, address, between(-4000, 4000) / (bits == 2 ? 2.0F : 777.0F));
      } else {
        set_integer(type, address, static_cast<int64_t>(random_()) >> (64 - bits));
      }
    }
    return start;
  }

  int64_t integer(ElementType type, int64_t address) const {
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes.at(address), size_of(type));
    const int spare = 64 - 8 * size_of(type);
    const bool is_signed = !is_float(type) && range_of(type).lowest < 0;
    return is_signed ? static_cast<int64_t>(bits << spare) >> spare : bits;
  }

  float real(ElementType type, int64_t address) const {
    const int64_t bits = integer(type, address);
    switch (type) {
      case ElementType::float32: return std::bit_cast<float>(static_cast<uint32_t>(bits));
      case ElementType::bfloat16: return std::bit_cast<float>(static_cast<uint32_t>(bits << 16));
      case ElementType::float16: return std::bit_cast<_Float16>(static_cast<uint16_t>(bits));
      default: return bits;
    }
  }

  void set_integer(ElementType type, int64_t address, int64_t value) {
    if (type == ElementType::boolean) value = value != 0;
    std::memcpy(&bytes.at(address), &value, size_of(type));
  }

  void set_float(ElementType type, int64_t address, float value) {
    set_integer(type, address, bits_of(type, value));
  }

  /// Expects the command to turn `before` into this memory on each SIMD target of the CPU.
  template <class Command>
  void expect_from(const Command& command, const Bytes& before, ElementType result,
                   const std::vector<int64_t>& results) const {
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target | HWY_STATIC_TARGET);
      hwy::GetChosenTarget().Update(target | HWY_STATIC_TARGET);
      RandomMemory actual(0);
      actual.bytes = before;
      execute(command, actual.bytes);
      hwy::SetSupportedTargetsForTest(0);
      for (const int64_t address : results) {
        // A NaN's payload and a zero's sign are free.
        const float got = actual.real(result, address);
        const float expected = real(result, address);
        if (is_float(result) && (got == expected || (std::isnan(got) && std::isnan(expected)))) {
          actual.set_integer(result, address, integer(result, address));
        }
        ASSERT_EQ(actual.integer(result, address), integer(result, address))
            << got << " for " << expected << " on " << hwy::TargetName(target);
      }
      ASSERT_TRUE(actual.bytes == bytes) << "a stray write on " << hwy::TargetName(target);
    }
  }

 private:
  static int64_t bits_of(ElementType type, float value) {
    if (type == ElementType::float32) return std::bit_cast<uint32_t>(value);
    if (type == ElementType::float16) return std::bit_cast<uint16_t>(static_cast<_Float16>(value));
    if (type == ElementType::bfloat16) {
      if (std::isnan(value)) return 0x7fc0;
      return std::llrint(std::bit_cast<uint32_t>(value) / 65536.0);
    }
    if (type == ElementType::boolean) return value != 0;
    if (std::isnan(value)) return 0;
    const IntegerRange range = range_of(type);
    if (value >= static_cast<double>(range.highest)) return range.highest;
    return value <= static_cast<double>(range.lowest) ? range.lowest : static_cast<int64_t>(value);
  }

  std::mt19937_64 random_;
};

}  // namespace slipway::platform
