#include <cmath>

#include "compiler/lowering/operators.hpp"

namespace slipway::compiler {
namespace {

/// The operators that are one vector operation on the node's own inputs.
std::optional<spec::VectorOp> direct_operation(Op op) {
  using enum spec::VectorOp;
  switch (op) {
    case Op::neg: return negate;
    case Op::abs: return absolute;
    case Op::sigmoid: return sigmoid;
    case Op::tanh: return tanh;
    case Op::erf: return erf;
    case Op::exp: return exp;
    case Op::log: return log;
    case Op::sqrt: return square_root;
    case Op::floor: return floor;
    case Op::ceil: return ceil;
    case Op::round: return round;
    case Op::sin: return sin;
    case Op::cos: return cos;
    case Op::cast: return copy;
    case Op::add: return add;
    case Op::sub: return subtract;
    case Op::mul: return multiply;
    case Op::div: return divide;
    case Op::pow: return power;
    case Op::min:
    case Op::logical_and: return minimum;
    case Op::max:
    case Op::logical_or: return maximum;
    case Op::equal: return equal;
    case Op::less: return less;
    case Op::less_equal: return less_equal;
    case Op::where: return select;
    case Op::quantize: return quantize;
    case Op::dequantize: return dequantize;
    default: return std::nullopt;
  }
}

/// x < 0 ? negative : x.
View where_negative(const Lowering& node, const View& negative) {
  const View& x = node.inputs[0];
  const View is_negative = node.test(spec::VectorOp::less, {x, node.scalar(x.type, 0)});
  return node.finish(spec::VectorOp::select, {is_negative, negative, x});
}

View lower_leaky_relu(const Lowering& node) {
  const float alpha = node.attributes.alpha;
  const View scaled = node.step(spec::VectorOp::multiply, {node.inputs[0], alpha});
  if (alpha <= 0 || alpha > 1) return where_negative(node, scaled);
  return node.finish(spec::VectorOp::maximum, {node.inputs[0], scaled});
}

/// max(alpha * x + beta, 0).
View ramp(const Lowering& node, float alpha, float beta) {
  using enum spec::VectorOp;
  const View line = node.step(add, {node.step(multiply, {node.inputs[0], alpha}), beta});
  return node.step(maximum, {line, 0.0F});
}

View lower_gelu(const Lowering& node) {
  using enum spec::VectorOp;
  const View& x = node.inputs[0];
  View gate;
  if (node.op == Op::gelu) {
    gate = node.step(erf, {node.step(multiply, {x, 0.70710678F})});
  } else {
    View cubic = node.step(multiply, {x, 0.044715F});
    for (int factor = 0; factor < 2; ++factor) cubic = node.step(multiply, {cubic, x});
    gate = node.step(tanh, {node.step(multiply, {node.step(add, {x, cubic}), 0.79788456F})});
  }
  return node.finish(offset_product, {node.step(multiply, {x, 0.5F}), 0.0F, gate, -1.0F});
}

View lower_softplus(const Lowering& node) {
  using enum spec::VectorOp;
  const View& x = node.inputs[0];
  const View tail = node.step(exp, {node.step(negate, {node.step(absolute, {x})})});
  return node.finish(add, {node.step(maximum, {x, 0.0F}), node.step(log_one_plus, {tail})});
}

}  // namespace

View clamped(const Lowering& node, View view, double low, double high) {
  const bool real = is_float(view.type);
  const auto limit = [&](spec::VectorOp op, double bound) {
    const View value = node.scalar(real ? ElementType::float32 : view.type, bound);
    view = node.builder.map(op, {view, value}, view.type);
  };
  if (low > (real ? -HUGE_VAL : range_of(view.type).lowest)) limit(spec::VectorOp::maximum, low);
  if (high < (real ? HUGE_VAL : range_of(view.type).highest)) limit(spec::VectorOp::minimum, high);
  return view;
}

View lower_elementwise(const Lowering& node) {
  using enum spec::VectorOp;
  if (const auto op = direct_operation(node.op)) {
    return node.builder.map(*op, node.inputs, node.output.type);
  }
  const Attributes& attributes = node.attributes;
  const View& x = node.inputs[0];
  switch (node.op) {
    case Op::relu: return clamped(node, x, 0, HUGE_VAL);
    case Op::clip: return clamped(node, x, attributes.low, attributes.high);
    case Op::leaky_relu: return lower_leaky_relu(node);
    case Op::prelu: return where_negative(node, node.finish(multiply, {x, node.inputs[1]}));
    case Op::elu:
      return where_negative(
          node, node.step(offset_product, {attributes.alpha, 0.0F, node.step(exp, {x}), 1.0F}));
    case Op::hard_sigmoid:
      return node.finish(minimum, {ramp(node, attributes.alpha, attributes.beta), 1.0F});
    case Op::hard_swish:
      return node.finish(multiply, {x, node.step(minimum, {ramp(node, 1.0F / 6, 0.5F), 1.0F})});
    case Op::softplus: return lower_softplus(node);
    case Op::gelu:
    case Op::gelu_tanh: return lower_gelu(node);
    case Op::reciprocal: return node.finish(divide, {1.0F, x});
    case Op::logical_not: return node.finish(equal, {x, node.scalar(x.type, 0)});
    default: no_lowering(node.op);
  }
}

}  // namespace slipway::compiler
