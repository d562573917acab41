#include "models/reference/reference.hpp"

#include "models/reference/kernels.hpp"
#include "support/error.hpp"

namespace slipway {
namespace {

Tensor run_kernel(const reference::Call& call) {
  using namespace reference;
  if (call.op == Op::cast) return call.inputs[0];
  if (is_unary(call.op)) return map_unary(call);
  if (is_binary(call.op)) return map_binary(call);
  if (is_reduction(call.op)) return reduce(call);
  switch (call.op) {
    case Op::conv:
    case Op::conv_integer:
    case Op::quantized_conv: return convolve(call);
    case Op::conv_transpose: return convolve_transposed(call);
    case Op::matmul:
    case Op::matmul_integer:
    case Op::quantized_matmul: return multiply_matrices(call);
    case Op::quantized_add: return add_quantized(call);
    case Op::max_pool:
    case Op::average_pool:
    case Op::quantized_average_pool: return pool(call);
    case Op::global_average_pool:
    case Op::quantized_global_average_pool: return pool_globally(call);
    case Op::lrn: return normalize_across_channels(call);
    case Op::softmax:
    case Op::log_softmax: return softmax(call);
    case Op::layer_norm: return normalize_rows(call);
    case Op::arg_max:
    case Op::arg_min: return find_extreme(call);
    case Op::where: return select(call);
    case Op::quantize: return quantize(call);
    case Op::dequantize: return dequantize(call);
    default: return move_data(call);
  }
}

/// Every value that is known before the first node runs.
std::vector<Tensor> initial_values(const Graph& graph, std::span<const Tensor> inputs) {
  if (inputs.size() != graph.inputs.size()) {
    throw Refusal("bad-input", "the model has {} inputs, but {} were given", graph.inputs.size(),
                  inputs.size());
  }
  std::vector<Tensor> values(graph.values.size());
  for (size_t id = 0; id < values.size(); ++id) {
    if (graph.values[id].constant) values[id] = *graph.values[id].constant;
  }
  for (size_t index = 0; index < inputs.size(); ++index) {
    const Value& value = graph.value(graph.inputs[index]);
    const Tensor& given = inputs[index];
    if (given.type() != value.type || given.shape() != value.shape) {
      throw Refusal("bad-input", "input \"{}\" is {}, but the model takes {}", value.name,
                    describe(given.type(), given.shape()), describe(value.type, value.shape));
    }
    values[graph.inputs[index]] = given;
  }
  return values;
}

}  // namespace

Tensor evaluate(const Node& node, std::span<const Tensor> inputs, const Value& result) {
  return run_kernel({node.op, node.attributes, inputs, result}).cast(result.type);
}

std::vector<Tensor> run_reference(const Graph& graph, std::span<const Tensor> inputs,
                                  const ValueObserver& observer) {
  std::vector<Tensor> values = initial_values(graph, inputs);
  std::vector<int32_t> readings_left(values.size());
  for (const ValueId id : graph.outputs) ++readings_left[id];
  for (const Node& node : graph.nodes) {
    for (const ValueId id : node.inputs) ++readings_left[id];
  }
  for (const Node& node : graph.nodes) {
    std::vector<Tensor> operands;
    for (const ValueId id : node.inputs) {
      operands.push_back(values[id]);
      if (--readings_left[id] == 0) values[id] = Tensor();
    }
    try {
      values[node.output] = evaluate(node, operands, graph.output_of(node));
    } catch (const Refusal& refusal) {
      throw Refusal(refusal.kind(), "node \"{}\": {}", node.name, refusal.what());
    }
    if (observer) observer(node, values[node.output]);
  }
  std::vector<Tensor> outputs;
  outputs.reserve(graph.outputs.size());
  for (const ValueId id : graph.outputs) outputs.push_back(values[id]);
  return outputs;
}

std::map<std::string, Tensor> reference_values(const Graph& graph, std::span<const Tensor> inputs) {
  std::map<std::string, Tensor> values;
  run_reference(graph, inputs, [&](const Node& node, const Tensor& result) {
    values[graph.output_of(node).name] = result;
  });
  return values;
}

}  // namespace slipway
