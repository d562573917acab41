#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "support/element_type.hpp"

namespace slipway::compiler {

using Extents = std::vector<int64_t>;

int64_t product_of(const Extents& extents);

/// A strided window onto a buffer. Making one view from another moves no data.
struct View {
  int buffer = -1;
  ElementType type = ElementType::float32;
  Extents shape;
  Extents strides;  ///< In elements, as is the offset. May be zero or negative.
  int64_t offset = 0;

  int rank() const { return static_cast<int>(shape.size()); }
  bool operator==(const View&) const = default;
};

/// 0, 1, 2 and so on.
std::vector<int> natural_order(size_t rank);

/// The strides of a dense tensor whose axes lie in memory in `order`, outermost first.
Extents dense_strides(const Extents& shape, const std::vector<int>& order);
Extents row_major_strides(const Extents& shape);

/// The view's axes from the widest stride to the narrowest.
std::vector<int> memory_order(const View& view);

/// Axis i of the result is axis order[i] of `view`.
View permuted(const View& view, const std::vector<int>& order);

/// Keeps `count` positions of one axis: start, start + step, and so on. The step may be negative.
View sliced(View view, int axis, int64_t start, int64_t count, int64_t step = 1);

/// The shape that both stretch to by NumPy's rules.
Extents broadcast_shape(Extents first, Extents second);

/// Stretches the view to `shape` by NumPy's rules.
View broadcast(const View& view, const Extents& shape);

/// The same elements in the same row-major order, if strides can express that.
std::optional<View> reshaped(const View& view, const Extents& shape);

}  // namespace slipway::compiler
