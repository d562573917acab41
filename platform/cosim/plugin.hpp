#pragma once

#include <slipway/rtl_plugin.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace slipway::platform {

/// A Verilated block's shared library. It stays loaded until the process ends.
class Plugin {
 public:
  /// Refuses with "bad-plugin" a file that is not a plug-in of this version.
  explicit Plugin(const std::filesystem::path& path);

  const std::string& path() const { return path_; }
  const slipway_rtl_plugin& entry() const { return *entry_; }
  std::string_view kind() const { return entry_->kind; }

 private:
  std::string path_;
  const slipway_rtl_plugin* entry_ = nullptr;
};

/// Slipway's own block of this name, such as "dma-64". Refuses with "no-rtl" one that is missing.
std::filesystem::path built_in_plugin(const std::string& name);

}  // namespace slipway::platform
