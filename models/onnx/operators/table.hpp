#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "models/onnx/operators/node_reader.hpp"

namespace slipway::onnx_file {

/// The supported operators gain only types and attributes up to here, and those that Slipway does
/// not know are refused.
inline constexpr int64_t newest_opset = 29;

struct Operator {
  /// With its domain, unless that is the standard one: "Conv", "com.microsoft.QGemm".
  std::string_view name;
  /// Before this opset it is absent, or means something else.
  int64_t first_opset;
  /// Adds the node's work to the graph, and returns its first output.
  ValueId (*import)(NodeReader& node);
  /// For the manual: limits, and what the operator becomes.
  std::string_view notes = {};
};

// Each file in this folder gives one family.
std::vector<Operator> product_operators();
std::vector<Operator> pooling_operators();
std::vector<Operator> normalization_operators();
std::vector<Operator> elementwise_operators();
std::vector<Operator> reduction_operators();
std::vector<Operator> quantization_operators();
std::vector<Operator> shape_operators();
std::vector<Operator> movement_operators();
std::vector<Operator> indexing_operators();
std::vector<Operator> resize_operators();

/// Null if the node's operator is unsupported at every opset.
const Operator* find_operator(const Node& node);

/// The manual's tables of operators, in Markdown.
std::string operator_tables();

}  // namespace slipway::onnx_file
