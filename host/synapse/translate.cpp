#include "host/synapse/translate.hpp"

#include <algorithm>
#include <map>
#include <queue>
#include <ranges>
#include <set>

#include "host/synapse/operators/operators.hpp"

namespace slipway::host::synapse {
namespace {

using TensorValues = std::map<const TensorDescription*, ValueId>;

/// In the caller's order.
std::string sizes_text(Shape shape) {
  std::ranges::reverse(shape);
  return format_shape(shape);
}

Shape without_ones(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

void check_signature(const NodeDescription& node, const Operator& known) {
  const auto has_extra = [](const std::vector<TensorPointer>& tensors, size_t most) {
    return tensors.size() > most &&
           std::any_of(tensors.begin() + static_cast<ptrdiff_t>(most), tensors.end(),
                       [](const auto& tensor) { return tensor != nullptr; });
  };
  if (node.inputs.empty() || !node.inputs.front() || node.outputs.empty() ||
      !node.outputs.front() || has_extra(node.inputs, known.max_inputs) ||
      has_extra(node.outputs, known.max_outputs)) {
    throw BadCall(synInvalidArgument, "it cannot have these {} inputs and {} outputs",
                  node.inputs.size(), node.outputs.size());
  }
  std::set<std::string> layouts(node.input_layouts.begin(), node.input_layouts.end());
  layouts.insert(node.output_layouts.begin(), node.output_layouts.end());
  layouts.erase("");
  const size_t allowed = known.layouts == Operator::Layouts::all_alike ? 1 : 0;
  if (known.layouts != Operator::Layouts::honoured && layouts.size() > allowed) {
    throw BadCall(synUnsupported, "it cannot honour the layout \"{}\"", *layouts.rbegin());
  }
}

void add_node(GraphBuilder& graph, const NodeDescription& node, TensorValues& values) {
  std::vector<std::optional<ValueId>> inputs;
  inputs.reserve(node.inputs.size());
  for (const TensorPointer& tensor : node.inputs) {
    inputs.push_back(tensor ? std::optional(values.at(tensor.get())) : std::nullopt);
  }
  graph.begin_layer(node.name);
  const NodeBuilder builder(graph, node, inputs);
  const std::vector<ValueId> results = operator_for(node.guid).build(builder);
  for (size_t index = 0; index < node.outputs.size(); ++index) {
    const TensorDescription* tensor = node.outputs[index].get();
    if (tensor == nullptr) continue;
    const Shape shape = graph.shape(results.at(index));
    if (without_ones(shape) != without_ones(tensor->shape)) {
      throw BadCall(synInvalidTensorDimensions, "output \"{}\" has sizes {}, and the result has {}",
                    tensor->name, sizes_text(tensor->shape), sizes_text(shape));
    }
    values[tensor] = graph.reshape(builder.convert(results[index], *tensor->type), tensor->shape);
  }
}

/// Puts the node's name in front of what `action` refuses.
template <class Action>
void about_node(const NodeDescription& node, Action action) {
  try {
    action();
  } catch (const Refusal& refusal) {
    const bool is_canonical = refusal.kind() == "invalid-model";
    throw BadCall(status_of(refusal), "node \"{}\" ({}): {}{}", node.name, node.guid,
                  refusal.what(), is_canonical ? " (slowest dimension first)" : "");
  }
}

ValueId add_constant(GraphBuilder& graph, const TensorDescription& tensor) {
  const TensorDescription::Constant& constant = *tensor.constant;
  const int64_t bytes = element_count(tensor.shape) * size_of(constant.type);
  if (std::ssize(constant.bytes) != bytes) {
    throw BadCall(synInvalidTensorProperties, "tensor \"{}\" takes {} bytes, and its data has {}",
                  tensor.name, bytes, constant.bytes.size());
  }
  return graph.constant(Tensor(constant.type, tensor.shape, constant.bytes).cast(*tensor.type));
}

/// For each tensor that a node writes, that node's index.
std::map<const TensorDescription*, size_t> writers_in(const GraphDescription& description) {
  std::map<const TensorDescription*, size_t> writers;
  for (size_t index = 0; index < description.nodes.size(); ++index) {
    for (const TensorPointer& tensor : description.nodes[index].outputs) {
      if (tensor && (tensor->constant || !writers.emplace(tensor.get(), index).second)) {
        throw BadCall(synInvalidTensorProperties,
                      "node \"{}\" writes \"{}\", which has a value already",
                      description.nodes[index].name, tensor->name);
      }
    }
  }
  return writers;
}

/// Each after those that it reads from, and otherwise as they were created.
std::vector<size_t> node_order(const GraphDescription& description,
                               const std::map<const TensorDescription*, size_t>& writers) {
  const std::vector<NodeDescription>& nodes = description.nodes;
  std::vector<int> awaited(nodes.size());
  std::vector<std::vector<size_t>> readers(nodes.size());
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
  for (size_t index = 0; index < nodes.size(); ++index) {
    for (const TensorPointer& tensor : nodes[index].inputs) {
      if (const auto writer = writers.find(tensor.get()); writer != writers.end()) {
        ++awaited[index];
        readers[writer->second].push_back(index);
      } else if (tensor && !tensor->constant && !tensor->is_persistent()) {
        throw BadCall(synInvalidTensorProperties,
                      "node \"{}\" reads \"{}\", which no node writes; put it in a section",
                      nodes[index].name, tensor->name);
      }
    }
    if (awaited[index] == 0) ready.push(index);
  }
  std::vector<size_t> order;
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const size_t reader : readers[order.back()]) {
      if (--awaited[reader] == 0) ready.push(reader);
    }
  }
  if (order.size() < nodes.size()) throw BadCall(synInvalidArgument, "the graph has a cycle");
  return order;
}

void check_tensors(const GraphDescription& description) {
  std::set<std::string> names;
  for (const TensorPointer& tensor : description.tensors) {
    if (!tensor->is_complete()) {
      throw BadCall(synInvalidTensorProperties, "tensor \"{}\" has no {}", tensor->name,
                    tensor->type ? "geometry" : "data type");
    }
    check_strides(*tensor);
    if (!tensor->is_persistent()) continue;
    if (tensor->name.empty()) {
      throw BadCall(synInvalidTensorProperties, "a persistent tensor has no name");
    }
    if (!names.insert(tensor->name).second) {
      throw BadCall(synNameIsAlreadyUsed, "two persistent tensors are named \"{}\"", tensor->name);
    }
  }
}

}  // namespace

ElementType element_type_of(synDataType type) {
  switch (type) {
    case syn_type_int8: return ElementType::int8;
    case syn_type_uint8: return ElementType::uint8;
    case syn_type_int16: return ElementType::int16;
    case syn_type_uint16: return ElementType::uint16;
    case syn_type_int32: return ElementType::int32;
    case syn_type_uint32: return ElementType::uint32;
    case syn_type_int64: return ElementType::int64;
    case syn_type_bf16: return ElementType::bfloat16;
    case syn_type_fp16: return ElementType::float16;
    case syn_type_single: return ElementType::float32;
    case syn_type_fp8_143:
    case syn_type_fp8_152: throw BadCall(synUnsupported, "8-bit floats are not supported");
    default: throw BadCall(synInvalidArgument, "{} is not a data type", static_cast<int>(type));
  }
}

void check_strides(const TensorDescription& tensor) {
  if (std::ranges::all_of(tensor.strides, [](uint64_t stride) { return stride == 0; })) return;
  std::vector<uint64_t> dense = {static_cast<uint64_t>(size_of(*tensor.type))};
  for (const int64_t size : std::views::reverse(tensor.shape)) {
    dense.push_back(dense.back() * size);
  }
  // Programs differ in whether the list starts with the first dimension's stride or the second's.
  for (const size_t first : {0, 1}) {
    const size_t count = std::min(tensor.strides.size(), tensor.shape.size() - first);
    if (std::ranges::equal(std::span(tensor.strides).first(count),
                           std::span(dense).subspan(first, count)))
      return;
  }
  throw BadCall(synUnsupported, "tensor \"{}\" is not dense; give strides of 0", tensor.name);
}

void check_node(const NodeDescription& node) {
  about_node(node, [&] {
    check_signature(node, operator_for(node.guid));
    const auto is_incomplete = [](const TensorPointer& tensor) {
      return tensor && !tensor->is_complete();
    };
    if (std::ranges::any_of(node.inputs, is_incomplete) ||
        std::ranges::any_of(node.outputs, is_incomplete))
      return;
    GraphBuilder trial;
    TensorValues values;
    for (const TensorPointer& tensor : node.inputs) {
      if (tensor) values[tensor.get()] = trial.input("input", *tensor->type, tensor->shape);
    }
    add_node(trial, node, values);
  });
}

Graph translate(const GraphDescription& description, const std::string& name) {
  check_tensors(description);
  const auto writers = writers_in(description);
  GraphBuilder graph(name);
  TensorValues values;
  for (const TensorPointer& tensor : description.tensors) {
    if (tensor->is_persistent() && !writers.contains(tensor.get())) {
      values[tensor.get()] = graph.input(tensor->name, *tensor->type, tensor->shape);
    }
  }
  for (const TensorPointer& tensor : description.tensors) {
    if (tensor->constant) values[tensor.get()] = add_constant(graph, *tensor);
  }
  for (const size_t index : node_order(description, writers)) {
    const NodeDescription& node = description.nodes[index];
    about_node(node, [&] { add_node(graph, node, values); });
  }
  for (const TensorPointer& tensor : description.tensors) {
    if (tensor->is_persistent() && writers.contains(tensor.get())) {
      graph.output(values.at(tensor.get()), tensor->name);
    }
  }
  if (graph.graph().outputs.empty()) {
    throw BadCall(synInvalidArgument,
                  "the graph has no output: no node writes a tensor in a section");
  }
  return graph.finish();
}

}  // namespace slipway::host::synapse
