// The Builder's kernels that only move data.

#include <algorithm>

#include "compiler/kernels/builder.hpp"
#include "compiler/kernels/kernel_draft.hpp"
#include "support/error.hpp"

namespace slipway::compiler {

void Builder::copy(const View& source, const View& destination) {
  KernelDraft draft(program_);
  const std::vector<int> loops = draft.loops_over(destination.shape, memory_order(destination));
  draft.finish(draft.read(source, loops), operand_of(program_, destination, loops));
}

View Builder::contiguous_along(const View& view, const std::vector<int>& order) {
  const int last = order.back();
  // A constant is packed later, block by block.
  if (is_constant(view) || view.shape[last] == 1 || view.strides[last] == 1) return view;
  for (const auto& [original, copied] : copies_) {
    if (original == view && copied.strides[last] == 1) return copied;
  }
  View result = new_temporary(program_, view.type, view.shape, order);
  copy(view, result);
  copies_.emplace_back(view, result);
  return result;
}

View Builder::reshape(const View& view, const Extents& shape) {
  if (auto result = reshaped(view, shape)) return *result;
  const View dense = new_temporary(program_, view.type, view.shape, natural_order(view.rank()));
  copy(view, dense);
  return reshaped(dense, shape).value();
}

View Builder::pad(const View& view, const Extents& before, const Extents& after, const View& fill) {
  ensure(fill.type == view.type, "padding of the view's type");
  Extents shape = view.shape;
  for (int axis = 0; axis < view.rank(); ++axis) shape[axis] += before.at(axis) + after.at(axis);

  // Only the view's real axes have a place in memory. The others keep their logical places.
  std::vector<int> order = natural_order(view.rank());
  const auto real = [&](int axis) { return view.shape[axis] > 1; };
  std::vector<int> real_axes = memory_order(view);
  std::erase_if(real_axes, [&](int axis) { return !real(axis); });
  auto next = real_axes.begin();
  for (int& axis : order) {
    if (real(axis)) axis = *next++;
  }

  KernelDraft draft(program_);
  const std::vector<int> loops = draft.loops_over(shape, order);
  Operand padded{.buffer = view.buffer, .type = view.type, .offset = view.offset, .fill = fill};
  for (const int axis : order) {
    padded.axes.push_back({view.strides[axis], {{loops[axis]}}, -before[axis], view.shape[axis]});
  }
  View result = new_temporary(program_, view.type, shape, order);
  draft.finish(draft.load(std::move(padded)), operand_of(program_, result, loops));
  return result;
}

View Builder::concatenate(const std::vector<View>& parts, int axis) {
  Extents shape = parts.at(0).shape;
  shape.at(axis) = 0;
  for (const View& part : parts) shape[axis] += part.shape.at(axis);
  const View& largest =
      std::ranges::max(parts, {}, [&](const View& part) { return part.shape[axis]; });
  View result = new_temporary(program_, largest.type, shape, memory_order(largest));
  int64_t start = 0;
  for (const View& part : parts) {
    copy(part, sliced(result, axis, start, part.shape[axis]));
    start += part.shape[axis];
  }
  return result;
}

View Builder::gather(const View& data, const View& indices, int axis) {
  const View list = reshape(indices, {product_of(indices.shape)});
  Extents shape = data.shape;
  shape.at(axis) = list.shape[0];
  const std::vector<int> order = memory_order(data);

  KernelDraft draft(program_);
  const std::vector<int> loops = draft.loops_over(shape, order);
  const Source positions =
      draft.load({list.buffer, list.type, list.offset, {{list.strides[0], {{loops[axis]}}}}});
  Operand picked{data.buffer, data.type, data.offset};
  for (const int each : order) {
    Axis& added = picked.axes.emplace_back(Axis{data.strides[each], {{loops[each]}}});
    if (each != axis) continue;
    added.bound = data.shape[axis];
    added.indices = positions.index;
  }
  const View result = new_temporary(program_, data.type, shape, order);
  draft.finish(draft.load(std::move(picked)), operand_of(program_, result, loops));

  shape.erase(shape.begin() + axis);
  shape.insert(shape.begin() + axis, indices.shape.begin(), indices.shape.end());
  return reshape(result, shape);
}

}  // namespace slipway::compiler
