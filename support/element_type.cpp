#include "support/element_type.hpp"

#include <array>
#include <limits>

#include "support/error.hpp"

namespace slipway {
namespace {

constexpr std::array<std::string_view, element_type_count> type_names = {
    "int8",  "uint8", "int16",   "uint16",   "int32",  "uint32",
    "int64", "bool",  "float16", "bfloat16", "float32"};

template <class T>
constexpr IntegerRange limits_of = {std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};

}  // namespace

IntegerRange range_of(ElementType type) {
  ensure(!is_float(type), "an integer type");
  switch (type) {
    case ElementType::int8: return limits_of<int8_t>;
    case ElementType::uint8: return limits_of<uint8_t>;
    case ElementType::int16: return limits_of<int16_t>;
    case ElementType::uint16: return limits_of<uint16_t>;
    case ElementType::int32: return limits_of<int32_t>;
    case ElementType::uint32: return limits_of<uint32_t>;
    case ElementType::int64: return limits_of<int64_t>;
    default: return {0, 1};
  }
}

std::string_view name_of(ElementType type) { return type_names.at(static_cast<size_t>(type)); }

std::optional<ElementType> element_type_named(std::string_view name) {
  if (name == "fp16") return ElementType::float16;
  if (name == "bf16") return ElementType::bfloat16;
  if (name == "fp32") return ElementType::float32;
  for (size_t index = 0; index < type_names.size(); ++index) {
    if (type_names[index] == name) return static_cast<ElementType>(index);
  }
  return std::nullopt;
}

}  // namespace slipway
