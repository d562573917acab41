#include "platform/engines/engine_model.hpp"

#include "platform/kernels/kernels.hpp"
#include "support/arithmetic.hpp"

namespace slipway::platform {

void compute(const Memories& memories, const Work& work) {
  const std::span<uint8_t> memory = memories.local(work.queue.owner);
  if (const auto* matrix = std::get_if<spec::MatrixCommand>(&work.command->operation)) {
    execute(*matrix, memory);
  } else {
    execute(std::get<spec::VectorCommand>(work.command->operation), memory);
  }
}

// A command that leaves most of the banks' time free books all of its own at once. A greedier one
// books a slice at a time, so that it takes turns with transfers that start while it runs.
void EngineModel::execute(const Work& work, Process& process) {
  constexpr int64_t greedy_slice_cycles = 64;
  constexpr int64_t modest_slice_cycles = 8192;
  compute(machine_.memories, work);

  Ledger& banks = machine_.fabric.banks(place_of(work.queue), false);
  const auto bytes = static_cast<double>(work.cost.read_bytes + work.cost.write_bytes);
  const auto cycles = static_cast<double>(work.cost.cycles);
  const bool greedy = 2 * bytes > cycles * banks.bytes_per_cycle();
  const int64_t slices =
      ceil_div(work.cost.cycles, greedy ? greedy_slice_cycles : modest_slice_cycles);
  const double share = 1 / static_cast<double>(slices);

  auto time = static_cast<double>(machine_.timeline.now());
  for (int64_t slice = 0; slice < slices; ++slice) {
    const auto now = static_cast<int64_t>(time);
    process.sleep_until(now);
    time = banks.book(now, {time, time + cycles * share}, bytes * share).last;
  }
  const int64_t end = whole_cycle(time) + machine_.jitter.delay();
  complete(machine_, work, end);
  process.sleep_until(end);
}

}  // namespace slipway::platform
