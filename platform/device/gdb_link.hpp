#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/descriptor.hpp"

namespace slipway::platform {

/// The packets of GDB's remote serial protocol, over a connected socket.
class GdbLink {
 public:
  static constexpr size_t longest_packet = 4096;
  /// What `receive` gives for Ctrl-C, which comes outside any packet.
  static constexpr std::string_view interruption = "\x03";

  explicit GdbLink(Descriptor socket) : socket_(std::move(socket)) {}

  /// Waits for a packet. Nothing once the debugger has gone.
  std::optional<std::string> receive();
  void send(std::string_view packet);

  /// Whether `receive` has something to give, without waiting.
  bool has_news();
  int socket() const { return socket_.get(); }

 private:
  std::optional<char> next_character();
  void send_raw(std::string_view text);

  Descriptor socket_;
};

}  // namespace slipway::platform
