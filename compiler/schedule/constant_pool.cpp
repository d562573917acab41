#include "compiler/schedule/constant_pool.hpp"

#include <cstring>

#include "support/arithmetic.hpp"

namespace slipway::compiler {
namespace {

template <size_t ElementBytes>
void gather_elements(std::span<const Transfer::Dimension> dimensions, const uint8_t* far,
                     uint8_t* near) {
  if (dimensions.empty()) {
    std::memcpy(near, far, ElementBytes);
    return;
  }
  const int64_t count = dimensions.front().count;
  const int64_t far_stride = dimensions.front().far_stride;
  if (dimensions.size() > 1) {
    for (int64_t index = 0; index < count; ++index) {
      gather_elements<ElementBytes>(dimensions.subspan(1), far + index * far_stride,
                                    near + index * dimensions.front().near_stride);
    }
    return;
  }
#pragma GCC unroll 8
  for (int64_t index = 0; index < count; ++index) {
    std::memcpy(near + index * ElementBytes, far + index * far_stride, ElementBytes);
  }
}

}  // namespace

ConstantPool::ConstantPool(const KernelProgram& program, Bytes& bytes)
    : program_(program), bytes_(bytes) {
  // With room for the gaps between blocks, the weights are not moved as the pool grows.
  bytes_.reserve(constant_bytes(program) * 9 / 8);
}

int64_t ConstantPool::extend(int64_t bytes) {
  const int64_t offset = std::ssize(bytes_);
  bytes_.resize(offset + round_up(bytes, alignment));
  return offset;
}

int64_t ConstantPool::add_block(int buffer, const Transfer& transfer) {
  int64_t bytes = transfer.element_bytes;
  for (const Transfer::Dimension& dimension : transfer.dimensions) bytes *= dimension.count;
  const int64_t offset = extend(bytes);
  const uint8_t* far = program_.buffers[buffer].data.data() + transfer.far;
  uint8_t* near = bytes_.data() + offset;
  switch (transfer.element_bytes) {
    case 1: gather_elements<1>(transfer.dimensions, far, near); break;
    case 2: gather_elements<2>(transfer.dimensions, far, near); break;
    case 4: gather_elements<4>(transfer.dimensions, far, near); break;
    default: gather_elements<8>(transfer.dimensions, far, near); break;
  }
  return offset;
}

spec::Recipe::Buffer::Slab ConstantPool::whole(int buffer) {
  const ByteView data = program_.buffers[buffer].data;
  const auto [entry, added] = whole_offsets_.try_emplace(buffer);
  if (added) {
    entry->second = extend(std::ssize(data));
    std::memcpy(bytes_.data() + entry->second, data.data(), data.size());
  }
  return {spec::Address{spec::base::constants, 0} + entry->second, std::ssize(data)};
}

}  // namespace slipway::compiler
