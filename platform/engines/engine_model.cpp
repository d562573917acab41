#include "platform/engines/engine_model.hpp"

#include "platform/kernels/kernels.hpp"
#include "support/arithmetic.hpp"

namespace slipway::platform {

void compute(const Memories& memories, const Work& work) {
  const std::span<uint8_t> memory = memories.local(work.queue.owner);
  if (const auto* matrix = std::get_if<spec::MatrixCommand>(&work.command->operation)) {
    if (matrix->b_in_crossbars) return execute(*matrix, memory, work.weights);
    execute(*matrix, memory);
  } else {
    execute(std::get<spec::VectorCommand>(work.command->operation), memory);
  }
}

int64_t slice_cycles(const spec::EngineCost& cost, const Ledger& banks) {
  const auto bytes = static_cast<double>(cost.bank_bytes);
  const bool greedy = 2 * bytes > static_cast<double>(cost.cycles) * banks.bytes_per_cycle();
  return banks.bucket_cycles() * (greedy ? 2 : 256);
}

int64_t EngineModel::execute(const Work& work, Process& process) {
  compute(machine_.memories, work);

  Ledger& banks = machine_.fabric.banks(place_of(work.queue), false);
  const auto bytes = static_cast<double>(work.cost.bank_bytes);
  const auto cycles = static_cast<double>(work.cost.cycles);
  const int64_t slices = ceil_div(work.cost.cycles, slice_cycles(work.cost, banks));
  const double share = 1 / static_cast<double>(slices);

  auto time = static_cast<double>(machine_.timeline.now());
  for (int64_t slice = 0; slice < slices; ++slice) {
    const auto now = static_cast<int64_t>(time);
    process.sleep_until(now);
    time = banks.book(now, {time, time + cycles * share}, bytes * share).last;
  }
  const int64_t end = whole_cycle(time) + machine_.jitter.delay();
  complete(machine_, work, end);
  return end;
}

}  // namespace slipway::platform
