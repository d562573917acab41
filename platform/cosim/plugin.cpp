#include "platform/cosim/plugin.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <vector>

#include "support/error.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace slipway::platform {

Plugin::Plugin(const std::filesystem::path& path) : path_(path) {
  // Each plug-in has its own copy of Verilator's runtime, and the same names for its classes.
  void* library = ::dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw Refusal("bad-plugin", "cannot load the plug-in {}", ::dlerror());
  entry_ = static_cast<const slipway_rtl_plugin*>(::dlsym(library, SLIPWAY_RTL_PLUGIN_SYMBOL));
  if (entry_ == nullptr) {
    throw Refusal("bad-plugin", "{} is not an RTL plug-in; build one with slipway_add_rtl_plugin",
                  path_);
  }
  if (entry_->version != SLIPWAY_RTL_PLUGIN_VERSION) {
    throw Refusal("bad-plugin", "{} has version {} of the plug-in interface, and this Slipway {}",
                  path_, entry_->version, SLIPWAY_RTL_PLUGIN_VERSION);
  }
}

std::filesystem::path built_in_plugin(const std::string& name) {
  const std::filesystem::path folder = this_program().parent_path().parent_path() / "lib/slipway";
  std::vector<std::string> built;
  std::error_code ignored;
  for (const auto& file : std::filesystem::directory_iterator(folder, ignored)) {
    if (file.path().extension() != ".so") continue;
    if (file.path().stem() == name) return file.path();
    built.push_back(file.path().stem());
  }
  if (built.empty()) {
    throw Refusal("no-rtl",
                  "this Slipway was built without its RTL; install Verilator 5 (apt-get install "
                  "verilator zlib1g-dev), then run cmake and build again");
  }
  std::ranges::sort(built);
  throw Refusal("rtl-mismatch",
                "the target needs the block {}, and Slipway has {}; build that size with "
                "slipway_add_rtl_plugin and give --rtl its path",
                name, join(built, ", "));
}

}  // namespace slipway::platform
