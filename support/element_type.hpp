#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace slipway {

/// The type of a tensor's elements. Commands and recipes store these numbers.
enum class ElementType : uint8_t {
  int8 = 0,
  uint8 = 1,
  int16 = 2,
  uint16 = 3,
  int32 = 4,
  uint32 = 5,
  int64 = 6,
  boolean = 7,  ///< One byte: 0 or 1.
  float16 = 8,
  bfloat16 = 9,
  float32 = 10,
};
inline constexpr int element_type_count = 11;

constexpr int size_of(ElementType type) {
  switch (type) {
    case ElementType::int8:
    case ElementType::uint8:
    case ElementType::boolean: return 1;
    case ElementType::int16:
    case ElementType::uint16:
    case ElementType::float16:
    case ElementType::bfloat16: return 2;
    case ElementType::int64: return 8;
    default: return 4;
  }
}

constexpr bool is_float(ElementType type) { return type >= ElementType::float16; }

/// The smallest and largest values of an integer or boolean type.
struct IntegerRange {
  int64_t lowest;
  int64_t highest;
};
IntegerRange range_of(ElementType type);

/// NumPy's name for the type: "int8", "float32", "bool"; and "bfloat16".
std::string_view name_of(ElementType type);

/// The inverse of name_of. Also knows "fp16", "bf16" and "fp32".
std::optional<ElementType> element_type_named(std::string_view name);

}  // namespace slipway
