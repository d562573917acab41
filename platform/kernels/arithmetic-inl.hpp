// Included once per SIMD target.
#if defined(SLIPWAY_KERNELS_ARITHMETIC) == defined(HWY_TARGET_TOGGLE)
#ifdef SLIPWAY_KERNELS_ARITHMETIC
#undef SLIPWAY_KERNELS_ARITHMETIC
#else
#define SLIPWAY_KERNELS_ARITHMETIC
#endif

#include <hwy/highway.h>

#include <cmath>
#include <limits>
#include <type_traits>

#include "platform/kernels/vector_plan.hpp"

// The vector engine's arithmetic on strips, as plain loops that the compiler vectorises.

HWY_BEFORE_NAMESPACE();
namespace slipway::platform::HWY_NAMESPACE {

/// The type in which T's sums and products are taken: integers wrap.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, hwy::MakeUnsigned<T>, T>;

template <class T>
HWY_INLINE bool is_nan(T value) {
  if constexpr (std::is_integral_v<T>) return false;
  return std::isnan(value);
}

// clang-format off
template <class T> HWY_INLINE T plus(T a, T b) { return Wrapping<T>(a) + Wrapping<T>(b); }
template <class T> HWY_INLINE T minus(T a, T b) { return Wrapping<T>(a) - Wrapping<T>(b); }
template <class T> HWY_INLINE T times(T a, T b) { return Wrapping<T>(a) * Wrapping<T>(b); }
template <class T> HWY_INLINE T negated(T a) { return -Wrapping<T>(a); }
template <class T> HWY_INLINE T least(T a, T b) { return a < b || is_nan(a) ? a : b; }
template <class T> HWY_INLINE T greatest(T a, T b) { return a > b || is_nan(a) ? a : b; }
// clang-format on

template <class T>
HWY_INLINE T quotient(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    if (b == 0) return 0;
    if (b == -1) return negated(a);
  }
  return a / b;
}

template <class T>
HWY_INLINE T magnitude(T a) {
  if constexpr (std::is_integral_v<T>) return a < 0 ? negated(a) : a;
  return std::abs(a);
}

/// Prepares a value for `saturate`, which conversion to the output's type completes.
HWY_INLINE float nan_as_lowest(float value) { return value > -HUGE_VALF ? value : -HUGE_VALF; }

/// Sets result[i] to point(i) up to the next whole vector, which spares the loop a scalar tail.
template <class T, class Point>
HWY_INLINE void fill_strip(T* result, int64_t count, Point point) {
  const int64_t padded = (count + strip_padding - 1) & -strip_padding;
#if HWY_COMPILER_GCC_ACTUAL
#pragma GCC ivdep
#endif
  for (int64_t i = 0; i < padded; ++i) result[i] = point(i);
}

/// The operations that exist in every domain.
template <class T>
void compute_in(spec::VectorOp op, Strip* inputs, int64_t count, T* result) {
  using enum spec::VectorOp;
  const T* a = inputs[0].as<T>();
  const T* b = inputs[1].as<T>();
  const T* c = inputs[2].as<T>();
  const T* d = inputs[3].as<T>();
  const auto each = [=](auto point) { fill_strip(result, count, point); };
  switch (op) {
    case add: return each([=](int64_t i) { return plus(a[i], b[i]); });
    case subtract: return each([=](int64_t i) { return minus(a[i], b[i]); });
    case multiply: return each([=](int64_t i) { return times(a[i], b[i]); });
    case divide: return each([=](int64_t i) { return quotient(a[i], b[i]); });
    case minimum: return each([=](int64_t i) { return least(a[i], b[i]); });
    case maximum: return each([=](int64_t i) { return greatest(a[i], b[i]); });
    case equal: return each([=](int64_t i) { return a[i] == b[i] ? T{1} : T{0}; });
    case less: return each([=](int64_t i) { return a[i] < b[i] ? T{1} : T{0}; });
    case less_equal: return each([=](int64_t i) { return a[i] <= b[i] ? T{1} : T{0}; });
    case select:
      return each([=](int64_t i) {
        const T chosen = b[i];
        const T otherwise = c[i];
        return a[i] != 0 ? chosen : otherwise;
      });
    case absolute: return each([=](int64_t i) { return magnitude(a[i]); });
    case negate: return each([=](int64_t i) { return negated(a[i]); });
    case offset_product:
      return each([=](int64_t i) { return times(minus(a[i], b[i]), minus(c[i], d[i])); });
    default: return each([=](int64_t i) { return a[i]; });
  }
}

/// requantize and dequantize, whose integer operands are in T.
template <class T>
void rescale(spec::VectorOp op, Strip* inputs, int64_t count, float* result) {
  const T* a = inputs[0].as<T>();
  if (op == spec::VectorOp::requantize) {
    const T* bias = inputs[1].as<T>();
    const float* scale = inputs[2].as<float>();
    const float* zero = inputs[3].as<float>();
    fill_strip(result, count, [=](int64_t i) {
      return nan_as_lowest(std::rint(static_cast<float>(plus(a[i], bias[i])) * scale[i]) + zero[i]);
    });
  } else {
    const float* scale = inputs[1].as<float>();
    const T* zero = inputs[2].as<T>();
    fill_strip(result, count,
               [=](int64_t i) { return static_cast<float>(minus(a[i], zero[i])) * scale[i]; });
  }
}

/// Transcendentals are libm's, so that a quantised result equals the reference's.
inline void compute_floats(spec::VectorOp op, Strip* inputs, int64_t count, float* result) {
  using enum spec::VectorOp;
  const float* a = inputs[0].as<float>();
  const float* b = inputs[1].as<float>();
  const float* c = inputs[2].as<float>();
  const float* d = inputs[3].as<float>();
  const float* e = inputs[4].as<float>();
  const auto each = [=](auto point) { fill_strip(result, count, point); };
  switch (op) {
    case power: return each([=](int64_t i) { return std::pow(a[i], b[i]); });
    case floor: return each([=](int64_t i) { return std::floor(a[i]); });
    case ceil: return each([=](int64_t i) { return std::ceil(a[i]); });
    case round: return each([=](int64_t i) { return std::rint(a[i]); });
    case square_root: return each([=](int64_t i) { return std::sqrt(a[i]); });
    case exp: return each([=](int64_t i) { return std::exp(a[i]); });
    case log: return each([=](int64_t i) { return std::log(a[i]); });
    case fused_product: return each([=](int64_t i) { return a[i] * b[i]; });
    case log_one_plus: return each([=](int64_t i) { return std::log1p(a[i]); });
    case tanh: return each([=](int64_t i) { return std::tanh(a[i]); });
    case erf: return each([=](int64_t i) { return std::erf(a[i]); });
    case sin: return each([=](int64_t i) { return std::sin(a[i]); });
    case cos: return each([=](int64_t i) { return std::cos(a[i]); });
    case sigmoid:
      each([=](int64_t i) { return std::exp(-a[i]); });
      return each([=](int64_t i) { return 1 / (1 + result[i]); });
    case quantize:
      return each([=](int64_t i) { return nan_as_lowest(std::rint(a[i] / b[i]) + c[i]); });
    case quantized_add:
      return each([=](int64_t i) {
        return nan_as_lowest(std::rint(std::fma(a[i], b[i], std::fma(c[i], d[i], e[i]))));
      });
    default: return compute_in(op, inputs, count, result);
  }
}

template <class T>
HWY_INLINE T saturated(float value, IntegerRange range) {
  const auto lowest = static_cast<float>(range.lowest);
  const auto highest = static_cast<float>(range.highest);
  const float number = std::isnan(value) ? 0 : value;
  const float raised = number < lowest ? lowest : number;
  // The highest value of a type wider than 16 bits rounds up as a float.
  if constexpr (sizeof(T) == 8) return raised >= highest ? range.highest : static_cast<T>(raised);
  return static_cast<T>(raised > highest ? highest : raised);
}

/// Gives each value as `type` would hold it, but for rounding to a half type.
template <class From, class To>
void convert_strip(const From* values, int64_t count, ElementType type, To* result) {
  if constexpr (std::is_same_v<To, float>) {
    fill_strip(result, count, [=](int64_t i) { return static_cast<float>(values[i]); });
  } else if (type == ElementType::boolean) {
    fill_strip(result, count, [=](int64_t i) { return values[i] != 0 ? To{1} : To{0}; });
  } else if constexpr (std::is_same_v<From, float>) {
    const IntegerRange range = range_of(type);
    fill_strip(result, count, [=](int64_t i) { return saturated<To>(values[i], range); });
  } else {
    const auto lowest = static_cast<To>(range_of(type).lowest);
    const To mask = minus(static_cast<To>(range_of(type).highest), lowest);
    fill_strip(result, count,
               [=](int64_t i) { return plus<To>(minus<To>(values[i], lowest) & mask, lowest); });
  }
}

template <class T>
T identity_of(spec::Reduction reduction, ElementType type) {
  if (reduction == spec::Reduction::sum) return 0;
  if (reduction == spec::Reduction::product) return 1;
  const bool is_minimum = reduction == spec::Reduction::minimum;
  if constexpr (std::is_integral_v<T>) {
    return is_minimum ? range_of(type).highest : range_of(type).lowest;
  } else {
    return (is_minimum ? 1 : -1) * std::numeric_limits<T>::infinity();
  }
}

/// Combines each of `rows` x `columns` values with its own total, or if `folds` with its row's.
template <class T>
void combine_strip(spec::Reduction reduction, const T* values, int64_t rows, int64_t columns,
                   bool folds, T* totals) {
  const auto with = [=](auto combine) {
    if (!folds) {
      fill_strip(totals, rows * columns, [=](int64_t i) { return combine(totals[i], values[i]); });
      return;
    }
    for (int64_t row = 0; row < rows; ++row) {
      T total = totals[row];
      for (int64_t i = 0; i < columns; ++i) total = combine(total, values[row * columns + i]);
      totals[row] = total;
    }
  };
  switch (reduction) {
    case spec::Reduction::sum: return with([](T a, T b) { return plus(a, b); });
    case spec::Reduction::product: return with([](T a, T b) { return times(a, b); });
    case spec::Reduction::minimum: return with([](T a, T b) { return least(a, b); });
    default: return with([](T a, T b) { return greatest(a, b); });
  }
}

/// As combine_strip for a sum, of products that are not rounded first.
inline void add_fused_products(const float* a, const float* b, int64_t rows, int64_t columns,
                               bool folds, float* totals) {
  if (!folds) {
    fill_strip(totals, rows * columns, [=](int64_t i) { return std::fma(a[i], b[i], totals[i]); });
    return;
  }
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t i = row * columns; i < (row + 1) * columns; ++i) {
      totals[row] = std::fma(a[i], b[i], totals[row]);
    }
  }
}

}  // namespace slipway::platform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
