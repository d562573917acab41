#include "platform/cosim/dma_transactor.hpp"

#include <algorithm>

#include "platform/checks/violation.hpp"
#include "platform/cosim/descriptors.hpp"
#include "platform/engines/dma_model.hpp"
#include "platform/queues/command_queue.hpp"

namespace slipway::platform {

DmaTransactor::DmaTransactor(Machine& machine, int queue, const Plugin& plugin, bool lockstep,
                             std::shared_ptr<Waves> waves)
    : machine_(machine),
      queue_(queue),
      lockstep_(lockstep),
      waves_(std::move(waves)),
      block_(plugin),
      descriptor_(block_.bus("cmd_i", dma_descriptor_bits)),
      bus_(machine, block_, flights_,
           channel_bandwidth(machine.target, spec::queue_at(machine.target, queue))),
      process_(fmt::format("rtl_dma{}", queue), machine.timeline, [this] { run(); }) {}

bool DmaTransactor::implements(const Work& work) {
  if (std::exchange(needs_reset_, false)) {
    flights_.clear();
    bus_.clear();
    block_.reset();
    cycle_ = 0;
  }
  // Without multicast in the interconnect, one command is several transfers.
  if (work.writes.size() > 1 && !machine_.target.interconnect.multicast) return false;
  if (!describe_transfer(work, next_ticket_, descriptor_)) return false;
  block_.peek();
  return supported_ != 0;
}

int64_t DmaTransactor::execute(const Work& work, Process& process) {
  const auto latency_of = [&](const Access& access, bool write) {
    const auto direct = machine_.memories.direct(access, write);
    return direct ? direct->latency : machine_.target.external.latency;
  };
  const std::optional<Access>& source = work.transfer.source_bounds;
  Flight& flight = flights_.emplace_back(machine_, work, lockstep_);
  flight.ticket = next_ticket_++;
  plan_route(machine_, work, work.writes,
             {source ? latency_of(*source, false) : 0, latency_of(work.writes.front(), true)},
             flight.route);
  flight.latencies = flight.route.latency();
  flight.run_bytes = work.transfer.source_runs.run.count;
  flight.waves = waves_->file_for(machine_.target, queue_, work.command->tag);

  queue_process_ = &process;
  offering_ = true;
  process_.wake_at(0);
  while (offering_) process.sleep();
  return accepted_at_ + machine_.target.dma.start_cycles;
}

void DmaTransactor::drain(Process& process) {
  queue_process_ = &process;
  while (!needs_reset_ && !flights_.empty()) process.sleep();
}

/// The flights stay until the reset, since this may be called from under the block's own process.
void DmaTransactor::abandon() {
  needs_reset_ = true;
  offering_ = false;
  process_.interrupt();
}

void DmaTransactor::run() {
  // A command that arrives while the block is this far ahead is taken that much too late.
  constexpr int64_t lead_cycles = 4;
  if (needs_reset_) return;
  try {
    cycle_ = last_progress_ = std::max(cycle_, machine_.timeline.now());
    while (!flights_.empty()) {
      for (int64_t i = 0; i < (offering_ ? 4 : 1) * lead_cycles && !flights_.empty(); ++i) tick();
      machine_.on_pause();
      process_.sleep_until(flights_.empty() ? 0 : cycle_);
    }
  } catch (const Failure& failure) {
    const uint32_t tag = flights_.front().command.work().command->tag;
    machine_.on_fault(fault_of(machine_, failure, queue_, tag));
  }
}

void DmaTransactor::tick() {
  constexpr int64_t patience_cycles = 10'000;
  const auto dumped = std::ranges::find_if(flights_, [](const Flight& it) { return it.waves; });
  block_.trace(dumped == flights_.end() ? nullptr : dumped->waves,
               machine_.timeline.picoseconds(cycle_), machine_.timeline.period());
  // Tickets have 8 bits.
  offer_.valid =
      offering_ && std::ssize(flights_) <= std::min(machine_.target.dma.outstanding, 255);
  bus_.drive(cycle_);
  block_.settle();

  if (block_.any_fires() || bus_.is_slow(cycle_)) last_progress_ = cycle_;
  if (cycle_ - last_progress_ > patience_cycles) {
    throw Violation("rtl-hang", 0, "hangs in RTL in {}: {}",
                    flights_.front().command.locate(last_progress_), block_.describe_standstill());
  }
  bus_.sample(cycle_);
  if (offer_.fires()) {
    offering_ = false;
    accepted_at_ = cycle_;
    queue_process_->wake_at(cycle_);
  }
  if (done_ != 0) retire();
  block_.clock();
  ++cycle_;
}

void DmaTransactor::retire() {
  Flight& flight = flights_.front();
  const int64_t address = flight.command.work().transfer.destinations.front();
  if ((offering_ && flights_.size() == 1) || bus_.is_busy_with(flight)) {
    throw Violation("rtl-assertion", address, "in RTL raises done_o before the end of {}",
                    flight.command.locate(cycle_));
  }
  if ((error_ != 0) != flight.got_error) {
    throw Violation("rtl-assertion", address, "in RTL {} error response in {}",
                    flight.got_error ? "ignores an" : "raises error_o without an",
                    flight.command.locate(cycle_));
  }
  if (flight.got_error) {
    throw Violation("dma-error", address, "got an error response in {}",
                    flight.command.locate(cycle_));
  }
  flight.command.finish(cycle_ + 1);
  flights_.pop_front();
  if (flights_.empty()) queue_process_->wake_at(cycle_ + 1);
}

}  // namespace slipway::platform
