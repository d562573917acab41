#include "platform/device/heartbeat.hpp"

#include <cstdlib>

#include "support/error.hpp"
#include "support/socket.hpp"

namespace slipway::platform {

Heartbeat::Heartbeat(spec::protocol::Channel& channel)
    : channel_(channel), thread_(&Heartbeat::run, this) {}

Heartbeat::~Heartbeat() {
  {
    const std::lock_guard lock(mutex_);
    ended_ = true;
  }
  ending_.notify_one();
  thread_.join();
}

void Heartbeat::start() {
  const std::lock_guard lock(mutex_);
  serving_ = true;
  commands_started_ = 0;
}

void Heartbeat::stop() {
  const std::lock_guard lock(mutex_);
  serving_ = false;
}

void Heartbeat::run() {
  using namespace std::chrono_literals;
  std::unique_lock lock(mutex_);
  while (!ending_.wait_for(lock, 100ms, [this] { return ended_; })) {
    if (!serving_) continue;
    if (has_hung_up(channel_.socket())) std::_Exit(0);
    try {
      channel_.send(spec::protocol::Type::working, spec::protocol::pack(commands_started_.load()));
    } catch (const Failure&) {
      std::_Exit(0);
    }
  }
}

}  // namespace slipway::platform
