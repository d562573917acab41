// The whole life of a program on the C API: describe a graph, compile it, copy in, launch, copy
// out.

#include <synapse_api.h>

#include <cstdio>
#include <cstdlib>

static void check(synStatus status) {
  if (status == synSuccess) return;
  std::fprintf(stderr, "error: %s\n", synGetLastErrorMessage());
  std::exit(1);
}

constexpr unsigned length = 256;
constexpr uint64_t bytes = length * sizeof(float);

/// A tensor in a section is persistent: the caller gives its address at launch.
static synTensor persistent_vector(synGraphHandle graph, const char* name) {
  synSectionHandle section = nullptr;
  check(synSectionCreate(&section, 0, graph));
  const synTensorDescriptor descriptor(syn_type_float, 1, &length, nullptr, name);
  synTensor tensor = nullptr;
  check(synTensorCreate(&tensor, &descriptor, section, 0));
  return tensor;
}

static synRecipeHandle compile_relu() {
  synGraphHandle graph = nullptr;
  check(synGraphCreate(&graph, synDeviceGaudi2));
  synTensor x = persistent_vector(graph, "x");
  synTensor y = persistent_vector(graph, "y");
  check(synNodeCreate(graph, &x, &y, 1, 1, nullptr, 0, "relu_fwd_f32", "relu", nullptr, nullptr));
  synRecipeHandle recipe = nullptr;
  check(synGraphCompile(&recipe, graph, "relu", nullptr));
  check(synGraphDestroy(graph));
  return recipe;
}

int main() {
  check(synInitialize());
  synDeviceId device = 0;
  check(synDeviceAcquire(&device, nullptr));
  synRecipeHandle recipe = compile_relu();

  uint64_t workspace_bytes = 0;
  uint64_t workspace = 0;
  synLaunchTensorInfoExt tensors[] = {{"x"}, {"y"}};
  check(synWorkspaceGetSize(&workspace_bytes, recipe));
  check(synDeviceMalloc(device, workspace_bytes, 0, 0, &workspace));
  for (auto& tensor : tensors) check(synDeviceMalloc(device, bytes, 0, 0, &tensor.pTensorAddress));

  float values[length];
  for (unsigned i = 0; i < length; ++i) values[i] = static_cast<float>(i) - 100;
  check(synHostMap(device, bytes, values));
  const auto host = reinterpret_cast<uint64_t>(values);

  synStreamHandle stream = nullptr;
  check(synStreamCreateGeneric(&stream, device, 0));
  check(synMemCopyAsync(stream, host, bytes, tensors[0].pTensorAddress, HOST_TO_DRAM));
  check(synLaunchExt(stream, tensors, 2, workspace, recipe, 0));
  check(synMemCopyAsync(stream, tensors[1].pTensorAddress, bytes, host, DRAM_TO_HOST));
  check(synStreamSynchronize(stream));
  check(synDestroy());

  unsigned right = 0;
  for (unsigned i = 0; i < length; ++i) right += values[i] == (i > 100 ? i - 100 : 0) ? 1 : 0;
  std::printf("%u of %u values are right\n", right, length);
  return right == length ? 0 : 1;
}
