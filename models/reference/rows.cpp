// Operators that work along axes. Each moves those axes to the end, and then sees plain rows.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/reference/kernels.hpp"

namespace slipway::reference {
namespace {

/// The permutation that moves `axes` to the end and keeps the order otherwise.
std::vector<int64_t> moving_last(const std::vector<int64_t>& axes, int64_t rank) {
  std::vector<int64_t> order(rank);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_partition(order,
                                [&](int64_t axis) { return std::ranges::count(axes, axis) == 0; });
  return order;
}

/// A tensor of `summary(row)`, for each row of the input along `axes`.
template <class T, class Summary>
Tensor summarize_rows(const Call& call, const std::vector<int64_t>& axes, Summary summary) {
  using Result = decltype(summary(std::span<const T>()));
  const auto type_of = []<class U>(U) {
    return std::is_same_v<U, float> ? ElementType::float32 : ElementType::int64;
  };
  const Tensor& x = call.inputs[0];
  const Tensor rows = transposed(x, moving_last(axes, x.rank())).cast(type_of(T{}));
  Tensor result(type_of(Result{}), call.result.shape);
  const int64_t length = x.size() / result.size();
  int64_t first = 0;
  for (Result& value : result.writable<Result>()) {
    value = summary(rows.elements<T>().subspan(first, length));
    first += length;
  }
  return result;
}

/// `Wrapping` is the type to add and multiply in.
template <class T, class Wrapping>
T reduce_row(Op op, std::span<const T> row) {
  const auto fold = [&](auto start, auto combine) {
    return static_cast<T>(std::accumulate(row.begin(), row.end(), start, combine));
  };
  switch (op) {
    case Op::reduce_max: return fold(row[0], greater<T>);
    case Op::reduce_min: return fold(row[0], lesser<T>);
    case Op::reduce_prod: return fold(Wrapping{1}, std::multiplies<Wrapping>());
    case Op::reduce_sum: return fold(Wrapping{0}, std::plus<Wrapping>());
    default: return fold(Wrapping{0}, std::plus<Wrapping>()) / static_cast<T>(row.size());
  }
}

template <class T>
int64_t extreme_index(const Call& call, std::span<const T> row) {
  int64_t best = 0;
  for (int64_t index = 1; index < std::ssize(row); ++index) {
    const bool beyond = call.op == Op::arg_max ? row[index] > row[best] : row[index] < row[best];
    if (beyond || (call.at.last_index && row[index] == row[best])) best = index;
  }
  return best;
}

/// The input as floats, after `change` has rewritten each row along `axis`.
template <class Change>
Tensor rewrite_rows(const Tensor& x, int64_t axis, Change change) {
  const std::vector<int64_t> order = moving_last({axis}, x.rank());
  Tensor rows = transposed(x, order).cast(ElementType::float32);
  const int64_t length = x.shape()[axis];
  for (int64_t first = 0; first < x.size(); first += length) {
    change(rows.writable<float>().subspan(first, length));
  }
  std::vector<int64_t> inverse(order.size());
  for (int64_t index = 0; index < x.rank(); ++index) inverse[order[index]] = index;
  return transposed(rows, inverse);
}

}  // namespace

Tensor reduce(const Call& call) {
  if (is_float(call.result.type)) {
    return summarize_rows<float>(call, call.at.axes,
                                 [&](auto row) { return reduce_row<float, float>(call.op, row); });
  }
  return summarize_rows<int64_t>(
      call, call.at.axes, [&](auto row) { return reduce_row<int64_t, uint64_t>(call.op, row); });
}

Tensor find_extreme(const Call& call) {
  const auto find = [&](auto row) { return extreme_index(call, row); };
  return is_float(call.inputs[0].type()) ? summarize_rows<float>(call, {call.at.axis}, find)
                                         : summarize_rows<int64_t>(call, {call.at.axis}, find);
}

Tensor softmax(const Call& call) {
  return rewrite_rows(call.inputs[0], call.at.axis, [&](std::span<float> row) {
    const auto peak = reduce_row<float, float>(Op::reduce_max, row);
    float sum = 0;
    for (float& value : row) {
      const float power = std::exp(value - peak);
      sum += power;
      value = call.op == Op::softmax ? power : value - peak;
    }
    const float logarithm = std::log(sum);
    for (float& value : row) value = call.op == Op::softmax ? value / sum : value - logarithm;
  });
}

Tensor normalize_rows(const Call& call) {
  const auto optional_input = [&](size_t index) {
    return index < call.inputs.size() ? call.inputs[index].to_floats() : std::vector<float>();
  };
  const std::vector<float> scale = optional_input(1);
  const std::vector<float> bias = optional_input(2);
  return rewrite_rows(call.inputs[0], call.inputs[0].rank() - 1, [&](std::span<float> row) {
    const auto mean = reduce_row<float, float>(Op::reduce_mean, row);
    float squares = 0;
    for (float& value : row) {
      value -= mean;
      squares += value * value;
    }
    const float deviation = std::sqrt(squares / static_cast<float>(row.size()) + call.at.epsilon);
    for (size_t index = 0; index < row.size(); ++index) {
      row[index] /= deviation;
      if (!scale.empty()) row[index] *= scale[index];
      if (!bias.empty()) row[index] += bias[index];
    }
  });
}

}  // namespace slipway::reference
