#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "platform/cosim/rtl_options.hpp"

namespace slipway::platform {

/// Decides which commands are dumped, and to which file. Blocks run ahead of each other in time,
/// so each has a file of its own.
class Waves {
 public:
  /// Refuses a file that cannot be written.
  explicit Waves(const RtlOptions& options);

  /// Null if commands with this tag are not dumped.
  const std::string* file_for(const spec::Target& target, int queue, uint32_t tag);

 private:
  std::filesystem::path path_;
  std::optional<std::vector<uint32_t>> tags_;
  std::map<int, std::string> files_;
};

}  // namespace slipway::platform
