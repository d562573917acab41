#include "platform/device/gdb_link.hpp"

#include <fmt/core.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstdint>

#include "support/text.hpp"

namespace slipway::platform {
namespace {

std::string packet_checksum(std::string_view packet) {
  uint8_t sum = 0;
  for (const char character : packet) sum += character;
  return fmt::format("{:02x}", sum);
}

}  // namespace

std::optional<char> GdbLink::next_character() {
  char character = 0;
  if (TEMP_FAILURE_RETRY(::recv(socket(), &character, 1, 0)) != 1) return std::nullopt;
  return character;
}

bool GdbLink::has_news() {
  char character = 0;
  while (true) {
    const ssize_t count = ::recv(socket(), &character, 1, MSG_PEEK | MSG_DONTWAIT);
    if (count < 0) return errno != EAGAIN && errno != EINTR;
    if (count == 0 || character != '+') return true;
    next_character();  // An acknowledgement.
  }
}

std::optional<std::string> GdbLink::receive() {
  while (std::optional<char> character = next_character()) {
    if (character == interruption[0]) return std::string(interruption);
    if (character != '$') continue;
    std::string packet;
    while ((character = next_character()) && character != '#') {
      if (packet.size() <= longest_packet) packet += *character;
    }
    const std::string checksum = {next_character().value_or(0), next_character().value_or(0)};
    const bool intact =
        packet.size() <= longest_packet && lower_case(checksum) == packet_checksum(packet);
    send_raw(intact ? "+" : "-");
    if (intact) return packet;
  }
  return std::nullopt;
}

void GdbLink::send(std::string_view packet) {
  send_raw(fmt::format("${}#{}", packet, packet_checksum(packet)));
}

/// A debugger that has gone is noticed by the next `receive`.
void GdbLink::send_raw(std::string_view text) {
  ::send(socket(), text.data(), text.size(), MSG_NOSIGNAL);
}

}  // namespace slipway::platform
