#include "host/transport/device_program.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <vector>

#include "support/error.hpp"
#include "support/process.hpp"

namespace slipway::host {

std::filesystem::path device_program() {
  constexpr const char* name = "slipway-device";
  const char* chosen = std::getenv("SLIPWAY_DEVICE_PROGRAM");
  if (chosen != nullptr && *chosen != '\0') return chosen;

  std::error_code ignored;
  std::vector<std::filesystem::path> folders;
  Dl_info self{};
  if (::dladdr(reinterpret_cast<void*>(&device_program), &self) != 0 &&
      std::string_view(self.dli_fname).find("libslipway") != std::string_view::npos) {
    folders.push_back(std::filesystem::canonical(self.dli_fname, ignored).parent_path() / "../bin");
  }
  folders.push_back(this_program().parent_path());
  for (const std::filesystem::path& folder : folders) {
    if (std::filesystem::exists(folder / name, ignored)) return folder / name;
  }
  if (const auto found = find_program(name)) return *found;
  throw Refusal("missing-program",
                "{} is neither in {} nor on PATH; set SLIPWAY_DEVICE_PROGRAM to its path", name,
                folders.front().lexically_normal().string());
}

}  // namespace slipway::host
