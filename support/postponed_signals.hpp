#pragma once

#include <csignal>

namespace slipway {

/// Postpones Ctrl-C and termination while it lives, so that files are finished or removed.
class PostponedSignals {
 public:
  PostponedSignals() {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, number);
    pthread_sigmask(SIG_BLOCK, &signals, &previous_);
  }
  ~PostponedSignals() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }
  PostponedSignals(const PostponedSignals&) = delete;
  PostponedSignals& operator=(const PostponedSignals&) = delete;

 private:
  sigset_t previous_{};
};

}  // namespace slipway
