#pragma once

#include <gtest/gtest.h>

#include "host/runtime/device.hpp"
#include "models/graph.hpp"

namespace slipway {

/// Compiles the graph for the device's target and runs it.
std::vector<Tensor> run_on(host::Device& device, const Graph& graph,
                           std::span<const Tensor> inputs);

/// Every output must equal the reference's exactly, but for a zero's sign and a NaN's payload.
testing::AssertionResult matches_reference(host::Device& device, const Graph& graph,
                                           std::span<const Tensor> inputs);

}  // namespace slipway
