#include <algorithm>

#include "compiler/lowering/contraction.hpp"
#include "compiler/lowering/operators.hpp"

namespace slipway::compiler {
namespace {

View with_bias(const Lowering& node, const View& sums) {
  if (node.inputs.size() < 3) return node.cast(sums, node.output.type);
  const View& bias = node.inputs[2];
  return node.finish(spec::VectorOp::add,
                     {sums, node.op == Op::matmul ? bias : over_channels(bias)});
}

/// Puts `strides` - 1 zeros after each row and each column.
View with_zeros_inserted(const Lowering& node, const View& image,
                         const std::array<int64_t, 2>& strides) {
  if (strides[0] == 1 && strides[1] == 1) return image;
  const View pixels = with_axis(with_axis(permuted(image, {0, 2, 3, 1}), 3), 2);
  const View spread =
      node.builder.pad(pixels, Extents(6, 0), {0, 0, strides[0] - 1, 0, strides[1] - 1, 0},
                       node.scalar(image.type, 0));
  const Extents& shape = image.shape;
  return permuted(node.builder.reshape(
                      spread, {shape[0], shape[2] * strides[0], shape[3] * strides[1], shape[1]}),
                  {0, 3, 1, 2});
}

/// From [C, M / groups, kH, kW] to [M, C / groups, kH, kW], with the taps reversed.
View transposed_filters(const Lowering& node) {
  const Extents& shape = node.inputs[1].shape;
  const int64_t groups = node.attributes.groups;
  Builder& builder = node.builder;
  const View grouped =
      builder.reshape(node.inputs[1], {groups, shape[0] / groups, shape[1], shape[2], shape[3]});
  View filters = builder.reshape(permuted(grouped, {0, 2, 1, 3, 4}),
                                 {groups * shape[1], shape[0] / groups, shape[2], shape[3]});
  for (const int axis : {2, 3}) filters = sliced(filters, axis, shape[axis] - 1, shape[axis], -1);
  return filters;
}

std::optional<View> zero_point_input(const Lowering& node, size_t index) {
  const std::optional<Tensor>& constant = node.values[index]->constant;
  if (constant && std::ranges::all_of(constant->bytes(), std::logical_not())) return std::nullopt;
  return node.inputs[index];
}

}  // namespace

View lower_conv(const Lowering& node) {
  return with_bias(node, convolution_sums(node, node.inputs[0], node.inputs[1], window_of(node), {},
                                          ElementType::float32));
}

View lower_conv_transpose(const Lowering& node) {
  Window window = window_of(node);
  const View image = with_zeros_inserted(node, node.inputs[0], window.strides);
  for (int i = 0; i < 2; ++i) {
    window.strides[i] = 1;
    window.pad_before[i] = (window.kernel[i] - 1) * window.dilations[i] - window.pad_before[i];
  }
  return with_bias(node, convolution_sums(node, image, transposed_filters(node), window, {},
                                          ElementType::float32));
}

View lower_matmul(const Lowering& node) {
  const ElementType type = is_float(node.output.type) ? ElementType::float32 : node.output.type;
  return with_bias(node, matmul_sums(node, node.inputs[0], node.inputs[1], {}, type));
}

View lower_integer_product(const Lowering& node) {
  const View& a = node.inputs[0];
  const View& b = node.inputs[1];
  const ZeroPoints zeros{zero_point_input(node, 2), zero_point_input(node, 3)};
  return node.op == Op::conv_integer
             ? convolution_sums(node, a, b, window_of(node), zeros, ElementType::int32)
             : matmul_sums(node, a, b, zeros, ElementType::int32);
}

}  // namespace slipway::compiler
