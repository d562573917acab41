// Included once per SIMD target.
#if defined(SLIPWAY_KERNELS_TRANSFER) == defined(HWY_TARGET_TOGGLE)
#ifdef SLIPWAY_KERNELS_TRANSFER
#undef SLIPWAY_KERNELS_TRANSFER
#else
#define SLIPWAY_KERNELS_TRANSFER
#endif

#include <hwy/highway.h>

#include <type_traits>

#include "platform/kernels/storage.hpp"
#include "support/element_type.hpp"

// Moves blocks between local memory and dense arrays of float, int32_t or int64_t.

HWY_BEFORE_NAMESPACE();
namespace slipway::platform::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Highway's half conversions round correctly and keep infinities only where they are native.
template <class Stored, class Work>
inline constexpr bool moves_as_vectors =
    sizeof(Work) == 4 && HWY_TARGET != HWY_SCALAR &&
    (std::is_same_v<Stored, Work> || (std::is_integral_v<Stored> && sizeof(Stored) < 4) ||
     (std::is_same_v<Stored, StoredFloat16> && HWY_TARGET <= HWY_AVX2));

template <class Stored, class Work>
HWY_INLINE auto load_lanes(const uint8_t* bytes) {
  const hn::ScalableTag<Work> work;
  using Lane = std::conditional_t<std::is_same_v<Stored, StoredFloat16>, hwy::float16_t, Stored>;
  const auto stored =
      hn::LoadU(hn::Rebind<Lane, decltype(work)>(), reinterpret_cast<const Lane*>(bytes));
  if constexpr (std::is_same_v<Stored, Work>) {
    return stored;
  } else if constexpr (std::is_integral_v<Stored> && std::is_same_v<Work, float>) {
    return hn::ConvertTo(work, hn::PromoteTo(hn::ScalableTag<int32_t>(), stored));
  } else {
    return hn::PromoteTo(work, stored);
  }
}

template <class Stored, class Work>
HWY_INLINE void store_lanes(const Work* values, uint8_t* bytes) {
  const hn::ScalableTag<Work> work;
  using Lane = std::conditional_t<std::is_same_v<Stored, StoredFloat16>, hwy::float16_t, Stored>;
  const hn::Rebind<Lane, decltype(work)> stored;
  const auto lanes = hn::LoadU(work, values);
  auto* destination = reinterpret_cast<Lane*>(bytes);
  if constexpr (std::is_same_v<Stored, Work>) {
    hn::StoreU(lanes, stored, destination);
  } else if constexpr (std::is_integral_v<Stored>) {
    const auto bits = hn::BitCast(hn::ScalableTag<uint32_t>(), lanes);
    hn::StoreU(hn::TruncateTo(stored, bits), stored, destination);
  } else {
    hn::StoreU(hn::DemoteTo(stored, lanes), stored, destination);
  }
}

template <class Stored, class Work>
void load_stored(const PaddedMemory& memory, const ElementBlock block, Work* values,
                 int64_t pitch) {
  const hn::ScalableTag<Work> work;
  constexpr int64_t lanes = hn::MaxLanes(work);
  for (int64_t row = 0; row < block.rows; ++row, values += pitch) {
    const int64_t address = block.address + row * block.row_stride;
    if (block.column_stride == 0) {
      const auto all = hn::Set(work, static_cast<Work>(read_unaligned<Stored>(memory.at(address))));
      for (int64_t i = 0; i < block.columns; i += lanes) hn::StoreU(all, work, values + i);
      continue;
    }
    if constexpr (moves_as_vectors<Stored, Work>) {
      if (block.column_stride == sizeof(Stored)) {
        for (int64_t i = 0; i < block.columns; i += lanes) {
          const uint8_t* bytes = memory.vector_at(address + i * block.column_stride);
          hn::StoreU(load_lanes<Stored, Work>(bytes), work, values + i);
        }
        continue;
      }
    }
    const uint8_t* bytes = memory.at(address);
    for (int64_t i = 0; i < block.columns; ++i) {
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8_t holds a number here.
      values[i] = static_cast<Work>(read_unaligned<Stored>(bytes + i * block.column_stride));
    }
  }
}

template <class Stored, class Work>
void store_stored(const Work* values, int64_t pitch, const ElementBlock block, uint8_t* memory) {
  constexpr int64_t lanes = hn::MaxLanes(hn::ScalableTag<Work>());
  for (int64_t row = 0; row < block.rows; ++row, values += pitch) {
    uint8_t* bytes = memory + block.address + row * block.row_stride;
    if constexpr (moves_as_vectors<Stored, Work>) {
      if (block.column_stride == sizeof(Stored) && block.columns >= lanes) {
        const int64_t last = block.columns - lanes;
        for (int64_t i = 0; i < last; i += lanes) {
          store_lanes<Stored>(values + i, bytes + i * sizeof(Stored));
        }
        store_lanes<Stored>(values + last, bytes + last * sizeof(Stored));
        continue;
      }
    }
    for (int64_t i = 0; i < block.columns; ++i) {
      write_unaligned(bytes + i * block.column_stride, static_cast<Stored>(values[i]));
    }
  }
}

/// Reads a block into rows that are `pitch` values apart, and may write up to a vector past the end
/// of each. Floats can be read only as floats. An integer keeps its low bits.
template <class Work>
void load_block(const PaddedMemory& memory, ElementType type, const ElementBlock& block,
                Work* values, int64_t pitch) {
  const ElementBlock rows = pitch == block.columns ? block.flattened() : block;
  switch (type) {
    case ElementType::int8: return load_stored<int8_t>(memory, rows, values, pitch);
    case ElementType::boolean:
    case ElementType::uint8: return load_stored<uint8_t>(memory, rows, values, pitch);
    case ElementType::int16: return load_stored<int16_t>(memory, rows, values, pitch);
    case ElementType::uint16: return load_stored<uint16_t>(memory, rows, values, pitch);
    case ElementType::int32: return load_stored<int32_t>(memory, rows, values, pitch);
    case ElementType::uint32: return load_stored<uint32_t>(memory, rows, values, pitch);
    case ElementType::int64: return load_stored<int64_t>(memory, rows, values, pitch);
    default: break;
  }
  if constexpr (std::is_same_v<Work, float>) {
    switch (type) {
      case ElementType::float16: return load_stored<StoredFloat16>(memory, rows, values, pitch);
      case ElementType::bfloat16: return load_stored<StoredBfloat16>(memory, rows, values, pitch);
      default: return load_stored<float>(memory, rows, values, pitch);
    }
  }
}

/// Writes floats to a float type, rounding to nearest even, or the low bits of integers.
template <class Work>
void store_block(const Work* values, int64_t pitch, ElementType type, const ElementBlock& block,
                 uint8_t* memory) {
  const ElementBlock rows = pitch == block.columns ? block.flattened() : block;
  if constexpr (std::is_same_v<Work, float>) {
    switch (type) {
      case ElementType::float16: return store_stored<StoredFloat16>(values, pitch, rows, memory);
      case ElementType::bfloat16: return store_stored<StoredBfloat16>(values, pitch, rows, memory);
      default: return store_stored<float>(values, pitch, rows, memory);
    }
  } else {
    switch (size_of(type)) {
      case 1: return store_stored<uint8_t>(values, pitch, rows, memory);
      case 2: return store_stored<uint16_t>(values, pitch, rows, memory);
      case 4: return store_stored<int32_t>(values, pitch, rows, memory);
      default: return store_stored<int64_t>(values, pitch, rows, memory);
    }
  }
}

}  // namespace slipway::platform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
