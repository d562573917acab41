#include "compiler/kernels/view.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <numeric>

#include "support/error.hpp"

namespace slipway::compiler {

int64_t product_of(const Extents& extents) {
  return std::accumulate(extents.begin(), extents.end(), int64_t{1}, std::multiplies<>());
}

std::vector<int> natural_order(size_t rank) {
  std::vector<int> order(rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

Extents dense_strides(const Extents& shape, const std::vector<int>& order) {
  Extents strides(shape.size());
  int64_t stride = 1;
  for (size_t position = order.size(); position-- > 0;) {
    strides[order[position]] = stride;
    stride *= shape[order[position]];
  }
  return strides;
}

Extents row_major_strides(const Extents& shape) {
  return dense_strides(shape, natural_order(shape.size()));
}

std::vector<int> memory_order(const View& view) {
  // An axis that does not move through memory could go anywhere. It goes first.
  const auto width = [&](int axis) {
    const bool moves = view.shape[axis] > 1 && view.strides[axis] != 0;
    return moves ? std::abs(view.strides[axis]) : INT64_MAX;
  };
  std::vector<int> order = natural_order(view.shape.size());
  std::ranges::stable_sort(order, std::greater<>(), width);
  return order;
}

View permuted(const View& view, const std::vector<int>& order) {
  View result = view;
  for (size_t axis = 0; axis < order.size(); ++axis) {
    result.shape.at(axis) = view.shape.at(order[axis]);
    result.strides.at(axis) = view.strides.at(order[axis]);
  }
  return result;
}

View sliced(View view, int axis, int64_t start, int64_t count, int64_t step) {
  if (count == 1) step = 1;
  const int64_t last = start + (count - 1) * step;
  ensure(count > 0 && std::min(start, last) >= 0 && std::max(start, last) < view.shape.at(axis),
         "a slice inside its view");
  view.offset += start * view.strides[axis];
  view.shape[axis] = count;
  view.strides[axis] *= step;
  return view;
}

Extents broadcast_shape(Extents first, Extents second) {
  if (first.size() < second.size()) std::swap(first, second);
  std::transform(second.rbegin(), second.rend(), first.rbegin(), first.rbegin(),
                 [](int64_t a, int64_t b) { return std::max(a, b); });
  return first;
}

View broadcast(const View& view, const Extents& shape) {
  ensure(shape.size() >= view.shape.size(), "a broadcast to at least the view's rank");
  View result = view;
  result.shape = shape;
  result.strides.assign(shape.size(), 0);
  const size_t added = shape.size() - view.shape.size();
  for (size_t axis = 0; axis < view.shape.size(); ++axis) {
    if (view.shape[axis] == 1) continue;
    ensure(view.shape[axis] == shape[added + axis], "shapes that broadcast");
    result.strides[added + axis] = view.strides[axis];
  }
  return result;
}

std::optional<View> reshaped(const View& view, const Extents& shape) {
  ensure(product_of(shape) == product_of(view.shape), "a reshape that keeps the element count");
  View result = view;
  result.shape = shape;
  result.strides.assign(shape.size(), 0);

  // From the innermost axis out, each new axis takes its positions from an evenly spaced run.
  int next = view.rank() - 1;
  int64_t left = 1;
  int64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    while (left % shape[axis] != 0) {
      const int64_t extent = view.shape[next];
      if (extent > 1 && left == 1) stride = view.strides[next];
      if (extent > 1 && view.strides[next] != stride * left) return std::nullopt;
      left *= extent;
      --next;
    }
    result.strides[axis] = stride;
    stride *= shape[axis];
    left /= shape[axis];
  }
  return result;
}

}  // namespace slipway::compiler
