// Causal attention in bf16, checked against the same in double precision.

#include <perf_lib_layer_params.h>

#include <cmath>
#include <cstring>

#include "shorthand.hpp"

constexpr unsigned depth = 32;
constexpr unsigned tokens = 48;
constexpr unsigned heads = 4;
constexpr unsigned elements = depth * tokens * heads;

/// A bf16 is the high half of a float32.
static uint16_t to_bf16(float value) {
  uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits >> 16;
}

static double from_bf16(uint16_t half) {
  const uint32_t bits = uint32_t{half} << 16;
  float value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

static synRecipeHandle compile_attention() {
  synGraphHandle graph = nullptr;
  check(synGraphCreate(&graph, synDeviceGaudi2));
  const auto tensor = [&](const char* name) {
    return persistent_tensor(graph, name, syn_type_bf16, {depth, tokens, heads, 1});
  };
  const synTensor inputs[] = {tensor("Q"), tensor("K"), tensor("V")};
  synTensor output = tensor("O");
  ns_Sdpa::Params params{};
  params.scale = 1 / std::sqrt(float{depth});
  params.is_causal = true;
  params.is_inference = true;
  check(synNodeCreate(graph, inputs, &output, 3, 1, &params, sizeof params, "sdpa_fwd_bf16",
                      "attention", nullptr, nullptr));
  synRecipeHandle recipe = nullptr;
  check(synGraphCompile(&recipe, graph, "attention", nullptr));
  return recipe;
}

/// One token's output. Rows count tokens, head after head.
static std::vector<double> expected_row(const uint16_t* q, const uint16_t* k, const uint16_t* v,
                                        unsigned row) {
  std::vector<double> sums(depth);
  double total = 0;
  for (unsigned key = row - row % tokens; key <= row; ++key) {
    double score = 0;
    for (unsigned i = 0; i < depth; ++i)
      score += from_bf16(q[row * depth + i]) * from_bf16(k[key * depth + i]);
    const double weight = std::exp(score / std::sqrt(depth));
    total += weight;
    for (unsigned i = 0; i < depth; ++i) sums[i] += weight * from_bf16(v[key * depth + i]);
  }
  for (double& sum : sums) sum /= total;
  return sums;
}

int main() {
  check(synInitialize());
  synDeviceId device = 0;
  check(synDeviceAcquire(&device, nullptr));
  synRecipeHandle recipe = compile_attention();
  synStreamHandle stream = new_stream(device);

  const Buffer<uint16_t> q(device, elements);
  const Buffer<uint16_t> k(device, elements);
  const Buffer<uint16_t> v(device, elements);
  const Buffer<uint16_t> out(device, elements);
  float frequency = 0;
  for (const Buffer<uint16_t>& input : {q, k, v}) {
    frequency += 0.7F;
    for (unsigned i = 0; i < elements; ++i)
      input.host[i] = to_bf16(std::sin(frequency * static_cast<float>(i * i % 1009)));
    input.upload(stream);
  }
  const synLaunchTensorInfoExt tensors[] = {
      {"Q", q.address}, {"K", k.address}, {"V", v.address}, {"O", out.address}};
  check(synLaunchExt(stream, tensors, 4, new_workspace(device, recipe), recipe, 0));
  out.download(stream);
  check(synStreamSynchronize(stream));

  unsigned right = 0;
  for (unsigned row = 0; row < tokens * heads; ++row) {
    const std::vector<double> expected = expected_row(q.host, k.host, v.host, row);
    for (unsigned i = 0; i < depth; ++i) {
      right += std::abs(from_bf16(out.host[row * depth + i]) - expected[i]) < 0.01 ? 1 : 0;
    }
  }
  std::printf("%u of %u values are within 0.01\n", right, elements);
  check(synDestroy());
  return right == elements ? 0 : 1;
}
