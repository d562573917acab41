#include "models/files/folder.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace slipway {

std::vector<std::filesystem::path> list_folder(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!entry->path().filename().string().starts_with('.')) paths.push_back(entry->path());
  }
  if (error) throw Refusal("bad-input", "{}: {}", folder.string(), error.message());
  std::ranges::sort(paths);
  return paths;
}

}  // namespace slipway
