#include <limits>

#include "models/onnx/data_type.hpp"
#include "models/onnx/operators/table.hpp"

namespace slipway::onnx_file {
namespace {

template <Op Kind>
ValueId import_direct(NodeReader& node) {
  return node.graph().add(Kind, node.inputs());
}

template <Op Kind>
ValueId import_swapped(NodeReader& node) {
  return node.graph().add(Kind, {node.input(1), node.input(0)});
}

ValueId combine_inputs(NodeReader& node, Op op, ElementType type) {
  GraphBuilder& graph = node.graph();
  ValueId result = graph.cast(node.input(0), type);
  for (size_t position = 1; position < node.input_count(); ++position) {
    require(graph.type(node.input(position)) == graph.type(node.input(0)), "inputs of one type");
    result = graph.add(op, {result, graph.cast(node.input(position), type)});
  }
  return result;
}

template <Op Kind>
ValueId import_variadic(NodeReader& node) {
  return combine_inputs(node, Kind, node.graph().type(node.input(0)));
}

ValueId import_mean(NodeReader& node) {
  GraphBuilder& graph = node.graph();
  const ValueId sum = combine_inputs(node, Op::add, ElementType::float32);
  const ValueId count = graph.scalar(ElementType::float32, static_cast<double>(node.input_count()));
  return graph.cast(graph.add(Op::div, {sum, count}), graph.type(node.input(0)));
}

/// By squaring and multiplying, since float32 lacks the larger integers.
ValueId integer_power(GraphBuilder& graph, ValueId base, ValueId exponent) {
  const ElementType type = graph.type(base);
  const auto number = [&](double value) { return graph.scalar(type, value); };
  const ValueId truncates_to_zero =
      graph.add(Op::logical_and, {graph.add(Op::less, {exponent, number(0)}),
                                  graph.add(Op::less, {number(1), graph.add(Op::abs, {base})})});
  ValueId result = graph.add(Op::where, {truncates_to_zero, number(0), number(1)});
  // Beyond 6 bits of exponent only 0, 1 and -1 do not overflow, and one more step serves them.
  for (int bit = 0; bit <= 6; ++bit) {
    const ValueId half = graph.add(Op::div, {exponent, number(2)});
    const ValueId skips =
        graph.add(Op::equal, {exponent, bit < 6 ? graph.add(Op::add, {half, half}) : number(0)});
    result = graph.add(Op::where, {skips, result, graph.add(Op::mul, {result, base})});
    base = graph.add(Op::mul, {base, base});
    exponent = half;
  }
  return result;
}

/// The value of a constant with one element.
std::optional<double> constant_number(const GraphBuilder& graph, ValueId id) {
  const std::optional<Tensor>& tensor = graph.value(id).constant;
  if (!tensor || tensor->size() != 1) return std::nullopt;
  if (is_float(tensor->type())) return tensor->to_floats()[0];
  return static_cast<double>(tensor->to_integers()[0]);
}

ValueId import_pow(NodeReader& node) {
  GraphBuilder& graph = node.graph();
  const ValueId base = node.input(0);
  const ValueId exponent = node.input(1);
  const ElementType type = graph.type(base);
  if (constant_number(graph, exponent) == 2 && graph.rank(exponent) <= graph.rank(base)) {
    return graph.add(Op::mul, {base, base});
  }
  if (!is_float(type) && !is_float(graph.type(exponent))) {
    return integer_power(graph, base, graph.cast(exponent, type));
  }
  const ElementType common = type == graph.type(exponent) ? type : ElementType::float32;
  return graph.cast(graph.add(Op::pow, {graph.cast(base, common), graph.cast(exponent, common)}),
                    type);
}

ValueId import_clip(NodeReader& node) {
  GraphBuilder& graph = node.graph();
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const auto bound = [&](size_t position, const std::string& name, float fallback) {
    return node.has_input(position) ? constant_number(graph, node.input(position))
                                    : std::optional<double>(node.real(name, fallback));
  };
  const std::optional<double> low = bound(1, "min", -infinity);
  const std::optional<double> high = bound(2, "max", infinity);
  ValueId y = node.input(0);
  if (low && high) return graph.add(Op::clip, {y}, {.low = *low, .high = *high});
  if (node.has_input(1)) y = graph.add(Op::max, {y, graph.reshape(node.input(1), {})});
  if (node.has_input(2)) y = graph.add(Op::min, {y, graph.reshape(node.input(2), {})});
  return y;
}

ValueId import_leaky_relu(NodeReader& node) {
  return node.graph().add(Op::leaky_relu, node.inputs(), {.alpha = node.real("alpha", 0.01F)});
}

ValueId import_elu(NodeReader& node) {
  return node.graph().add(Op::elu, node.inputs(), {.alpha = node.real("alpha", 1)});
}

ValueId import_hard_sigmoid(NodeReader& node) {
  return node.graph().add(Op::hard_sigmoid, node.inputs(),
                          {.alpha = node.real("alpha", 0.2F), .beta = node.real("beta", 0.5F)});
}

ValueId import_gelu(NodeReader& node) {
  const bool exact = node.choice("approximate", {"none", "tanh"}) == "none";
  return node.graph().add(exact ? Op::gelu : Op::gelu_tanh, node.inputs());
}

ValueId add_unequal(GraphBuilder& graph, ValueId left, ValueId right) {
  return graph.add(Op::logical_not, {graph.add(Op::equal, {left, right})});
}

ValueId import_xor(NodeReader& node) {
  return add_unequal(node.graph(), node.input(0), node.input(1));
}

ValueId import_is_nan(NodeReader& node) {
  return add_unequal(node.graph(), node.input(0), node.input(0));
}

ValueId import_is_inf(NodeReader& node) {
  GraphBuilder& graph = node.graph();
  const ValueId x = node.input(0);
  require(is_float(graph.type(x)), "a float input");
  // Nothing equals NaN.
  const auto equals = [&](const std::string& flag, float value) {
    const double wanted = node.flag(flag, true) ? value : std::numeric_limits<double>::quiet_NaN();
    return graph.add(Op::equal, {x, graph.scalar(graph.type(x), wanted)});
  };
  constexpr float infinity = std::numeric_limits<float>::infinity();
  return graph.add(Op::logical_or,
                   {equals("detect_negative", -infinity), equals("detect_positive", infinity)});
}

ValueId import_mod(NodeReader& node) {
  GraphBuilder& graph = node.graph();
  const ValueId a = node.input(0);
  const ValueId b = node.input(1);
  if (is_float(graph.type(a))) unsupported("Mod of floats");
  const ValueId rest = graph.add(Op::sub, {a, graph.add(Op::mul, {graph.add(Op::div, {a, b}), b})});
  if (node.flag("fmod")) return rest;
  // The result takes the divisor's sign.
  const ValueId zero = graph.scalar(graph.type(a), 0);
  const ValueId signs_differ =
      add_unequal(graph, graph.add(Op::less, {rest, zero}), graph.add(Op::less, {b, zero}));
  const ValueId wraps = graph.add(Op::logical_and, {signs_differ, add_unequal(graph, rest, zero)});
  return graph.add(Op::where, {wraps, graph.add(Op::add, {rest, b}), rest});
}

ValueId import_cast(NodeReader& node) {
  // Both apply only to 8-bit floats.
  node.ignore("saturate");
  node.ignore("round_mode");
  return node.graph().cast(node.input(0), working_type_of(node.integer("to"), "the result"));
}

}  // namespace

std::vector<Operator> elementwise_operators() {
  return {
      {"Relu", 1, import_direct<Op::relu>},
      {"LeakyRelu", 1, import_leaky_relu},
      {"PRelu", 7, import_direct<Op::prelu>},
      {"Clip", 1, import_clip},
      {"Sigmoid", 1, import_direct<Op::sigmoid>},
      {"HardSigmoid", 1, import_hard_sigmoid},
      {"HardSwish", 14, import_direct<Op::hard_swish>},
      {"Tanh", 1, import_direct<Op::tanh>},
      {"Elu", 1, import_elu},
      {"Softplus", 1, import_direct<Op::softplus>},
      {"Gelu", 20, import_gelu, "Exact, or the tanh approximation"},
      {"com.microsoft.Gelu", 1, import_direct<Op::gelu>},
      {"Erf", 9, import_direct<Op::erf>},
      {"Exp", 1, import_direct<Op::exp>},
      {"Log", 1, import_direct<Op::log>},
      {"Sqrt", 1, import_direct<Op::sqrt>},
      {"Reciprocal", 1, import_direct<Op::reciprocal>},
      {"Pow", 1, import_pow},
      {"Neg", 1, import_direct<Op::neg>},
      {"Abs", 1, import_direct<Op::abs>},
      {"Floor", 1, import_direct<Op::floor>},
      {"Ceil", 1, import_direct<Op::ceil>},
      {"Round", 11, import_direct<Op::round>},
      {"Sin", 7, import_direct<Op::sin>},
      {"Cos", 7, import_direct<Op::cos>},
      {"Add", 1, import_direct<Op::add>},
      {"Sub", 1, import_direct<Op::sub>},
      {"Mul", 1, import_direct<Op::mul>},
      {"Div", 1, import_direct<Op::div>, "Integers round towards zero; dividing one by 0 gives 0"},
      {"Mod", 10, import_mod, "Integers only"},
      {"Sum", 1, import_variadic<Op::add>},
      {"Mean", 1, import_mean},
      {"Min", 1, import_variadic<Op::min>},
      {"Max", 1, import_variadic<Op::max>},
      {"Equal", 1, import_direct<Op::equal>},
      {"Less", 1, import_direct<Op::less>},
      {"LessOrEqual", 12, import_direct<Op::less_equal>},
      {"Greater", 1, import_swapped<Op::less>},
      {"GreaterOrEqual", 12, import_swapped<Op::less_equal>},
      {"Not", 1, import_direct<Op::logical_not>},
      {"And", 1, import_direct<Op::logical_and>},
      {"Or", 1, import_direct<Op::logical_or>},
      {"Xor", 7, import_xor},
      {"IsNaN", 9, import_is_nan},
      {"IsInf", 10, import_is_inf},
      {"Where", 9, import_direct<Op::where>},
      {"Cast", 6, import_cast, "Floats saturate to integers; inside a graph, float64 is float32"},
  };
}

}  // namespace slipway::onnx_file
