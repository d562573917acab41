#include "compiler/kernels/kernel.hpp"

#include <algorithm>
#include <cstring>

namespace slipway::compiler {

bool Operand::plain() const { return std::ranges::all_of(axes, &Axis::plain); }

bool Operand::indexed() const {
  return std::ranges::any_of(axes, [](const Axis& axis) { return axis.indices.has_value(); });
}

bool Operand::rolls() const {
  return std::ranges::any_of(axes, [](const Axis& axis) { return axis.window > 0; });
}

bool Operand::follows(int loop) const {
  return std::ranges::any_of(axes, [&](const Axis& axis) {
    return std::ranges::count(axis.terms, loop, &Axis::Term::loop);
  });
}

int64_t Operand::stride_along(int loop) const {
  for (const Axis& axis : axes) {
    if (!axis.terms.empty() && axis.terms.front().loop == loop) return axis.stride;
  }
  return 0;
}

int Kernel::head() const {
  for (int step = 0; step < std::ssize(steps) && steps[step].in_body(); ++step) {
    if (steps[step].phase == Step::Phase::accumulating) return step;
  }
  return -1;
}

bool Kernel::body_reads(int load) const {
  return std::ranges::any_of(steps, [&](const Step& step) {
    return step.in_body() && std::ranges::any_of(step.inputs, [&](const Source& input) {
             return input.is_load() && input.index == load;
           });
  });
}

bool Kernel::scatters() const {
  return std::ranges::any_of(stores,
                             [](const Store& store) { return store.destination.indexed(); });
}

uint32_t bits_of(const std::vector<int>& loops) {
  uint32_t bits = 0;
  for (const int loop : loops) bits |= 1U << loop;
  return bits;
}

uint32_t loops_with(const Kernel& kernel, Loop::Role role) {
  uint32_t bits = 0;
  for (int loop = 0; loop < kernel.loop_count(); ++loop) {
    bits |= kernel.loops[loop].role == role ? 1U << loop : 0;
  }
  return bits;
}

bool Kernel::calls_engine() const {
  return std::ranges::any_of(steps, [](const Step& step) { return step.call.has_value(); });
}

uint32_t reduced_by(const Kernel& kernel, const Step& step) {
  return step.phase == Step::Phase::accumulating ? loops_with(kernel, Loop::Role::reduction)
                                                 : bits_of(step.over);
}

uint32_t loops_of(const Kernel& kernel, const Source& source) {
  uint32_t loops = 0;
  if (source.is_load()) {
    for (const Axis& axis : kernel.loads[source.index].axes) {
      for (const Axis::Term& term : axis.terms) loops |= 1U << term.loop;
    }
  } else if (source.is_step() || source.is_previous()) {
    loops = bits_of(kernel.steps[source.index].layout);
  }
  return loops;
}

std::string load_name(int load) { return {static_cast<char>('a' + load)}; }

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
  if (kernel.limit && kernel.limit->position) buffers.push_back(kernel.limit->position->buffer);
  for (const View& condition : kernel.conditions) buffers.push_back(condition.buffer);
  return buffers;
}

std::vector<int> read_counts(const KernelProgram& program) {
  std::vector<int> counts(program.buffers.size());
  for (const Kernel& kernel : program.kernels) {
    for (const int buffer : buffers_read(kernel)) ++counts[buffer];
  }
  return counts;
}

bool writes(const Kernel& kernel, int buffer) {
  return std::ranges::any_of(
      kernel.stores, [&](const Store& store) { return store.destination.buffer == buffer; });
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
