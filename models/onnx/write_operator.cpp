#include <algorithm>
#include <cctype>
#include <limits>

#include "models/onnx/data_type.hpp"
#include "models/onnx/writer.hpp"
#include "models/reference/kernels.hpp"

namespace slipway::onnx_file {
namespace {

using Names = std::vector<std::string>;
using Integers = std::vector<int64_t>;

std::string onnx_name_of(Op op) {
  switch (op) {
    case Op::matmul: return "MatMul";
    case Op::matmul_integer: return "MatMulInteger";
    case Op::lrn: return "LRN";
    case Op::layer_norm: return "LayerNormalization";
    case Op::gelu_tanh: return "Gelu";
    case Op::prelu: return "PRelu";
    case Op::less_equal: return "LessOrEqual";
    case Op::logical_not: return "Not";
    case Op::logical_and: return "And";
    case Op::logical_or: return "Or";
    default: break;
  }
  std::string name;
  bool starts_word = true;
  for (const char letter : name_of(op)) {
    if (letter != '_') name += starts_word ? static_cast<char>(std::toupper(letter)) : letter;
    starts_word = letter == '_';
  }
  return name;
}

AttributeMap window_attributes(Op op, const Attributes& at) {
  const auto& [kernel, strides, dilations, begin, end] = at.window;
  AttributeMap map = {{"kernel_shape", Integers{kernel[0], kernel[1]}},
                      {"strides", Integers{strides[0], strides[1]}},
                      {"pads", Integers{begin[0], begin[1], end[0], end[1]}}};
  if (dilations != Window().dilations) map["dilations"] = Integers{dilations[0], dilations[1]};
  if (at.groups > 1) map["group"] = at.groups;
  if (at.count_padding) map["count_include_pad"] = int64_t{1};
  if (op == Op::conv_transpose && std::min(end[0], end[1]) < 0) {
    const auto positive = [](int64_t pad) { return std::max<int64_t>(pad, 0); };
    map["pads"] = Integers{begin[0], begin[1], positive(end[0]), positive(end[1])};
    map["output_padding"] = Integers{positive(-end[0]), positive(-end[1])};
  }
  return map;
}

AttributeMap attributes_of(Op op, const Attributes& at, const Value& result) {
  switch (op) {
    case Op::conv:
    case Op::conv_transpose:
    case Op::conv_integer:
    case Op::max_pool:
    case Op::average_pool: return window_attributes(op, at);
    case Op::lrn:
      return {{"size", at.size}, {"alpha", at.alpha}, {"beta", at.beta}, {"bias", at.epsilon}};
    case Op::softmax:
    case Op::log_softmax:
    case Op::concat:
    case Op::gather: return {{"axis", at.axis}};
    case Op::layer_norm: return {{"epsilon", at.epsilon}};
    case Op::arg_max:
    case Op::arg_min: return {{"axis", at.axis}, {"select_last_index", int64_t{at.last_index}}};
    case Op::leaky_relu:
    case Op::elu: return {{"alpha", at.alpha}};
    case Op::hard_sigmoid: return {{"alpha", at.alpha}, {"beta", at.beta}};
    case Op::gelu_tanh: return {{"approximate", std::string("tanh")}};
    case Op::cast: return {{"to", int64_t{data_type_of(result.type)}}};
    case Op::transpose: return {{"perm", at.axes}};
    default: return {};
  }
}

std::string write_reshape(Writer& writer, const std::string& x, const Shape& shape) {
  return writer.add("Reshape", {x, writer.integers(shape, "shape")});
}

/// A product with a bias is a Gemm where it can be, so that it stays one operator.
std::string write_biased_matmul(Writer& writer, const slipway::Node& node, Names inputs) {
  const Shape& a = writer.graph().input_of(node, 0).shape;
  if (writer.graph().input_of(node, 1).shape.size() > 2) {
    return writer.add("Add", {writer.add("MatMul", {inputs[0], inputs[1]}), inputs[2]});
  }
  if (a.size() == 2) return writer.add("Gemm", inputs);
  inputs[0] = write_reshape(writer, inputs[0], {element_count(a) / a.back(), a.back()});
  return write_reshape(writer, writer.add("Gemm", inputs), writer.graph().output_of(node).shape);
}

std::string write_quantization(Writer& writer, const slipway::Node& node, Names inputs) {
  const Graph& graph = writer.graph();
  const Value& result = graph.output_of(node);
  const Shape& data = result.shape;
  AttributeMap attributes;
  Shape shape = broadcast(graph.input_of(node, 1).shape, graph.input_of(node, 2).shape);
  if (element_count(shape) > 1) {
    shape.insert(shape.begin(), data.size() - shape.size(), 1);
    const int64_t axis = std::ranges::find(shape, element_count(shape)) - shape.begin();
    const bool per_axis = axis < std::ssize(shape);
    attributes["axis"] = per_axis ? axis : 0;
    if (!per_axis) attributes["block_size"] = int64_t{1};
    for (const size_t index : {1, 2}) {
      const Shape& target = per_axis ? shape : data;
      const Shape flat = per_axis ? Shape{element_count(shape)} : data;
      const std::optional<Tensor>& constant = graph.input_of(node, index).constant;
      inputs[index] =
          constant
              ? writer.constant(reference::broadcast_to(*constant, target).reshaped(flat),
                                "parameter")
              : write_reshape(
                    writer, writer.add("Expand", {inputs[index], writer.integers(target, "shape")}),
                    flat);
    }
  }
  const auto cast = [&](const std::string& x, ElementType from, ElementType to) {
    return from == to ? x : writer.add("Cast", {x}, {{"to", int64_t{data_type_of(to)}}});
  };
  if (node.op == Op::dequantize) {
    return cast(writer.add("DequantizeLinear", inputs, attributes), ElementType::float32,
                result.type);
  }
  inputs[0] = cast(inputs[0], graph.input_of(node, 0).type, ElementType::float32);
  return writer.add("QuantizeLinear", inputs, attributes);
}

std::string write_slice(Writer& writer, const Attributes& at, const Shape& shape,
                        const std::string& x) {
  Integers ends;
  Integers axes;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const int64_t end = at.starts[axis] + shape[axis] * at.steps[axis];
    ends.push_back(end < 0 ? std::numeric_limits<int64_t>::min() : end);
    axes.push_back(static_cast<int64_t>(axis));
  }
  return writer.add("Slice",
                    {x, writer.integers(at.starts, "starts"), writer.integers(ends, "ends"),
                     writer.integers(axes, "axes"), writer.integers(at.steps, "steps")});
}

std::string write_pad(Writer& writer, const slipway::Node& node, const Names& inputs) {
  const Shape& in = writer.graph().input_of(node, 0).shape;
  Integers pads = node.attributes.starts;
  for (size_t axis = 0; axis < in.size(); ++axis) {
    pads.push_back(writer.graph().output_of(node).shape[axis] - in[axis] - pads[axis]);
  }
  return writer.add("Pad", {inputs[0], writer.integers(pads, "pads"), inputs[1]});
}

std::string write_upsample(Writer& writer, const Integers& steps, const std::string& x) {
  const Tensor scales = Tensor::from_integers(ElementType::float32, {std::ssize(steps)}, steps);
  return writer.add("Resize", {x, "", writer.constant(scales, "scales")},
                    {{"coordinate_transformation_mode", std::string("asymmetric")},
                     {"nearest_mode", std::string("floor")}});
}

}  // namespace

std::string write_operator(Writer& writer, Op op, const slipway::Node& node, Names inputs) {
  const Attributes& at = node.attributes;
  const Value& result = writer.graph().output_of(node);
  AttributeMap attributes = attributes_of(op, at, result);
  if (op == Op::reduce_sum || (is_reduction(op) && writer.opset() >= 18)) {
    inputs.push_back(writer.integers(at.axes, "axes"));
  } else if (is_reduction(op)) {
    attributes["axes"] = at.axes;
  }
  switch (op) {
    case Op::matmul:
      if (inputs.size() > 2) return write_biased_matmul(writer, node, inputs);
      break;
    case Op::layer_norm:
      if (inputs.size() > 1) break;
      inputs.push_back(writer.constant(
          reference::broadcast_to(Tensor::scalar(result.type, 1), {result.shape.back()}), "scale"));
      break;
    case Op::clip:
      inputs.push_back(writer.constant(Tensor::scalar(result.type, at.low), "min"));
      inputs.push_back(writer.constant(Tensor::scalar(result.type, at.high), "max"));
      break;
    case Op::reshape:
    case Op::expand: inputs.push_back(writer.integers(result.shape, "shape")); break;
    case Op::quantize:
    case Op::dequantize: return write_quantization(writer, node, inputs);
    case Op::slice: return write_slice(writer, at, result.shape, inputs[0]);
    case Op::pad: return write_pad(writer, node, inputs);
    case Op::upsample: return write_upsample(writer, at.steps, inputs[0]);
    default: break;
  }
  return writer.add(onnx_name_of(op), std::move(inputs), std::move(attributes));
}

}  // namespace slipway::onnx_file
