#include "models/onnx/operators/reductions.hpp"

#include <algorithm>
#include <ranges>

#include "models/onnx/operators/table.hpp"

namespace slipway::onnx_file {
namespace {

ValueId drop_axes_unless_kept(NodeReader& node, ValueId y, const std::vector<int64_t>& axes) {
  if (node.flag("keepdims", true)) return y;
  Shape shape = node.graph().shape(y);
  for (const int64_t axis : std::views::reverse(axes)) shape.erase(shape.begin() + axis);
  return node.graph().reshape(y, shape);
}

ValueId reduce_as_stated(NodeReader& node, Op op, ValueId x) {
  const std::vector<int64_t> axes = node.integers_or_input("axes", 1);
  node.ignore("keepdims");
  if (node.flag("noop_with_empty_axes") && axes.empty()) return x;
  return add_reduction(node, op, x, axes);
}

template <Op Kind>
ValueId import_reduction(NodeReader& node) {
  return reduce_as_stated(node, Kind, node.input(0));
}

ValueId import_reduce_l2(NodeReader& node) {
  GraphBuilder& graph = node.graph();
  const ValueId x = graph.cast(node.input(0), ElementType::float32);
  const ValueId squares = reduce_as_stated(node, Op::reduce_sum, graph.add(Op::mul, {x, x}));
  return graph.cast(graph.add(Op::sqrt, {squares}), graph.type(node.input(0)));
}

template <Op Kind>
ValueId import_arg_extreme(NodeReader& node) {
  const ValueId x = node.input(0);
  const Attributes attributes{.axis = node.axis(node.graph().rank(x), 0),
                              .last_index = node.flag("select_last_index")};
  return drop_axes_unless_kept(node, node.graph().add(Kind, {x}, attributes), {attributes.axis});
}

}  // namespace

ValueId add_reduction(NodeReader& node, Op op, ValueId x, std::vector<int64_t> axes) {
  const int64_t rank = node.graph().rank(x);
  axes = axes.empty() ? axes_between(0, rank) : normalize_axes(axes, rank);
  std::ranges::sort(axes);
  const ValueId y = axes.empty() ? x : node.graph().add(op, {x}, {.axes = axes});
  return drop_axes_unless_kept(node, y, axes);
}

std::vector<Operator> reduction_operators() {
  return {
      {"ReduceMean", 1, import_reduction<Op::reduce_mean>},
      {"ReduceSum", 1, import_reduction<Op::reduce_sum>},
      {"ReduceMax", 1, import_reduction<Op::reduce_max>},
      {"ReduceMin", 1, import_reduction<Op::reduce_min>},
      {"ReduceProd", 1, import_reduction<Op::reduce_prod>},
      {"ReduceL2", 1, import_reduce_l2},
      {"ArgMax", 1, import_arg_extreme<Op::arg_max>},
      {"ArgMin", 1, import_arg_extreme<Op::arg_min>},
  };
}

}  // namespace slipway::onnx_file
