#pragma once

#include <filesystem>
#include <vector>

namespace slipway {

/// A folder's entries, sorted, without the hidden ones. Refuses one that cannot be read.
std::vector<std::filesystem::path> list_folder(const std::filesystem::path& folder);

}  // namespace slipway
