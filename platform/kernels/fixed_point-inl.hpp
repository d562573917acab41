// Included once per SIMD target.
#if defined(SLIPWAY_KERNELS_FIXED_POINT) == defined(HWY_TARGET_TOGGLE)
#ifdef SLIPWAY_KERNELS_FIXED_POINT
#undef SLIPWAY_KERNELS_FIXED_POINT
#else
#define SLIPWAY_KERNELS_FIXED_POINT
#endif

#include <algorithm>
#include <array>
#include <cmath>

#include "platform/kernels/arithmetic-inl.hpp"
#include "platform/kernels/vector_plan.hpp"

// The vector engine's operations on bits and on fixed-point numbers.

HWY_BEFORE_NAMESPACE();
namespace slipway::platform::HWY_NAMESPACE {

template <class T>
HWY_INLINE T nibble_of(T byte, T high) {
  return (((high != 0 ? byte >> 4 : byte) & 15) ^ 8) - 8;
}

template <class Integer>
HWY_INLINE Integer halved_up(Integer value, int64_t bits) {
  return bits == 0 ? value : (value >> bits) + (value >> (bits - 1) & 1);
}

HWY_INLINE int64_t rescaled(int64_t product, int64_t shifts) {
  const int64_t high = halved_up(product, shifts & 63);
  // Only an unsigned number holds the magnitude of the lowest int64.
  const uint64_t size = halved_up(static_cast<uint64_t>(magnitude(high)), shifts >> 8 & 63);
  return static_cast<int64_t>(high < 0 ? -size : size);
}

HWY_INLINE int64_t rounded(double value) {
  constexpr double most = 0x1p62;
  return std::isnan(value) ? 0 : static_cast<int64_t>(std::clamp(std::round(value), -most, most));
}

inline void compute_fixed_point(spec::VectorOp op, const VectorPlan& plan, Strip* inputs,
                                int64_t count, Strip& result) {
  using enum spec::VectorOp;
  if (plan.result_domain == Domain::int32) {
    const int32_t* bytes = inputs[0].as<int32_t>();
    const int32_t* high = inputs[1].as<int32_t>();
    return fill_strip(result.as<int32_t>(), count,
                      [=](int64_t i) { return nibble_of(bytes[i], high[i]); });
  }
  // A strip may hold an immediate from one call to the next, so floats are converted elsewhere.
  std::array<Strip, spec::VectorCommand::max_inputs> truncated;
  std::array<const int64_t*, spec::VectorCommand::max_inputs> integers{};
  for (int input = 0; input < plan.input_count; ++input) {
    const bool is_real = plan.input_domains[input] == Domain::float32;
    if (is_real) {
      convert_strip(inputs[input].as<float>(), count, ElementType::int64,
                    truncated[input].as<int64_t>());
    }
    integers[input] = (is_real ? truncated[input] : inputs[input]).as<int64_t>();
  }
  const int64_t* a = integers[0];
  const int64_t* b = integers[1];
  const int64_t* c = integers[2];
  const int64_t* d = integers[3];
  const int64_t* e = integers[4];
  const float* real = plan.input_domains[0] == Domain::float32 ? inputs[0].as<float>() : nullptr;
  const ElementType output = plan.types[output_operand];
  const IntegerRange range = range_of(is_float(output) ? ElementType::int64 : output);
  const auto each = [&](auto point) { fill_strip(result.as<int64_t>(), count, point); };
  const auto saturate = [=](int64_t value) {
    return std::min(std::max(value, range.lowest), range.highest);
  };
  const auto too_far = [=](int64_t i) { return static_cast<uint64_t>(b[i]) > 63; };
  switch (op) {
    case unpack_int4: return each([=](int64_t i) { return nibble_of(a[i], b[i]); });
    case shift_left: return each([=](int64_t i) { return too_far(i) ? 0 : a[i] << b[i]; });
    case shift_right: return each([=](int64_t i) { return a[i] >> (too_far(i) ? 63 : b[i]); });
    case bitwise_and: return each([=](int64_t i) { return a[i] & b[i]; });
    case bitwise_or: return each([=](int64_t i) { return a[i] | b[i]; });
    case bitwise_xor: return each([=](int64_t i) { return a[i] ^ b[i]; });
    case spec::VectorOp::rescale:
      return each([=](int64_t i) {
        return saturate(plus(rescaled(times(plus(a[i], b[i]), c[i]), d[i]), e[i]));
      });
    default:
      return each([=](int64_t i) {
        const double sum = real != nullptr ? real[i] + static_cast<double>(b[i])
                                           : static_cast<double>(plus(a[i], b[i]));
        const auto exponent = static_cast<int>(std::clamp<int64_t>(d[i], -4096, 4096));
        return saturate(
            plus(rounded(sum * std::ldexp(static_cast<double>(c[i]), -exponent)), e[i]));
      });
  }
}

}  // namespace slipway::platform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
