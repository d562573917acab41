#pragma once

#include <filesystem>
#include <string_view>

#include "support/bytes.hpp"

namespace slipway {

/// The whole of a file. Refuses, naming the file and the cause, one that cannot be read.
/// Refuses one of more than `most_bytes` with "too-large".
Bytes read_file(const std::filesystem::path& path, int64_t most_bytes = int64_t{4} << 30);

/// Replaces a file in one step: whenever the process dies, `path` is whole or as it was.
/// Creates missing folders. Refuses with the system's reason, such as a full disk.
void write_file(const std::filesystem::path& path, ByteView contents);
void write_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace slipway
