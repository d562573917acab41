// Compiles once and saves the recipe; a later run only loads it.
// Usage: saved_recipe save FILE, then saved_recipe run FILE

#include <string>

#include "shorthand.hpp"

constexpr unsigned length = 1000;

/// y = x * gain, where the gain is a constant that travels in the recipe.
static int save(const char* file) {
  synGraphHandle graph = nullptr;
  check(synGraphCreate(&graph, synDeviceGaudi2));
  synTensor gain = nullptr;
  int32_t three = 3;
  const synTensorGeometry one_element = {{1}, 1};
  check(synTensorHandleCreate(&gain, graph, DATA_TENSOR, "gain"));
  check(synTensorSetGeometry(gain, &one_element, synGeometrySizes));
  check(synTensorSetHostPtr(gain, &three, sizeof three, syn_type_int32, true));

  const synTensor inputs[] = {persistent_tensor(graph, "x", syn_type_int32, {length}), gain};
  synTensor output = persistent_tensor(graph, "y", syn_type_int32, {length});
  check(synNodeCreate(graph, inputs, &output, 2, 1, nullptr, 0, "mult_fwd_i32", "scale", nullptr,
                      nullptr));
  synRecipeHandle recipe = nullptr;
  check(synGraphCompile(&recipe, graph, "scale", nullptr));
  check(synRecipeSerialize(recipe, file));
  return 0;
}

static int run(const char* file) {
  synRecipeHandle recipe = nullptr;
  check(synRecipeDeSerialize(&recipe, file));
  synDeviceId device = 0;
  check(synDeviceAcquire(&device, nullptr));
  synStreamHandle stream = new_stream(device);
  const Buffer<uint32_t> x(device, length);
  const Buffer<uint32_t> y(device, length);
  for (unsigned i = 0; i < length; ++i) x.host[i] = i;

  x.upload(stream);
  const synLaunchTensorInfoExt tensors[] = {{"x", x.address}, {"y", y.address}};
  check(synLaunchExt(stream, tensors, 2, new_workspace(device, recipe), recipe, 0));
  y.download(stream);
  check(synStreamSynchronize(stream));

  unsigned right = 0;
  for (unsigned i = 0; i < length; ++i) right += y.host[i] == 3 * i ? 1 : 0;
  std::printf("%u of %u values are right\n", right, length);
  return right == length ? 0 : 1;
}

int main(int argc, char** argv) {
  const std::string action = argc == 3 ? argv[1] : "";
  if (action != "save" && action != "run") {
    std::fprintf(stderr, "usage: %s save|run FILE\n", argv[0]);
    return 2;
  }
  check(synInitialize());
  const int status = action == "save" ? save(argv[2]) : run(argv[2]);
  check(synDestroy());
  return status;
}
