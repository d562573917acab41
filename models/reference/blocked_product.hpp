#pragma once

#include <cstdint>
#include <span>

namespace slipway::reference {

/// A matrix whose element (row, column) is data[rows[row] + columns[column]]. With a filter's taps
/// as rows and output pixels as columns, that is an image as a convolution sees it.
template <class T>
struct IndexedMatrix {
  const T* data;
  std::span<const int64_t> rows;
  std::span<const int64_t> columns;
};

/// Products are summed as T in runs of at most this many. For 8-bit operands in float, and 16-bit
/// ones in double, such a run is exact.
inline constexpr int64_t product_run = 256;

/// Adds left * right to `sums`. `left` and `sums` are dense, with `rows` rows.
/// Defined for <float, float>, <float, uint32_t>, <double, uint64_t> and <uint64_t, uint64_t>.
template <class T, class Sum>
void add_product(const T* left, int64_t rows, const IndexedMatrix<T>& right, Sum* sums);

}  // namespace slipway::reference
