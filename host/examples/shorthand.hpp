// Shorthand for the steps that relu.cpp spells out.
#pragma once

#include <synapse_api.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

inline void check(synStatus status) {
  if (status == synSuccess) return;
  std::fprintf(stderr, "error: %s\n", synGetLastErrorMessage());
  std::exit(1);
}

/// Sizes list the fastest-changing dimension first.
inline synTensor persistent_tensor(synGraphHandle graph, const char* name, synDataType type,
                                   const std::vector<unsigned>& sizes) {
  synSectionHandle section = nullptr;
  check(synSectionCreate(&section, 0, graph));
  const synTensorDescriptor descriptor(type, sizes.size(), sizes.data(), nullptr, name);
  synTensor tensor = nullptr;
  check(synTensorCreate(&tensor, &descriptor, section, 0));
  return tensor;
}

inline synStreamHandle new_stream(synDeviceId device) {
  synStreamHandle stream = nullptr;
  check(synStreamCreateGeneric(&stream, device, 0));
  return stream;
}

/// An event at this point of the stream.
inline synEventHandle mark(synDeviceId device, synStreamHandle stream) {
  synEventHandle event = nullptr;
  check(synEventCreate(&event, device, EVENT_COLLECT_TIME));
  check(synEventRecord(event, stream));
  return event;
}

inline uint64_t new_workspace(synDeviceId device, synRecipeHandle recipe) {
  uint64_t bytes = 0;
  uint64_t address = 0;
  check(synWorkspaceGetSize(&bytes, recipe));
  check(synDeviceMalloc(device, bytes, 0, 0, &address));
  return address;
}

/// An array on the host and its twin on the device. Both last until the device is released.
template <class T>
struct Buffer {
  Buffer(synDeviceId device, size_t count) : size(count) {
    check(synHostMalloc(device, size * sizeof(T), 0, reinterpret_cast<void**>(&host)));
    check(synDeviceMalloc(device, size * sizeof(T), 0, 0, &address));
  }
  void upload(synStreamHandle stream) const {
    check(synMemCopyAsync(stream, reinterpret_cast<uint64_t>(host), size * sizeof(T), address,
                          HOST_TO_DRAM));
  }
  void download(synStreamHandle stream) const {
    check(synMemCopyAsync(stream, address, size * sizeof(T), reinterpret_cast<uint64_t>(host),
                          DRAM_TO_HOST));
  }

  size_t size;
  T* host = nullptr;
  uint64_t address = 0;
};
