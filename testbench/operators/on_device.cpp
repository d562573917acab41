#include "testbench/operators/on_device.hpp"

#include <cmath>

#include "compiler/compile.hpp"
#include "models/reference/reference.hpp"

namespace slipway {
namespace {

template <class T>
testing::AssertionResult same_elements(const std::vector<T>& got, const std::vector<T>& expected) {
  for (size_t i = 0; i < expected.size(); ++i) {
    if (got[i] == expected[i] || (std::isnan(got[i]) && std::isnan(expected[i]))) continue;
    return testing::AssertionFailure()
           << "element " << i << " is " << got[i] << ", not " << expected[i];
  }
  return testing::AssertionSuccess();
}

/// Joins the samples' tensors along a new first axis.
std::vector<Tensor> stacked(const std::vector<std::vector<Tensor>>& samples) {
  std::vector<Tensor> tensors;
  for (const Tensor& first : samples[0]) {
    Bytes bytes;
    for (const std::vector<Tensor>& sample : samples) {
      std::ranges::copy(sample[tensors.size()].bytes(), std::back_inserter(bytes));
    }
    Shape shape = first.shape();
    if (samples.size() > 1) shape.insert(shape.begin(), std::ssize(samples));
    tensors.emplace_back(first.type(), shape, bytes);
  }
  return tensors;
}

}  // namespace

std::vector<Tensor> run_on(host::Device& device, const Graph& graph, std::span<const Tensor> inputs,
                           int64_t samples) {
  const spec::Recipe recipe =
      compiler::compile(graph, device.target(), {.samples = samples}).recipe;
  host::LoadedRecipe loaded = device.load(recipe);
  std::vector<ByteView> bytes;
  for (const Tensor& input : inputs) bytes.push_back(input.bytes());
  const host::RunResult result = device.run(loaded, bytes, {.counters = false});
  std::vector<Tensor> outputs;
  outputs.reserve(recipe.outputs.size());
  for (size_t i = 0; i < recipe.outputs.size(); ++i) {
    outputs.emplace_back(recipe.outputs[i].type, recipe.outputs[i].shape, result.outputs[i]);
  }
  return outputs;
}

testing::AssertionResult matches_reference(host::Device& device, const Graph& graph,
                                           const std::vector<std::vector<Tensor>>& samples) {
  std::vector<std::vector<Tensor>> results = samples;
  for (std::vector<Tensor>& result : results) result = run_reference(graph, result);
  const std::vector<Tensor> expected = stacked(results);
  try {
    const std::vector<Tensor> got = run_on(device, graph, stacked(samples), std::ssize(samples));
    for (size_t i = 0; i < expected.size(); ++i) {
      if (got.at(i) == expected[i]) continue;
      auto same = is_float(expected[i].type())
                      ? same_elements(got[i].to_floats(), expected[i].to_floats())
                      : same_elements(got[i].to_integers(), expected[i].to_integers());
      if (!same) return same << " in output " << i << " of\n" << to_string(graph);
    }
  } catch (const std::exception& error) {
    return testing::AssertionFailure() << error.what() << " in\n" << to_string(graph);
  }
  return testing::AssertionSuccess();
}

}  // namespace slipway
