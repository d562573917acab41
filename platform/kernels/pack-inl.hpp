// Included once per SIMD target.
#if defined(SLIPWAY_KERNELS_PACK) == defined(HWY_TARGET_TOGGLE)
#ifdef SLIPWAY_KERNELS_PACK
#undef SLIPWAY_KERNELS_PACK
#else
#define SLIPWAY_KERNELS_PACK
#endif

#include <hwy/aligned_allocator.h>
#include <hwy/highway.h>

#include <numeric>
#include <utility>

#include "platform/kernels/arithmetic-inl.hpp"
#include "platform/kernels/dot-inl.hpp"
#include "platform/spec/command.hpp"
#include "support/arithmetic.hpp"

// Turns the operands of a matrix command into the groups of terms that dot-inl.hpp multiplies.

HWY_BEFORE_NAMESPACE();
namespace slipway::platform::HWY_NAMESPACE {

/// Aligned room that is kept from one command to the next, with a vector to spare.
template <class T>
class ReusedArray {
 public:
  T* reserve(int64_t count) {
    if (count > capacity_) {
      values_ = hwy::AllocateAligned<T>(count + max_vector_bytes);
      if (!values_) throw std::bad_alloc();
      std::fill_n(values_.get(), count + max_vector_bytes, T{});
      capacity_ = count;
    }
    return values_.get();
  }

 private:
  hwy::AlignedFreeUniquePtr<T[]> values_;
  int64_t capacity_ = 0;
};

/// A command's operands, with its zero points read.
struct MatrixOperands {
  const spec::MatrixCommand& command;
  const PaddedMemory& memory;
  int32_t a_zero;
  const int32_t* b_zeros;  ///< One per column.
  int32_t* widened;        ///< Room for a row of `a`, or two rows of a patch of `b`.

  ElementBlock b_block(int64_t term, int64_t terms, int64_t column, int64_t columns) const {
    const int size = size_of(command.b_type);
    return {command.b + term * command.b_row_stride + column * size, terms, columns,
            command.b_row_stride, size};
  }
};

template <class Work>
void load_terms(const MatrixOperands& operands, int64_t address, Work* values) {
  const auto& [outer, middle, inner] = operands.command.terms;
  const ElementType type = operands.command.a_type;
  ElementBlock block{address, middle.count, inner.count, middle.stride, size_of(type)};
  for (uint32_t i = 0; i < outer.count; ++i, block.address += outer.stride) {
    load_block(operands.memory, type, block, values + i * block.size(), block.columns);
  }
}

/// Packs the row of `a` at `address`.
template <class Dot>
void pack_row(Dot, const MatrixOperands& operands, int64_t address, typename Dot::Term* packed) {
  if constexpr (std::is_same_v<Dot, FusedFloats>) {
    load_terms(operands, address, packed);
  } else {
    load_terms(operands, address, operands.widened);
    fill_strip(packed, operands.command.k(),
               [terms = operands.widened, zero = operands.a_zero](int64_t i) {
                 return static_cast<typename Dot::Term>(terms[i] - zero);
               });
  }
}

/// Packs `columns` columns of `b`, a group of terms to each `width` lanes. Missing terms are 0.
template <class Dot>
void pack_columns(Dot, const MatrixOperands& operands, int64_t column, int64_t columns,
                  int64_t width, typename Dot::Lane* packed) {
  const int64_t terms = operands.command.k();
  const ElementType type = operands.command.b_type;
  if constexpr (std::is_same_v<Dot, FusedFloats>) {
    load_block(operands.memory, type, operands.b_block(0, terms, column, columns), packed, width);
  } else {
    const int32_t* zeros = operands.b_zeros + column;
    int32_t* first = operands.widened;
    const int32_t* second = first + width;
    for (int64_t term = 0; term < terms; term += Dot::terms, packed += width) {
      const int64_t present = std::min<int64_t>(Dot::terms, terms - term);
      load_block(operands.memory, type, operands.b_block(term, present, column, columns), first,
                 width);
      const uint32_t mask = present == 2 ? 0xffffffff : 0xffff;
      fill_strip(packed, width, [=](int64_t i) -> typename Dot::Lane {
        const int32_t low = minus(first[i], zeros[i]);
        if constexpr (Dot::terms == 1) return low;
        const uint32_t high = minus(second[i], zeros[i]);
        return static_cast<int32_t>(((low & 0xffff) | high << 16) & mask);
      });
    }
  }
}

// VNNI takes `a` as unsigned and `b` as signed. An operand of the other kind is shifted by 128, and
// so is its zero point. The zero points are not subtracted here.

inline int32_t a_shift(const spec::MatrixCommand& command) {
  return command.a_type == ElementType::int8 ? 128 : 0;
}
inline int32_t b_shift(const spec::MatrixCommand& command) {
  return command.b_type == ElementType::uint8 ? -128 : 0;
}

#if HWY_TARGET == HWY_AVX3
inline void pack_row(ByteQuads, const MatrixOperands& operands, int64_t address, uint8_t* packed) {
  const hn::ScalableTag<uint8_t> tag;
  const auto flip = hn::Set(tag, a_shift(operands.command));
  auto [outer, middle, inner] = operands.command.terms;
  if (middle.stride == int64_t{inner.count}) inner.count *= std::exchange(middle.count, 1);
  for (int64_t i = 0; i < outer.count; ++i) {
    for (int64_t j = 0; j < middle.count; ++j, packed += inner.count) {
      const int64_t run = address + i * outer.stride + j * middle.stride;
      for (int64_t k = 0; k < inner.count; k += max_vector_bytes) {
        const auto terms = hn::LoadU(tag, operands.memory.vector_at(run + k));
        hn::StoreU(hn::Xor(terms, flip), tag, packed + k);
      }
    }
  }
}

inline void pack_columns(ByteQuads, const MatrixOperands& operands, int64_t column,
                         int64_t /*columns*/, int64_t width, int32_t* packed) {
  const hn::ScalableTag<int32_t> tag;
  const int64_t terms = operands.command.k();
  const int64_t stride = operands.command.b_row_stride;
  const uint32_t flip = b_shift(operands.command) == 0 ? 0 : 0x80808080;
  int64_t address = operands.command.b + column;
  for (int64_t term = 0; term < terms; term += 4, address += 4 * stride, packed += width) {
    const int64_t last = std::min<int64_t>(3, terms - term - 1);
    const auto present = hn::Set(tag, static_cast<int32_t>(0xffffffffU >> (24 - 8 * last)));
    for (int64_t i = 0; i < width; i += lanes_of<ByteQuads>) {
      auto quad = hn::Zero(tag);
#pragma GCC unroll 4
      for (int64_t row = 3; row >= 0; --row) {
        const uint8_t* bytes =
            operands.memory.vector_at(address + std::min(row, last) * stride + i);
        quad = hn::Or(hn::ShiftLeft<8>(quad), load_lanes<uint8_t, int32_t>(bytes));
      }
      quad = hn::Xor(quad, hn::Set(tag, static_cast<int32_t>(flip)));
      hn::Store(hn::And(quad, present), tag, packed + i);
    }
  }
}
#endif

}  // namespace slipway::platform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
