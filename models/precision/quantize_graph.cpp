// Puts a quantize and a dequantize after each value that is to be stored as integers, and leaves
// the rest to fuse_quantized, as if the model had come in the QDQ form.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "models/precision/conversion.hpp"
#include "models/precision/fuse_quantized.hpp"
#include "models/precision/placement.hpp"
#include "models/precision/value_statistics.hpp"
#include "models/reference/reference.hpp"
#include "models/rewriter.hpp"

namespace slipway {
namespace {

/// 16 bits can spare one for inputs that go beyond the calibration data.
constexpr double int16_headroom = 2;

std::vector<ValueStatistics> calibrate(const Graph& graph, const std::vector<bool>& marked,
                                       const Samples& samples) {
  std::vector<ValueStatistics> statistics(graph.values.size());
  samples([&](std::span<const Tensor> inputs) {
    run_reference(graph, inputs, [&](const Node& node, const Tensor& result) {
      if (marked[node.output]) statistics[node.output].add(result);
    });
    for (size_t index = 0; index < inputs.size(); ++index) {
      if (marked[graph.inputs[index]]) statistics[graph.inputs[index]].add(inputs[index]);
    }
  });
  return statistics;
}

/// A scale that can be divided by, even for a value that was always 0.
float usable_scale(double scale) { return scale > 1e-15 ? static_cast<float>(scale) : 1e-15F; }

Quantization quantization_for(const ValueStatistics& statistics, ElementType type) {
  const auto [lowest, highest] = range_of(type);
  if (type == ElementType::int16) {
    const auto [low, high] = statistics.extremes();
    return {{usable_scale(int16_headroom * std::max(-low, high) / static_cast<double>(highest))},
            {0}};
  }
  const auto [low, high] = statistics.best_range(highest - lowest);
  const float scale = usable_scale((high - low) / static_cast<double>(highest - lowest));
  return {{scale}, {static_cast<int32_t>(lowest - std::llround(low / scale))}};
}

/// The largest magnitude at each position along `axis`, or in the whole tensor.
std::vector<float> largest_magnitudes(const Tensor& tensor, std::optional<int64_t> axis) {
  std::vector<float> largest(axis ? tensor.shape()[*axis] : 1);
  const int64_t run =
      axis ? element_count(tensor.shape(), *axis + 1, tensor.rank()) : tensor.size();
  const std::span<const float> values = tensor.elements<float>();
  for (int64_t first = 0; first < tensor.size(); first += run) {
    float& entry = largest[first / run % largest.size()];
    for (const float value : values.subspan(first, run)) entry = std::max(entry, std::abs(value));
  }
  return largest;
}

class Quantizer {
 public:
  Quantizer(const Graph& source, ElementType type, const Samples& samples)
      : source_(source),
        type_(type),
        marked_(place_quantization(source, type == ElementType::int8)),
        statistics_(calibrate(source, marked_, samples)),
        rewriter_(source),
        graph_(rewriter_.builder()) {}

  Conversion run() {
    for (const ValueId id : source_.inputs) {
      graph_.begin_layer(source_.value(id).name);
      if (marked_[id]) store(id, rewriter_.mapped(id), quantization_for(statistics_[id], type_));
    }
    for (const Node& node : source_.nodes) {
      graph_.begin_layer(node.name);
      std::vector<ValueId> inputs = rewriter_.mapped_inputs(node);
      for (const size_t operand : {0, 1}) {
        if (is_float_product(source_, node) && source_.input_of(node, operand).constant) {
          inputs[operand] = quantized_weights(node, operand);
        }
      }
      const ValueId result = rewriter_.repeat(node, inputs);
      if (!marked_[node.output]) {
        rewriter_.bind(node.output, result);
      } else if (only_picks_elements(node) && marked_[node.inputs[0]]) {
        store(node.output, result, quantizations_.at(source_.input_of(node, 0).name));
      } else {
        store(node.output, result, quantization_for(statistics_[node.output], type_));
      }
    }
    return {fuse_quantized(rewriter_.add_outputs().finish_unfolded()), quantizations_};
  }

 private:
  void store(ValueId old_id, ValueId x, const Quantization& quantization) {
    const std::string& name = source_.value(old_id).name;
    const ValueId scale = graph_.scalar(ElementType::float32, quantization.scale());
    const ValueId zero_point = graph_.scalar(type_, quantization.zero_point());
    const ValueId q = graph_.add(Op::quantize, {x, scale, zero_point});
    graph_.name(q, name);
    rewriter_.redirect(
        old_id, graph_.add_typed(Op::dequantize, {q, scale, zero_point}, ElementType::float32));
    quantizations_[name] = quantization;
  }

  /// Symmetric, and for the second operand with a scale per output channel.
  ValueId quantized_weights(const Node& node, size_t operand) {
    const Value& weights = source_.input_of(node, operand);
    std::optional<int64_t> axis;
    if (operand == 1 && node.op == Op::conv) axis = 0;
    if (operand == 1 && node.op == Op::matmul) axis = std::ssize(weights.shape) - 1;
    if (operand == 1 && node.op == Op::conv_transpose && node.attributes.groups == 1) axis = 1;
    std::vector<float> scales = largest_magnitudes(*weights.constant, axis);
    for (float& scale : scales)
      scale = usable_scale(scale / static_cast<double>(range_of(type_).highest));
    if (axis) make_room_for_bias(node, scales);
    Shape shape(weights.shape.size(), 1);
    if (axis) shape[*axis] = std::ssize(scales);
    const ValueId scale = graph_.constant(Tensor::from_floats(ElementType::float32, shape, scales));
    const ValueId zero_point = graph_.scalar(type_, 0);
    const ValueId q =
        graph_.add(Op::quantize, {graph_.constant(*weights.constant), scale, zero_point});
    graph_.name(q, fmt::format("{}/{}", weights.name, name_of(type_)));
    return graph_.add_typed(Op::dequantize, {q, scale, zero_point}, ElementType::float32);
  }

  /// Raises the scales of channels whose weights are so small that the bias would overflow the sum.
  void make_room_for_bias(const Node& node, std::vector<float>& scales) const {
    if (node.inputs.size() < 3 || !source_.input_of(node, 2).constant || !marked_[node.inputs[0]])
      return;
    const double room = type_ == ElementType::int8 ? 0x1p30 : 0x1p50;
    const float input_scale = quantizations_.at(source_.input_of(node, 0).name).scale();
    const std::vector<float> bias = source_.input_of(node, 2).constant->to_floats();
    for (size_t channel = 0; channel < scales.size(); ++channel) {
      scales[channel] = std::max(
          scales[channel], static_cast<float>(std::abs(bias[channel]) / (room * input_scale)));
    }
  }

  const Graph& source_;
  ElementType type_;
  std::vector<bool> marked_;
  std::vector<ValueStatistics> statistics_;
  Rewriter rewriter_;
  GraphBuilder& graph_;
  std::map<std::string, Quantization> quantizations_;
};

}  // namespace

Conversion quantize_graph(const Graph& graph, ElementType type, const Samples& samples) {
  return Quantizer(graph, type, samples).run();
}

}  // namespace slipway
