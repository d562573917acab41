#include "platform/npu/control_core.hpp"

#include <algorithm>
#include <utility>

namespace slipway::platform {
namespace {

using Step = riscv::Hart::Step;

/// How far the core may run ahead, and so how late it may see an interrupt.
constexpr int64_t quantum_cycles = 256;
constexpr uint32_t empty_address = 0x0DEAD000;

/// Those of a short in-order pipeline.
int cycles_of(Step step, spec::Target::Core core) {
  switch (step) {
    case Step::load: return core.access_cycles > 0 ? core.access_cycles : 2;
    case Step::store: return std::max(core.access_cycles, 1);
    case Step::misaligned: return std::max(core.access_cycles, 3);
    case Step::jump: return core.jump_cycles;
    case Step::multiply:
    case Step::interrupt:
    case Step::exception: return 3;
    case Step::divide: return 34;
    default: return 1;
  }
}

std::span<uint8_t> low_bytes_of(uint32_t& value, int count) {
  return {reinterpret_cast<uint8_t*>(&value), static_cast<size_t>(count)};
}

}  // namespace

ControlCore::ControlCore(const sc_core::sc_module_name& name, const Clock& clock,
                         spec::Target::Core timing, Port port)
    : sc_module(name), clock_(clock), timing_(timing), port_(std::move(port)) {
  SC_THREAD(run);
}

void ControlCore::start(uint32_t entry) {
  running_ = true;
  restart_at_ = entry & ~1U;
  changed_.notify(sc_core::SC_ZERO_TIME);
}

void ControlCore::stop() {
  running_ = false;
  derailed_ = false;
  changed_.notify(sc_core::SC_ZERO_TIME);
}

void ControlCore::set_interrupt(bool level) {
  hart_.external_interrupt = level;
  if (level) changed_.notify(sc_core::SC_ZERO_TIME);
}

void ControlCore::derail() {
  derailed_ = running_;
  changed_.notify(sc_core::SC_ZERO_TIME);
}

std::span<uint8_t> ControlCore::memory_at(uint64_t address, uint64_t bytes) const {
  const uint64_t offset = address - SLIPWAY_CONTROL_MEMORY;
  const std::span<uint8_t> all = memory_.bytes();
  if (offset >= all.size() || bytes > all.size() - offset) return {};
  return all.subspan(offset, bytes);
}

void ControlCore::run() {
  while (true) {
    while (!running_) wait(changed_);
    if (restart_at_) {
      const bool level = hart_.external_interrupt;
      hart_ = riscv::Hart(*this, *std::exchange(restart_at_, std::nullopt));
      hart_.external_interrupt = level;
      timer_ = {};
      cycles_ahead_ = 0;
    }
    if (std::exchange(derailed_, false)) hart_.pc = empty_address;
    tell_time();
    if (before_step) before_step();
    run_one_step();
  }
}

void ControlCore::run_one_step() {
  const uint32_t pc = hart_.pc;
  const uint64_t retired = hart_.retired;
  const Step step = hart_.step();
  instructions_ += hart_.retired - retired;
  cycles_ahead_ += cycles_of(step, timing_);

  locked_up_ = step == Step::exception && pc == hart_.trap_vector();
  if (step == Step::wait || locked_up_ || cycles_ahead_ >= quantum_cycles) catch_up();
  if (locked_up_ && !is_disturbed()) port_.lock_up();
  while (locked_up_ && !is_disturbed()) wait(changed_);
  if (step == Step::wait) sleep();
}

void ControlCore::tell_time() {
  hart_.cycles = clock_.now() + cycles_ahead_;
  hart_.time = timer_.time_at(hart_.cycles);
  hart_.timer_interrupt = timer_.cycles_left(hart_.cycles) == 0;
}

/// Until an interrupt is both pending and enabled.
void ControlCore::sleep() {
  for (tell_time(); !is_disturbed() && !hart_.wakes(); tell_time()) {
    const std::optional<uint64_t> left = timer_.cycles_left(hart_.cycles);
    if (left && hart_.listens_to_timer()) {
      wait(clock_.time_of(static_cast<int64_t>(std::min<uint64_t>(*left, UINT32_MAX))), changed_);
    } else {
      wait(changed_);
    }
  }
}

void ControlCore::catch_up() {
  if (cycles_ahead_ > 0) wait(clock_.time_of(std::exchange(cycles_ahead_, 0)));
}

bool ControlCore::access(bool is_write, uint32_t address, std::span<uint8_t> bytes) {
  if (const std::span<uint8_t> own = memory_at(address, bytes.size()); !own.empty()) {
    std::ranges::copy(is_write ? bytes : own, is_write ? own.begin() : bytes.begin());
    return true;
  }
  catch_up();
  if (!running_ || restart_at_) return true;  // A reset overtook this instruction.
  sc_core::sc_time delay;
  const bool succeeded = port_.access(is_write, address, bytes, delay);
  cycles_ahead_ += clock_.cycles_in(delay);
  return succeeded;
}

std::optional<uint32_t> ControlCore::fetch(uint32_t address) {
  const std::span<uint8_t> half = memory_at(address, 2);
  if (half.empty()) return address >= SLIPWAY_EXTERNAL ? load(address, 2) : std::nullopt;
  return half[0] | half[1] << 8;
}

bool ControlCore::is_memory(uint32_t address) const {
  return address >= SLIPWAY_L2 || !memory_at(address, 1).empty();
}

std::optional<uint32_t> ControlCore::load(uint32_t address, int bytes) {
  if (bytes == 4 && riscv::MachineTimer::holds(address)) return timer_.read(address, hart_.cycles);
  uint32_t value = 0;
  if (!access(false, address, low_bytes_of(value, bytes))) return std::nullopt;
  return value;
}

bool ControlCore::store(uint32_t address, int bytes, uint32_t value) {
  if (bytes == 4 && riscv::MachineTimer::holds(address)) {
    timer_.write(address, value, hart_.cycles);
    return true;
  }
  if (!access(true, address, low_bytes_of(value, bytes))) return false;
  if (on_store) on_store(address, value);
  return true;
}

}  // namespace slipway::platform
