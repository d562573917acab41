#include "support/socket.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <memory>
#include <vector>

#include "support/error.hpp"

namespace slipway {
namespace {

constexpr std::string_view unix_scheme = "unix:";
constexpr std::string_view tcp_scheme = "tcp:";

struct Endpoint {
  sockaddr_storage storage{};
  socklen_t length = 0;

  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
  Descriptor new_socket() const {
    return Descriptor(::socket(storage.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  }
};

Endpoint unix_endpoint(const std::string& path) {
  sockaddr_un local{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof local.sun_path) {
    throw Refusal("bad-address", "\"unix:{}\": a socket's path has 1 to {} bytes", path,
                  sizeof local.sun_path - 1);
  }
  path.copy(local.sun_path, path.size());
  Endpoint endpoint{.length = sizeof local};
  std::memcpy(&endpoint.storage, &local, sizeof local);
  return endpoint;
}

std::vector<Endpoint> tcp_endpoints(const std::string& place) {
  const size_t colon = place.rfind(':');
  std::string host = colon == std::string::npos ? "127.0.0.1" : place.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const std::string port = place.substr(colon + 1);
  uint16_t number = 0;
  const auto parsed = std::from_chars(port.data(), port.data() + port.size(), number);
  if (host.empty() || parsed.ec != std::errc() || parsed.ptr != port.data() + port.size()) {
    throw Refusal("bad-address", "\"tcp:{}\": expected tcp:HOST:PORT, with a port up to 65535",
                  place);
  }
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = ::getaddrinfo(host.c_str(), port.c_str(), &hints, &found); error != 0) {
    throw Failure("unreachable", "tcp:{}: {}", place, ::gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, ::freeaddrinfo);
  std::vector<Endpoint> endpoints;
  for (const addrinfo* item = found; item != nullptr; item = item->ai_next) {
    endpoints.push_back({.length = item->ai_addrlen});
    std::memcpy(&endpoints.back().storage, item->ai_addr, item->ai_addrlen);
  }
  return endpoints;
}

std::vector<Endpoint> endpoints_of(const std::string& address) {
  if (address.starts_with(unix_scheme)) return {unix_endpoint(address.substr(unix_scheme.size()))};
  if (address.starts_with(tcp_scheme)) return tcp_endpoints(address.substr(tcp_scheme.size()));
  throw Refusal("bad-address", "\"{}\" is not an address; use unix:PATH or tcp:HOST:PORT", address);
}

void set_option(int socket, int level, int option, int value) {
  ::setsockopt(socket, level, option, &value, sizeof value);
}

/// Sends small messages at once, and notices within a minute a peer whose machine has gone.
/// A Unix socket refuses these options, and needs neither.
void tune_for_requests(int socket) {
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, 20);
  set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 10);
  set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, 3);
}

void remove_if_stale(const std::filesystem::path& file, const Endpoint& endpoint) {
  std::error_code ignored;
  if (!std::filesystem::is_socket(file, ignored)) return;
  const Descriptor probe = endpoint.new_socket();
  if (::connect(probe.get(), endpoint.get(), endpoint.length) != 0 && errno == ECONNREFUSED) {
    std::filesystem::remove(file, ignored);
  }
}

std::string bound_tcp_address(int socket) {
  Endpoint bound{.length = sizeof bound.storage};
  ::getsockname(socket, reinterpret_cast<sockaddr*>(&bound.storage), &bound.length);
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  ::getnameinfo(bound.get(), bound.length, host.data(), host.size(), port.data(), port.size(),
                NI_NUMERICHOST | NI_NUMERICSERV);
  return fmt::format("tcp:{}:{}", host.data(), port.data());
}

}  // namespace

Descriptor connect_to(const std::string& address, std::chrono::milliseconds patience) {
  const timeval limit{.tv_sec = patience.count() / 1000, .tv_usec = patience.count() % 1000 * 1000};
  int error = 0;
  for (const Endpoint& endpoint : endpoints_of(address)) {
    Descriptor socket = endpoint.new_socket();
    ::setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    if (socket.is_open() && ::connect(socket.get(), endpoint.get(), endpoint.length) == 0) {
      tune_for_requests(socket.get());
      return socket;
    }
    error = errno == EINPROGRESS ? ETIMEDOUT : errno;
  }
  throw Failure("unreachable", "cannot connect to {}: {}", address, std::strerror(error));
}

std::pair<Descriptor, Descriptor> socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Failure("unreachable", "cannot create a socket: {}", std::strerror(errno));
  }
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

bool has_hung_up(int socket) {
  pollfd watched{.fd = socket, .events = POLLRDHUP};
  return ::poll(&watched, 1, 0) > 0;
}

Listener::Listener(const std::string& address) : address_(address) {
  const Endpoint endpoint = endpoints_of(address).front();
  const bool is_file = address.starts_with(unix_scheme);
  socket_ = endpoint.new_socket();
  if (is_file) {
    remove_if_stale(address.substr(unix_scheme.size()), endpoint);
    ::fchmod(socket_.get(), S_IRUSR | S_IWUSR);  // The file is born with the socket's mode.
  } else {
    set_option(socket_.get(), SOL_SOCKET, SO_REUSEADDR, 1);
  }
  if (::bind(socket_.get(), endpoint.get(), endpoint.length) != 0 ||
      ::listen(socket_.get(), SOMAXCONN) != 0) {
    throw Refusal("cannot-listen", "cannot listen on {}: {}", address, std::strerror(errno));
  }
  if (is_file) {
    file_ = std::filesystem::absolute(address.substr(unix_scheme.size()));
  } else {
    address_ = bound_tcp_address(socket_.get());
  }
}

Listener::~Listener() {
  if (!file_.empty()) ::unlink(file_.c_str());
}

Descriptor Listener::accept() const {
  Descriptor client(::accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  if (client.is_open()) tune_for_requests(client.get());
  return client;
}

void Listener::disown() {
  socket_.close();
  file_.clear();
}

}  // namespace slipway
