// Four matrix products on three streams, so that the copies of one overlap the compute of another.

#include "shorthand.hpp"

constexpr unsigned m = 128;
constexpr unsigned k = 256;
constexpr unsigned n = 64;
constexpr int product_count = 4;

struct Product {
  Buffer<float> a;
  Buffer<float> b;
  Buffer<float> c;
};

static synRecipeHandle compile_gemm() {
  synGraphHandle graph = nullptr;
  check(synGraphCreate(&graph, synDeviceGaudi2));
  const synTensor inputs[] = {persistent_tensor(graph, "A", syn_type_float, {k, m}),
                              persistent_tensor(graph, "B", syn_type_float, {n, k})};
  synTensor output = persistent_tensor(graph, "C", syn_type_float, {n, m});
  const synGEMMParams params(false, false);
  check(synNodeCreate(graph, inputs, &output, 2, 1, &params, sizeof params, "gemm", "product",
                      nullptr, nullptr));
  synRecipeHandle recipe = nullptr;
  check(synGraphCompile(&recipe, graph, "gemm", nullptr));
  return recipe;
}

/// The elements are small whole numbers, so the sums are exact in any order.
static bool is_right(const Product& product) {
  for (unsigned index = 0; index < m * n; ++index) {
    float sum = 0;
    for (unsigned term = 0; term < k; ++term) {
      sum += product.a.host[index / n * k + term] * product.b.host[term * n + index % n];
    }
    if (product.c.host[index] != sum) return false;
  }
  return true;
}

int main() {
  check(synInitialize());
  synDeviceId device = 0;
  check(synDeviceAcquire(&device, nullptr));
  synRecipeHandle recipe = compile_gemm();
  const uint64_t workspace = new_workspace(device, recipe);
  synStreamHandle copy_in = new_stream(device);
  synStreamHandle compute = new_stream(device);
  synStreamHandle copy_out = new_stream(device);

  std::vector<Product> products;
  synEventHandle start = mark(device, copy_in);
  for (int number = 0; number < product_count; ++number) {
    products.push_back({{device, m * k}, {device, k * n}, {device, m * n}});
    const auto& [a, b, c] = products.back();
    for (size_t i = 0; i < a.size; ++i) a.host[i] = static_cast<float>((i + number) % 7) - 3;
    for (size_t i = 0; i < b.size; ++i) b.host[i] = static_cast<float>(i % 5) - 2;

    a.upload(copy_in);
    b.upload(copy_in);
    check(synStreamWaitEvent(compute, mark(device, copy_in), 0));
    const synLaunchTensorInfoExt tensors[] = {{"A", a.address}, {"B", b.address}, {"C", c.address}};
    check(synLaunchExt(compute, tensors, 3, workspace, recipe, 0));
    check(synStreamWaitEvent(copy_out, mark(device, compute), 0));
    c.download(copy_out);
  }
  synEventHandle end = mark(device, copy_out);
  check(synEventSynchronize(end));

  uint64_t nanoseconds = 0;
  check(synEventElapsedTime(&nanoseconds, start, end));
  int right = 0;
  for (const Product& product : products) right += is_right(product) ? 1 : 0;
  std::printf("%d of %d products are right, after %.1f us of simulated time\n", right,
              product_count, static_cast<double>(nanoseconds) / 1e3);
  check(synDestroy());
  return right == product_count ? 0 : 1;
}
