#pragma once

#include "compiler/lowering/lowering.hpp"

// Raw sums of products for any type and target: on the matrix engine where it has the type or a
// wider one and the shape suits it, and otherwise on the vector engine.

namespace slipway::compiler {

/// As Builder::convolve, with the node's groups.
View convolution_sums(const Lowering& node, const View& image, const View& weights,
                      const Window& window, const ZeroPoints& zeros, ElementType result);

/// As Builder::multiply.
View matmul_sums(const Lowering& node, const View& a, const View& b, const ZeroPoints& zeros,
                 ElementType result);

}  // namespace slipway::compiler
