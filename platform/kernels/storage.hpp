#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>

namespace slipway::platform {

/// The widest vector of any SIMD target.
inline constexpr int max_vector_bytes = 64;

/// Rows of elements in local memory. The address and the strides are in bytes.
struct ElementBlock {
  int64_t address = 0;
  int64_t rows = 1;
  int64_t columns = 1;
  int64_t row_stride = 0;
  int64_t column_stride = 0;

  int64_t size() const { return rows * columns; }
  bool operator==(const ElementBlock&) const = default;

  /// The same elements as one row, if they are evenly spaced.
  ElementBlock flattened() const {
    if (columns == 1) return {address, 1, rows, 0, row_stride};
    if (row_stride == columns * column_stride) return {address, 1, size(), 0, column_stride};
    return *this;
  }
};

/// Lets a whole vector be loaded from any address of a memory, even its last.
class PaddedMemory {
 public:
  explicit PaddedMemory(std::span<const uint8_t> memory)
      : bytes_(memory.data()),
        tail_address_(std::max<int64_t>(std::ssize(memory) - max_vector_bytes, 0)) {
    std::copy(memory.begin() + tail_address_, memory.end(), tail_.begin());
  }

  const uint8_t* at(int64_t address) const { return bytes_ + address; }

  bool holds_vector_at(int64_t address) const { return address < tail_address_; }

  const uint8_t* vector_at(int64_t address) const {
    return holds_vector_at(address) ? bytes_ + address : tail_.data() + (address - tail_address_);
  }

 private:
  const uint8_t* bytes_;
  int64_t tail_address_;
  std::array<uint8_t, 2 * max_vector_bytes> tail_{};
};

template <class T>
T read_unaligned(const uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T>
void write_unaligned(uint8_t* bytes, T value) {
  std::memcpy(bytes, &value, sizeof value);
}

/// The upper half of a float32.
struct StoredBfloat16 {
  uint16_t bits;

  StoredBfloat16() = default;
  explicit StoredBfloat16(float value) {
    const auto word = std::bit_cast<uint32_t>(value);
    const bool is_nan = (word & 0x7fffffff) > 0x7f800000;
    bits = (is_nan ? word | 0x400000 : word + 0x7fff + ((word >> 16) & 1)) >> 16;
  }
  explicit operator float() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
};

using StoredFloat16 = _Float16;

}  // namespace slipway::platform
