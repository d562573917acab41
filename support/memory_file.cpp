#include "support/memory_file.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "support/error.hpp"

namespace slipway {

MemoryFile::MemoryFile(std::string_view contents) : file_(::memfd_create("slipway", MFD_CLOEXEC)) {
  const auto size = static_cast<ssize_t>(contents.size());
  if (!file_.is_open() || (size > 0 && ::pwrite(file_.get(), contents.data(), size, 0) != size)) {
    throw Failure("system-error", "cannot make a file in memory: {}", std::strerror(errno));
  }
}

std::string MemoryFile::contents() const {
  std::string contents;
  std::array<char, 65536> block{};
  while (true) {
    const auto offset = static_cast<off_t>(contents.size());
    const ssize_t count = ::pread(file_.get(), block.data(), block.size(), offset);
    if (count <= 0) return contents;
    contents.append(block.data(), count);
  }
}

}  // namespace slipway
