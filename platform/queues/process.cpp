#include "platform/queues/process.hpp"

#include <systemc>

#include "platform/datapath/clock.hpp"

namespace slipway::platform {

Timeline::Timeline(const spec::Target& target) : period_(Clock(target).time_of(1).value()) {}

int64_t Timeline::now() const {
  return static_cast<int64_t>((sc_core::sc_time_stamp().value() - origin_) / period_);
}

void Timeline::restart() { origin_ = sc_core::sc_time_stamp().value(); }

struct Process::Event : sc_core::sc_event {};

Process::Process(const std::string& name, const Timeline& timeline, std::function<void()> body)
    : timeline_(timeline), body_(std::move(body)), wake_(std::make_unique<Event>()) {
  sc_core::sc_spawn_options options;
  options.set_sensitivity(wake_.get());
  options.set_stack_size(1 << 20);  // Kernels and RTL run on it. Untouched pages cost nothing.
  sc_core::sc_spawn([this] { run(); }, name.c_str(), &options);
}

Process::~Process() = default;

void Process::run() {
  while (true) {
    try {
      interrupted_ = false;
      in_body_ = true;
      body_();
    } catch (const Interruption&) {
      continue;
    }
    in_body_ = false;
    sc_core::wait();
  }
}

void Process::sleep() {
  if (!interrupted_) sc_core::wait();
  if (interrupted_) throw Interruption{};
}

void Process::sleep_until(int64_t cycle) {
  if (interrupted_) throw Interruption{};
  while (timeline_.now() < cycle) {
    wake_at(cycle);
    sleep();
  }
}

void Process::wake_at(int64_t cycle) {
  const uint64_t now = sc_core::sc_time_stamp().value();
  const uint64_t then = timeline_.picoseconds(cycle);
  wake_->notify(sc_core::sc_time::from_value(then > now ? then - now : 0));
}

void Process::interrupt() {
  if (!in_body_) return;
  interrupted_ = true;
  wake_->notify(sc_core::SC_ZERO_TIME);
}

}  // namespace slipway::platform
