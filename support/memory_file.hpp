#pragma once

#include <string>
#include <string_view>

#include "support/descriptor.hpp"

namespace slipway {

/// A file that lives in memory and has no name, so nothing is left behind when a process dies.
/// Unlike a pipe, it never blocks its writer.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view contents = {});

  int descriptor() const { return file_.get(); }
  std::string contents() const;

 private:
  Descriptor file_;
};

}  // namespace slipway
