#include "compiler/kernels/kernel.hpp"

#include <algorithm>
#include <cstring>

namespace slipway::compiler {

bool Operand::plain() const { return std::ranges::all_of(axes, &Axis::plain); }

bool Operand::indexed() const {
  return std::ranges::any_of(axes, [](const Axis& axis) { return axis.indices.has_value(); });
}

bool Operand::follows(int loop) const {
  return std::ranges::any_of(axes, [&](const Axis& axis) {
    return std::ranges::count(axis.terms, loop, &Axis::Term::loop);
  });
}

int64_t Operand::stride_along(int loop) const {
  for (const Axis& axis : axes) {
    if (axis.terms.front().loop == loop) return axis.stride;
  }
  return 0;
}

bool Kernel::head_reads(int load) const {
  return has_head() && std::ranges::any_of(steps[0].inputs, [&](const Source& input) {
           return input.is_load() && input.index == load;
         });
}

std::optional<uint64_t> constant_bits(const KernelProgram& program, const View& view) {
  const Buffer& buffer = program.buffers.at(view.buffer);
  if (buffer.kind != Buffer::Kind::constant) return std::nullopt;
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.shape[axis] > 1 && view.strides[axis] != 0) return std::nullopt;
  }
  uint64_t bits = 0;
  std::memcpy(&bits, buffer.data.data() + view.offset * size_of(view.type), size_of(view.type));
  return bits;
}

std::vector<int> buffers_read(const Kernel& kernel) {
  std::vector<int> buffers;
  for (const Operand& load : kernel.loads) {
    buffers.push_back(load.buffer);
    if (load.fill) buffers.push_back(load.fill->buffer);
  }
  return buffers;
}

int64_t constant_bytes(const KernelProgram& program) {
  int64_t bytes = 0;
  for (const Kernel& kernel : program.kernels) {
    for (const Operand& load : kernel.loads) {
      const Buffer& buffer = program.buffers[load.buffer];
      if (buffer.kind == Buffer::Kind::constant) bytes += buffer.bytes();
    }
  }
  return bytes;
}

std::vector<int32_t> layers_of(const Kernel& kernel) {
  std::vector<int32_t> layers = {kernel.layer};
  for (const Step& step : kernel.steps) layers.push_back(step.layer);
  for (const Store& store : kernel.stores) layers.push_back(store.layer);
  std::ranges::sort(layers);
  layers.erase(std::unique(layers.begin(), layers.end()), layers.end());
  return layers;
}

}  // namespace slipway::compiler
