#include "compiler/lowering/lower.hpp"

#include "compiler/lowering/operators.hpp"

namespace slipway::compiler {
namespace {

View lower_node(const Lowering& node) {
  if (is_movement(node.op)) return lower_movement(node);
  if (is_elementwise(node.op)) return lower_elementwise(node);
  if (is_reduction(node.op)) return lower_reduction(node);
  switch (node.op) {
    case Op::conv: return lower_conv(node);
    case Op::conv_transpose: return lower_conv_transpose(node);
    case Op::matmul: return lower_matmul(node);
    case Op::conv_integer:
    case Op::matmul_integer: return lower_integer_product(node);
    case Op::quantized_conv:
    case Op::quantized_matmul: return lower_quantized_product(node);
    case Op::quantized_add: return lower_quantized_add(node);
    case Op::quantized_average_pool: return lower_quantized_average_pool(node);
    case Op::quantized_global_average_pool: return lower_quantized_global_average_pool(node);
    case Op::max_pool: return lower_max_pool(node);
    case Op::average_pool: return lower_average_pool(node);
    case Op::global_average_pool: return lower_global_average_pool(node);
    case Op::lrn: return lower_lrn(node);
    case Op::softmax:
    case Op::log_softmax: return lower_softmax(node);
    case Op::layer_norm: return lower_layer_norm(node);
    case Op::arg_max:
    case Op::arg_min: return lower_arg_extreme(node);
    default: no_lowering(node.op);
  }
}

}  // namespace

void lower(const Graph& graph, Builder& builder) {
  std::vector<std::optional<View>> views(graph.values.size());
  const auto view_of = [&](ValueId id) {
    const Value& value = graph.value(id);
    if (!views[id]) {
      views[id] =
          builder.borrowed_constant(value.type, value.shape, value.constant.value().bytes());
    }
    return *views[id];
  };
  for (const ValueId id : graph.inputs) {
    const Value& value = graph.value(id);
    views[id] = builder.input(value.name, value.type, value.shape);
  }
  for (const Node& node : graph.nodes) {
    builder.begin_layer(node.name, std::string(name_of(node.op)), mac_count(graph, node));
    Lowering lowering{builder, node.op, node.attributes, graph.output_of(node)};
    for (const ValueId id : node.inputs) {
      lowering.inputs.push_back(view_of(id));
      lowering.values.push_back(&graph.value(id));
    }
    const View& result = views[node.output].emplace(lower_node(lowering));
    ensure(result.type == lowering.output.type && result.shape == lowering.output.shape,
           "a lowering with the node's type and shape");
    builder.name_value(result, lowering.output.name);
  }
  for (const ValueId id : graph.outputs) builder.output(graph.value(id).name, view_of(id));
}

}  // namespace slipway::compiler
