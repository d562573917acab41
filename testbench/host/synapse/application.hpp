#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <perf_lib_layer_params.h>
#include <synapse_api.h>

#include <cstdlib>
#include <string>
#include <vector>

#define EXPECT_OK(call) EXPECT_EQ(call, synSuccess) << synGetLastErrorMessage()

namespace slipway {

using Sizes = std::vector<unsigned>;
using Floats = std::vector<float>;

/// A graph under construction.
struct TestGraph {
  TestGraph() { EXPECT_OK(synGraphCreate(&handle, synDeviceGaudi2)); }

  /// Persistent if it has a name.
  synTensor tensor(const char* name, const Sizes& sizes, synDataType type = syn_type_float) const {
    synSectionHandle section = nullptr;
    if (name != nullptr) {
      EXPECT_OK(synSectionCreate(&section, 0, handle));
    }
    const synTensorDescriptor descriptor(type, sizes.size(), sizes.data(), nullptr, name);
    synTensor created = nullptr;
    EXPECT_OK(synTensorCreate(&created, &descriptor, section, 0));
    return created;
  }

  synStatus node(const char* guid, const std::vector<synTensor>& inputs,
                 const std::vector<synTensor>& outputs, const void* params = nullptr,
                 unsigned bytes = 0, const char** input_layouts = nullptr,
                 const char** output_layouts = nullptr) const {
    return synNodeCreate(handle, inputs.data(), outputs.data(), inputs.size(), outputs.size(),
                         params, bytes, guid, nullptr, input_layouts, output_layouts);
  }

  synStatus try_compile() const {
    synRecipeHandle recipe = nullptr;
    return synGraphCompile(&recipe, handle, "test", nullptr);
  }
  synRecipeHandle compile() const {
    synRecipeHandle recipe = nullptr;
    EXPECT_OK(synGraphCompile(&recipe, handle, "test", nullptr));
    return recipe;
  }

  synGraphHandle handle = nullptr;
};

/// y = -x.
inline synRecipeHandle negation(unsigned length) {
  const TestGraph graph;
  EXPECT_OK(graph.node("neg_f32", {graph.tensor("x", {length})}, {graph.tensor("y", {length})}));
  synRecipeHandle recipe = graph.compile();
  EXPECT_OK(synGraphDestroy(graph.handle));
  return recipe;
}

/// Mapped floats on the host, and their twin on a device.
struct Twin {
  Twin(synDeviceId device, Floats initial) : values(std::move(initial)) {
    EXPECT_OK(synHostMap(device, bytes(), values.data()));
    EXPECT_OK(synDeviceMalloc(device, bytes(), 0, 0, &address));
  }
  uint64_t bytes() const { return values.size() * sizeof(float); }
  uint64_t host() const { return reinterpret_cast<uint64_t>(values.data()); }
  void upload(synStreamHandle stream) const {
    EXPECT_OK(synMemCopyAsync(stream, host(), bytes(), address, HOST_TO_DRAM));
  }
  void download(synStreamHandle stream) const {
    EXPECT_OK(synMemCopyAsync(stream, address, bytes(), host(), DRAM_TO_HOST));
  }

  Floats values;
  uint64_t address = 0;
};

/// An initialised library with a small device and a stream.
class Application : public testing::Test {
 protected:
  void SetUp() override {
    set_variable("SLIPWAY_TARGET", "npu-1k");
    start();
  }
  void TearDown() override {
    synDestroy();
    for (const char* name : variables_) ::unsetenv(name);
  }

  void set_variable(const char* name, const std::string& value) {
    variables_.push_back(name);
    ::setenv(name, value.c_str(), 1);
  }

  /// Afresh, so that changes to the environment count.
  void start() {
    synDestroy();
    EXPECT_OK(synInitialize());
    EXPECT_OK(synDeviceAcquire(&device, nullptr));
    EXPECT_OK(synDeviceMalloc(device, 16 << 20, 0, 0, &workspace));
    stream = new_stream();
  }

  synStreamHandle new_stream() const {
    synStreamHandle created = nullptr;
    EXPECT_OK(synStreamCreateGeneric(&created, device, 0));
    return created;
  }

  synEventHandle mark(synStreamHandle on) const {
    synEventHandle event = nullptr;
    EXPECT_OK(synEventCreate(&event, device, EVENT_COLLECT_TIME));
    EXPECT_OK(synEventRecord(event, on));
    return event;
  }

  synStatus launch(synStreamHandle on, synRecipeHandle recipe, uint64_t x, uint64_t y) const {
    const std::vector<synLaunchTensorInfoExt> tensors = {{"x", x}, {"y", y}};
    return synLaunchExt(on, tensors.data(), 2, workspace, recipe, 0);
  }

  synDeviceId device = 0;
  synStreamHandle stream = nullptr;
  uint64_t workspace = 0;

 private:
  std::vector<const char*> variables_;
};

}  // namespace slipway
