#pragma once

#include <chrono>
#include <csignal>
#include <exception>

namespace slipway::sweeps {

/// Ctrl-C or a request to terminate. Unwinding from it stops whatever was started.
struct Interrupted : std::exception {
  explicit Interrupted(int number) : signal(number) {}
  int signal;
};

/// While it lives, Ctrl-C and termination take effect only in `pause`.
class Interrupts {
 public:
  Interrupts() {
    sigemptyset(&signals_);
    for (const int number : {SIGINT, SIGTERM, SIGCHLD}) sigaddset(&signals_, number);
    struct sigaction hangup{};
    sigaction(SIGHUP, nullptr, &hangup);
    if (hangup.sa_handler != SIG_IGN) sigaddset(&signals_, SIGHUP);  // Unless under nohup.
    std::signal(SIGCHLD, SIG_DFL);  // An ignored one would take children's exit statuses with it.
    pthread_sigmask(SIG_BLOCK, &signals_, &previous_);
  }
  ~Interrupts() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;

  /// Returns after `limit`, or sooner if a child ends. Throws Interrupted.
  void pause(std::chrono::milliseconds limit) const {
    const timespec time{limit.count() / 1000, limit.count() % 1000 * 1'000'000};
    const int number = sigtimedwait(&signals_, nullptr, &time);
    if (number > 0 && number != SIGCHLD) throw Interrupted(number);
  }

  /// Returns after the whole of `length`. Throws Interrupted.
  void sleep(std::chrono::milliseconds length) const {
    using Clock = std::chrono::steady_clock;
    for (const auto end = Clock::now() + length; Clock::now() < end;) {
      pause(std::chrono::ceil<std::chrono::milliseconds>(end - Clock::now()));
    }
  }

 private:
  sigset_t signals_{};
  sigset_t previous_{};
};

}  // namespace slipway::sweeps
