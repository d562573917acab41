// Random operators along rows, element by element, and of data movement.

#include "testbench/operators/random_model.hpp"

namespace slipway {
namespace {

Op op_between(RandomModel& model, Op first, Op last) {
  return static_cast<Op>(model.between(static_cast<int>(first), static_cast<int>(last)));
}

ValueId as_numbers(RandomModel& model, ValueId x) {
  return model.type(x) == ElementType::boolean ? model.cast(x, model.any_type()) : x;
}

ValueId random_selection(RandomModel& model, ValueId x) {
  ValueId condition =
      model.add(op_between(model, Op::equal, Op::less_equal), {x, model.partner(x)});
  if (model.one_in(3)) condition = model.add(Op::logical_not, {condition});
  if (model.one_in(2)) {
    condition = model.add(op_between(model, Op::logical_and, Op::logical_or),
                          {condition, model.partner(condition)});
  }
  if (model.one_in(3)) return condition;
  return model.add(Op::where, {condition, x, model.operand(model.type(x), {})});
}

ValueId random_slice(RandomModel& model, ValueId x) {
  Shape shape = model.shape(x);
  Attributes attributes;
  for (int64_t& size : shape) {
    const bool whole = model.one_in(2);
    const int64_t step = whole ? 1 : model.one_of({1, 1, 2, 3, -1, -2});
    const int64_t skipped = whole ? 0 : model.between(0, size / 2);
    attributes.starts.push_back(step > 0 ? skipped : size - 1 - skipped);
    attributes.steps.push_back(step);
    size = (size - skipped - 1) / std::abs(step) + 1;
  }
  return model.add_shaped(Op::slice, {x}, shape, attributes);
}

ValueId random_pad(RandomModel& model, ValueId x) {
  Shape shape = model.shape(x);
  Attributes attributes;
  for (int64_t& size : shape) {
    attributes.starts.push_back(model.one_of({0, 0, 0, 1, 4}));
    size += attributes.starts.back() + model.one_of({0, 0, 0, 1, 3});
  }
  return model.add_shaped(Op::pad, {x, model.operand(model.type(x), {})}, shape, attributes);
}

ValueId random_gather(RandomModel& model, ValueId x, int64_t axis) {
  const bool at_run_time = model.one_in(2);
  const double size = model.shape(x)[axis];
  const ElementType type = model.one_of({ElementType::int32, ElementType::int64});
  const auto shape = model.one_of({Shape{}, Shape{model.extent()}, Shape{2, 3}});
  const auto draw = [=, &model] {
    return random_tensor(type, shape, {at_run_time ? -size : 0, size - 1}, model.between(0, 1000));
  };
  return model.add(Op::gather, {x, at_run_time ? model.new_input(draw) : model.constant(draw())},
                   {.axis = axis});
}

ValueId random_concat(RandomModel& model, ValueId x, int64_t axis) {
  std::vector<ValueId> parts = {x};
  for (int64_t more = model.between(1, 2); more > 0; --more) {
    Shape shape = model.shape(x);
    shape[axis] = model.between(1, 9);
    ValueId part = model.one_in(2) ? model.partner(x) : model.operand(model.type(x), shape);
    if (model.shape(part) != shape && model.shape(part) != model.shape(x)) part = x;
    parts.insert(model.one_in(2) ? parts.begin() : parts.end(), part);
  }
  return model.add(Op::concat, parts, {.axis = axis});
}

/// Deals the prime factors of the size out to new axes.
ValueId random_reshape(RandomModel& model, ValueId x) {
  Shape shape(model.between(1, 5), 1);
  int64_t rest = element_count(model.shape(x));
  for (int64_t factor = 2; rest > 1; ++factor) {
    for (; rest % factor == 0; rest /= factor) shape[model.between(0, shape.size() - 1)] *= factor;
  }
  return model.reshape(x, shape);
}

}  // namespace

ValueId random_row_layer(RandomModel& model, ValueId x) {
  const Op op = op_between(model, Op::softmax, Op::arg_min);
  x = model.with_rank(op <= Op::layer_norm ? model.as_floats(x) : as_numbers(model, x), 1, 8);
  // Which of several NaNs is the extreme is not defined.
  if (op >= Op::arg_max && is_float(model.type(x))) x = model.as_whole_floats(x);
  Attributes attributes{
      .axis = model.between(0, model.rank(x) - 1), .last_index = model.one_in(2), .epsilon = 1e-5F};
  for (int64_t axis = 0; axis < model.rank(x); ++axis) {
    if (axis == attributes.axis || model.one_in(3)) attributes.axes.push_back(axis);
  }
  std::vector inputs = {x};
  for (int64_t more = op == Op::layer_norm ? model.between(0, 2) : 0; more > 0; --more) {
    inputs.push_back(model.operand(model.type(x), {model.shape(x).back()}));
  }
  return model.add(op, inputs, attributes);
}

ValueId random_elementwise_layer(RandomModel& model, ValueId x) {
  x = as_numbers(model, x);
  if (model.one_in(10)) return model.cast(x, model.any_type());
  if (model.one_in(10)) return random_selection(model, x);
  if (model.one_in(2)) {
    const Op op = op_between(model, Op::add, Op::prelu);
    // The sign of a zero is free, and must not reach a divisor or a base.
    if (op == Op::pow) x = model.add(Op::abs, {model.as_floats(x)});
    const ValueId other = model.partner(x);
    if (op == Op::div) return model.add(op, {x, model.add(Op::abs, {other})});
    return model.add(
        op, model.one_in(2) || op == Op::pow ? std::vector{x, other} : std::vector{other, x});
  }
  const Op op = op_between(model, Op::relu, Op::cos);
  if (op >= Op::leaky_relu) x = model.as_floats(x);
  if (op == Op::reciprocal) x = model.add(Op::abs, {x});
  return model.add(op, {x},
                   {.alpha = model.one_of({0.1F, 1.7F}), .beta = 0.4F, .low = 1, .high = 90});
}

ValueId random_movement(RandomModel& model, ValueId x) {
  x = model.with_rank(x, 1, 8);
  const int64_t axis = model.between(0, model.rank(x) - 1);
  Shape shape = model.shape(x);
  switch (op_between(model, Op::reshape, Op::upsample)) {
    case Op::reshape: return random_reshape(model, x);
    case Op::transpose: return model.transpose(x, model.permutation(model.rank(x)));
    case Op::concat: return random_concat(model, x, axis);
    case Op::slice: return random_slice(model, x);
    case Op::gather: return random_gather(model, x, axis);
    case Op::pad: return random_pad(model, x);
    case Op::expand:
      shape.insert(shape.begin() + axis, 1);
      x = model.reshape(x, shape);
      shape[axis] = model.between(2, 4);
      return model.expand(x, shape);
    default:
      for (int64_t& step : shape) step = model.one_of({1, 1, 2, 3});
      return model.add(Op::upsample, {x}, {.steps = shape});
  }
}

}  // namespace slipway
