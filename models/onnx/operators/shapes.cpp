#include <algorithm>
#include <cmath>

#include "models/onnx/operators/table.hpp"

namespace slipway::onnx_file {
namespace {

ValueId integer_constant(GraphBuilder& graph, const Shape& shape, std::span<const int64_t> values) {
  return graph.constant(Tensor::from_integers(ElementType::int64, shape, values));
}

ValueId import_reshape(NodeReader& node) {
  const ValueId x = node.input(0);
  const Shape source = node.graph().shape(x);
  Shape shape = node.integer_contents(1);
  const bool copies_zeros = !node.flag("allowzero");
  std::optional<size_t> inferred;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 0 && copies_zeros) {
      require(axis < source.size(), "a 0 in the shape only where the data has an axis");
      shape[axis] = source[axis];
    } else if (shape[axis] == -1 && !inferred) {
      inferred = axis;
      shape[axis] = 1;
    }
  }
  check_size(shape, "the result");
  if (inferred)
    shape[*inferred] = element_count(source) / std::max<int64_t>(element_count(shape), 1);
  return node.graph().reshape(x, shape);
}

ValueId import_flatten(NodeReader& node) {
  const ValueId x = node.input(0);
  const Shape shape = node.graph().shape(x);
  const int64_t rank = std::ssize(shape);
  const int64_t axis = node.integer("axis", 1) == rank ? rank : node.axis(rank, 1);
  return node.graph().reshape(x, {element_count(shape, 0, axis), element_count(shape, axis, rank)});
}

ValueId import_squeeze(NodeReader& node) {
  const ValueId x = node.input(0);
  const Shape source = node.graph().shape(x);
  const auto axes = normalize_axes(node.integers_or_input("axes", 1), std::ssize(source));
  Shape shape;
  for (int64_t axis = 0; axis < std::ssize(source); ++axis) {
    if (axes.empty() ? source[axis] != 1 : std::ranges::count(axes, axis) == 0) {
      shape.push_back(source[axis]);
    }
  }
  return node.graph().reshape(x, shape);
}

ValueId import_unsqueeze(NodeReader& node) {
  const ValueId x = node.input(0);
  Shape shape = node.graph().shape(x);
  std::vector<int64_t> axes = node.integers_or_input("axes", 1);
  axes = normalize_axes(axes, std::ssize(shape) + std::ssize(axes));
  std::ranges::sort(axes);
  for (const int64_t axis : axes) shape.insert(shape.begin() + axis, 1);
  return node.graph().reshape(x, shape);
}

ValueId import_dropout(NodeReader& node) {
  GraphBuilder& graph = node.graph();
  const ValueId x = node.input(0);
  node.ignore("ratio");
  node.ignore("seed");
  const bool trains = node.has_input(2) && node.integer_contents(2)[0] != 0;
  if (trains && (!node.has_input(1) || node.contents(1).to_floats()[0] != 0)) {
    unsupported("training mode");
  }
  if (node.wants_output(1)) {
    const ElementType type = node.opset() >= 10 ? ElementType::boolean : graph.type(x);
    node.set_output(1, graph.expand(graph.scalar(type, 1), graph.shape(x)));
  }
  return x;
}

ValueId import_shape(NodeReader& node) {
  const Shape shape = node.graph().shape(node.input(0));
  const int64_t rank = std::ssize(shape);
  const auto bound = [&](int64_t index) {
    return std::clamp<int64_t>(index < 0 ? index + rank : index, 0, rank);
  };
  const int64_t start = bound(node.integer("start", 0));
  const int64_t count = std::max<int64_t>(bound(node.integer("end", rank)) - start, 0);
  return integer_constant(node.graph(), {count}, std::span(shape).subspan(start, count));
}

ValueId import_size(NodeReader& node) {
  const int64_t count = element_count(node.graph().shape(node.input(0)));
  return integer_constant(node.graph(), {}, {&count, 1});
}

ValueId import_constant(NodeReader& node) {
  GraphBuilder& graph = node.graph();
  if (node.has("value")) return graph.constant(node.tensor("value"));
  if (node.has("value_float"))
    return graph.scalar(ElementType::float32, node.real("value_float", 0));
  if (node.has("value_int")) return integer_constant(graph, {}, Shape{node.integer("value_int")});
  if (node.has("value_ints")) {
    const std::vector<int64_t> values = node.integers("value_ints");
    return integer_constant(graph, {std::ssize(values)}, values);
  }
  if (!node.has("value_floats")) unsupported("a Constant that is sparse or holds strings");
  const std::vector<float> values = node.reals("value_floats");
  return graph.constant(Tensor::from_floats(ElementType::float32, {std::ssize(values)}, values));
}

ValueId import_constant_of_shape(NodeReader& node) {
  GraphBuilder& graph = node.graph();
  const ValueId fill = node.has("value") ? graph.reshape(graph.constant(node.tensor("value")), {})
                                         : graph.scalar(ElementType::float32, 0);
  return graph.expand(fill, node.integer_contents(0));
}

template <class T>
std::vector<T> count_towards(const std::vector<T>& start, const std::vector<T>& limit,
                             const std::vector<T>& delta) {
  require(start.size() == 1 && limit.size() == 1 && delta.size() == 1, "scalars");
  const double count = std::ceil((static_cast<double>(limit[0]) - static_cast<double>(start[0])) /
                                 static_cast<double>(delta[0]));
  require(delta[0] != 0 && count <= 0x1p28, "a step other than 0, and at most 2^28 elements");
  std::vector<T> values(static_cast<size_t>(std::max(count, 0.0)));
  for (size_t index = 0; index < values.size(); ++index) {
    values[index] = start[0] + static_cast<T>(index) * delta[0];
  }
  return values;
}

ValueId import_range(NodeReader& node) {
  const Tensor start = node.contents(0);
  const Tensor limit = node.contents(1);
  const Tensor delta = node.contents(2);
  if (is_float(start.type())) {
    const auto values = count_towards(start.to_floats(), limit.to_floats(), delta.to_floats());
    return node.graph().constant(Tensor::from_floats(start.type(), {std::ssize(values)}, values));
  }
  const auto values = count_towards(start.to_integers(), limit.to_integers(), delta.to_integers());
  return node.graph().constant(Tensor::from_integers(start.type(), {std::ssize(values)}, values));
}

}  // namespace

std::vector<Operator> shape_operators() {
  return {
      {"Reshape", 5, import_reshape},
      {"Flatten", 1, import_flatten},
      {"Squeeze", 1, import_squeeze},
      {"Unsqueeze", 1, import_unsqueeze},
      {"Identity", 1, [](NodeReader& node) { return node.input(0); }},
      {"Dropout", 7, import_dropout, "Inference only; the mask is all true"},
      {"Shape", 1, import_shape, "Folded at import"},
      {"Size", 1, import_size, "Folded at import"},
      {"Constant", 1, import_constant, "Dense numbers only"},
      {"ConstantOfShape", 9, import_constant_of_shape, "Folded at import"},
      {"Range", 11, import_range, "Folded at import"},
  };
}

}  // namespace slipway::onnx_file
