#include "platform/datapath/datapath.hpp"

#include <deque>

#include "platform/checks/deadlock.hpp"
#include "platform/datapath/bus_access.hpp"
#include "platform/datapath/clock.hpp"
#include "platform/datapath/machine.hpp"
#include "platform/memory/external_port.hpp"
#include "platform/queues/command_queue.hpp"

namespace slipway::platform {
namespace {

BusAccess access_of(const tlm::tlm_generic_payload& payload) {
  return {payload.get_address(),
          {payload.get_data_ptr(), payload.get_data_length()},
          payload.is_write()};
}

}  // namespace

struct Datapath::Parts {
  Parts(ExternalPort::Port& socket, const spec::Target& target, const DatapathOptions& options)
      : clock(target), port(socket, clock), machine(target, port, options.jitter_seed) {
    machine.on_pause = [this] { review(); };
    machine.on_fault = [this](Fault cause) { stop(std::move(cause)); };
    for (int number = 0; number < spec::queue_count(target); ++number) {
      queues.emplace_back(machine, number, options.rtl ? options.rtl(machine, number) : nullptr);
    }
  }

  /// Sees whether the job is over, or can never be.
  void review() {
    if (fault) return;
    if (machine.busy_queues == 0) {
      stopped.notify(sc_core::SC_ZERO_TIME);
    } else if (sealed && machine.scoreboard.blocked() == machine.busy_queues &&
               machine.scoreboard.unresolved() == 0) {
      Deadlock deadlock = explain_deadlock(machine.target, machine.scoreboard);
      stop({"deadlock", std::move(deadlock.message), deadlock.queue, queues[deadlock.queue].tag()});
    }
  }

  void stop(Fault cause) {
    if (fault) return;
    fault = std::move(cause);
    fault->cycle = machine.timeline.now();
    abandon();
    stopped.notify(sc_core::SC_ZERO_TIME);
  }

  void abandon() {
    if (machine.busy_queues > 0) abandoned_at = machine.timeline.now();
    for (CommandQueue& queue : queues) queue.abandon();
    sealed = false;
  }

  int64_t latest() const { return abandoned_at.value_or(machine.timeline.now()); }

  Clock clock;
  ExternalPort port;
  Machine machine;
  std::deque<CommandQueue> queues;
  bool sealed = false;
  std::optional<int64_t> abandoned_at;
  std::optional<Fault> fault;
  sc_core::sc_event stopped;
};

Datapath::Datapath(const sc_core::sc_module_name& name, const spec::Target& target,
                   const DatapathOptions& options)
    : sc_module(name), parts_(std::make_unique<Parts>(external, target, options)) {
  external.register_invalidate_direct_mem_ptr(this, &Datapath::forget_direct_access);
  memory.register_b_transport(this, &Datapath::transport);
  memory.register_transport_dbg(this, &Datapath::transport_untimed);
}

Datapath::~Datapath() = default;

void Datapath::begin_job() {
  parts_->abandon();
  parts_->abandoned_at.reset();
  parts_->fault.reset();
  Machine& machine = parts_->machine;
  machine.timeline.restart();
  machine.memories.forget_writes();
  machine.fabric.clear();
  machine.scoreboard.clear();
  machine.hazards.clear();
  machine.recorder.clear();
  machine.jitter.restart();
  for (CrossbarBank& bank : machine.crossbars) bank.begin_job();
  for (IssueWindow& window : machine.windows) window.clear();
}

void Datapath::set_base(uint16_t entry, uint32_t address, uint32_t bytes) {
  ensure(entry >= spec::base::constants && entry < spec::base::count, "an entry of the table");
  parts_->machine.memories.set_base(entry, address, bytes);
}

void Datapath::start_queue(uint32_t queue, uint32_t address, uint32_t bytes) {
  if (parts_->fault) return;
  if (parts_->abandoned_at) begin_job();  // The old job's claims and waits would never end.
  if (queue < parts_->queues.size()) {
    parts_->queues[queue].start(address, bytes);
  } else {
    parts_->stop({"bad-command", fmt::format("queue {} was started, but there are {}", queue,
                                             parts_->queues.size())});
  }
}

void Datapath::seal() {
  parts_->sealed = true;
  parts_->review();
}

void Datapath::reset() {
  parts_->abandon();
  parts_->fault.reset();
  parts_->machine.memories.clear_bases();
}

void Datapath::inject(Injection injection, int64_t skip) {
  parts_->machine.injections[injection] = skip;
}

bool Datapath::idle() const { return parts_->machine.busy_queues == 0; }

const std::optional<Fault>& Datapath::fault() const { return parts_->fault; }

const sc_core::sc_event& Datapath::stopped() const { return parts_->stopped; }

int64_t Datapath::commands_started() const {
  return std::ssize(parts_->machine.scoreboard.executions());
}

spec::Counters Datapath::counters(int64_t cycles) const {
  return parts_->machine.recorder.counters(parts_->machine.scoreboard, parts_->latest(), cycles);
}

void Datapath::set_debug(const spec::DebugOptions& options) {
  parts_->machine.recorder.set_debug(options);
}

spec::DebugLog Datapath::debug_log() const {
  return parts_->machine.recorder.debug_log(parts_->machine.scoreboard, parts_->latest());
}

void Datapath::transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  if (payload.get_byte_enable_ptr() != nullptr) {
    payload.set_response_status(tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
    return;
  }
  const BusAccess access = access_of(payload);
  const std::optional<int64_t> latency = perform(parts_->machine, access);
  payload.set_response_status(latency ? tlm::TLM_OK_RESPONSE : tlm::TLM_ADDRESS_ERROR_RESPONSE);
  if (!latency) return;
  const Clock& clock = parts_->clock;
  delay += clock.time_of(*latency + book(parts_->machine, access, clock.cycles_in(delay)));
}

unsigned Datapath::transport_untimed(tlm::tlm_generic_payload& payload) {
  if (payload.get_address() >= spec::external_base) {
    const auto begin = static_cast<int64_t>(payload.get_address());
    // Blocking transport may wait, which a debug access must not.
    if (!parts_->port.direct(begin, begin + payload.get_data_length(), payload.is_write())) {
      if (payload.is_write()) {
        parts_->machine.memories.mark_written({{}, Extent(begin, payload.get_data_length())});
      }
      return external->transport_dbg(payload);
    }
  }
  return perform(parts_->machine, access_of(payload)) ? payload.get_data_length() : 0;
}

void Datapath::forget_direct_access(sc_dt::uint64 /*first*/, sc_dt::uint64 /*last*/) {
  parts_->port.forget_grants();
}

}  // namespace slipway::platform
