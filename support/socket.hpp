#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <utility>

#include "support/descriptor.hpp"

// Stream sockets. An address is "unix:PATH", "tcp:HOST:PORT", or "tcp:PORT" for loopback; any other
// is refused with "bad-address". No socket is inherited by child processes.

namespace slipway {

/// Throws Failure("unreachable") with the system's reason.
Descriptor connect_to(const std::string& address, std::chrono::milliseconds patience);

std::pair<Descriptor, Descriptor> socket_pair();

/// Whether the other end has closed, without waiting. Unread data does not hide that.
bool has_hung_up(int socket);

class Listener {
 public:
  /// A Unix socket is for its owner alone, and replaces only a socket that nothing listens on.
  /// Refuses with "cannot-listen".
  explicit Listener(const std::string& address);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  /// With the port that the system chose, if 0 was asked for.
  const std::string& address() const { return address_; }
  int get() const { return socket_.get(); }

  /// Waits for a client. Not open if the client left first, or a signal came.
  Descriptor accept() const;

  /// For a forked process: closes the socket, and leaves its file to the parent.
  void disown();

 private:
  Descriptor socket_;
  std::string address_;
  std::filesystem::path file_;
};

}  // namespace slipway
