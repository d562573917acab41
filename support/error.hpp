#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace slipway {

/// An error that a user can act on. The message is one line: where, what, and the way out.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  Error(std::string kind, fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)),
        kind_(std::move(kind)) {}

  /// A stable name for the cause, such as "unsupported-operator". Users' scripts match on it.
  const std::string& kind() const { return kind_; }

 private:
  std::string kind_;
};

/// The request cannot be carried out as asked: a bad file, flag or model. Exit status 2.
class Refusal : public Error {
 public:
  using Error::Error;
};

/// It ran and went wrong: a mismatch, a device fault, a hang. Exit status 1.
class Failure : public Error {
 public:
  using Error::Error;
};

/// Throws std::logic_error unless `condition` holds. For bugs in Slipway, never for bad input.
inline void ensure(bool condition, const char* expectation) {
  if (!condition) throw std::logic_error(std::string("internal error: expected ") + expectation);
}

}  // namespace slipway
