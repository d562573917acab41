#include "compiler/lowering/operators.hpp"

namespace slipway::compiler {
namespace {

/// A DMA channel moves one contiguous run per cycle, so it is slow to pick every other element.
/// This has the vector engine deal a contiguous axis out by phase, and takes one phase.
std::optional<View> dealt_slice(const Lowering& node, const View& view, int axis) {
  constexpr int64_t widest_step = 4;
  constexpr int64_t worthwhile_elements = 4096;
  const int64_t step = node.attributes.steps[axis];
  const int64_t count = node.output.shape[axis];
  if (view.strides[axis] != 1 || step < 2 || step > widest_step || count < 2 * widest_step ||
      product_of(node.output.shape) < worthwhile_elements) {
    return std::nullopt;
  }
  const int64_t phase = node.attributes.starts[axis] % step;
  const int64_t start = node.attributes.starts[axis] - phase;
  if (start + count * step > view.shape[axis]) return std::nullopt;

  const View phases = unfolded(sliced(view, axis, start, count * step), axis, step, count, step);
  std::vector<int> order = memory_order(phases);
  std::erase(order, axis);
  order.insert(order.begin(), axis);
  return node.builder.reshape(sliced(node.builder.contiguous_along(phases, order), axis, phase, 1),
                              sliced(view, axis, 0, count).shape);
}

View lower_slice(const Lowering& node) {
  View view = node.inputs[0];
  // The contiguous axis comes last, when the others have made the view smaller.
  for (const int axis : memory_order(view)) {
    if (const auto dealt = dealt_slice(node, view, axis)) {
      view = *dealt;
      continue;
    }
    view = sliced(view, axis, node.attributes.starts[axis], node.output.shape[axis],
                  node.attributes.steps[axis]);
  }
  return view;
}

View lower_pad(const Lowering& node) {
  const View& x = node.inputs[0];
  const Extents& before = node.attributes.starts;
  Extents after = node.output.shape;
  for (int axis = 0; axis < x.rank(); ++axis) after[axis] -= before[axis] + x.shape[axis];
  return node.builder.pad(x, before, after, node.inputs[1]);
}

/// Follows each axis by one that repeats it, and merges the pairs. It works in memory order, so
/// that the copy keeps the layout.
View lower_upsample(const Lowering& node) {
  const std::vector<int> order = memory_order(node.inputs[0]);
  View repeated = permuted(node.inputs[0], order);
  Extents shape(order.size());
  std::vector<int> inverse(order.size());
  for (int place = repeated.rank() - 1; place >= 0; --place) {
    const int axis = order[place];
    const int64_t step = node.attributes.steps[axis];
    if (step > 1) repeated = with_axis(repeated, place + 1, step);
    shape[place] = node.output.shape[axis];
    inverse[axis] = place;
  }
  return permuted(node.builder.reshape(repeated, shape), inverse);
}

}  // namespace

View lower_movement(const Lowering& node) {
  const Attributes& attributes = node.attributes;
  const View& x = node.inputs[0];
  const int axis = static_cast<int>(attributes.axis);
  switch (node.op) {
    case Op::reshape: return node.builder.reshape(x, node.output.shape);
    case Op::transpose: return permuted(x, {attributes.axes.begin(), attributes.axes.end()});
    case Op::concat: return node.builder.concatenate(node.inputs, axis);
    case Op::slice: return lower_slice(node);
    case Op::gather: return node.builder.gather(x, node.inputs[1], axis);
    case Op::pad: return lower_pad(node);
    case Op::expand: return broadcast(x, node.output.shape);
    case Op::upsample: return lower_upsample(node);
    default: no_lowering(node.op);
  }
}

}  // namespace slipway::compiler
