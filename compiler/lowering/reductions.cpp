#include <algorithm>
#include <numeric>

#include "compiler/lowering/operators.hpp"
#include "support/arithmetic.hpp"

namespace slipway::compiler {
namespace {

spec::Reduction reduction_of(Op op) {
  switch (op) {
    case Op::arg_max:
    case Op::reduce_max: return spec::Reduction::maximum;
    case Op::arg_min:
    case Op::reduce_min: return spec::Reduction::minimum;
    case Op::reduce_prod: return spec::Reduction::product;
    default: return spec::Reduction::sum;
  }
}

/// Tiles share a reduction by its outputs. Where those are too few and the order does not matter,
/// as for the range of a whole tensor, this reduces pieces of the outermost axis first.
View reduce_on_all_tiles(Builder& builder, spec::Reduction reduction, const View& x,
                         std::vector<int> axes, ElementType type) {
  constexpr int64_t worthwhile_terms = 4096;
  Extents shape = x.shape;
  for (const int axis : axes) shape[axis] = 1;
  const int64_t terms = product_of(x.shape) / product_of(shape);
  const bool ordered = is_float(type) && reduction < spec::Reduction::minimum;
  int64_t pieces = ceil_div(builder.target().tiles(), product_of(shape));
  if (ordered || pieces == 1 || terms < worthwhile_terms) {
    return builder.reduce(reduction, spec::VectorOp::copy, {x}, axes, type);
  }

  const std::vector<int> order = memory_order(x);
  const int outermost =
      *std::ranges::find_if(order, [&](int axis) { return shape[axis] != x.shape[axis]; });
  const int64_t extent = x.shape[outermost];
  pieces = std::min(pieces, extent);
  while (extent % pieces != 0) ++pieces;
  const View cut = unfolded(x, outermost, pieces, extent / pieces, 1, extent / pieces);
  for (int& axis : axes) axis += axis >= outermost ? 1 : 0;
  const View partial = reduce_on_all_tiles(builder, reduction, cut, axes, type);
  return builder.reshape(
      builder.reduce(reduction, spec::VectorOp::copy, {partial}, {outermost}, type), shape);
}

}  // namespace

View lower_reduction(const Lowering& node) {
  const View& x = node.inputs[0];
  const std::vector<int> axes(node.attributes.axes.begin(), node.attributes.axes.end());
  const bool is_mean = node.op == Op::reduce_mean;
  ElementType type = is_mean ? ElementType::int64 : x.type;
  if (is_float(x.type)) type = ElementType::float32;
  const View totals = reduce_on_all_tiles(node.builder, reduction_of(node.op), x, axes, type);
  if (!is_mean) return node.cast(totals, x.type);
  const int64_t count = product_of(x.shape) / product_of(totals.shape);
  return node.finish(spec::VectorOp::divide, {totals, node.scalar(type, count)});
}

/// The least or greatest index among those where the extreme is.
View lower_arg_extreme(const Lowering& node) {
  using enum spec::VectorOp;
  const View& x = node.inputs[0];
  const int axis = static_cast<int>(node.attributes.axis);
  const bool last = node.attributes.last_index;
  const View extreme = reduce_on_all_tiles(node.builder, reduction_of(node.op), x, {axis}, x.type);

  std::vector<int64_t> indices(x.shape[axis]);
  std::iota(indices.begin(), indices.end(), 0);
  Shape along_axis(x.rank(), 1);
  along_axis[axis] = x.shape[axis];
  const std::vector<View> candidates = {
      node.test(equal, {x, extreme}),
      node.constant(Tensor::from_integers(ElementType::int32, along_axis, indices)),
      node.scalar(ElementType::int32, last ? 0 : indices.back())};
  return node.builder.reduce(last ? spec::Reduction::maximum : spec::Reduction::minimum, select,
                             candidates, {axis}, ElementType::int64);
}

}  // namespace slipway::compiler
