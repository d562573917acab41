#include "support/shared_bytes.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "support/error.hpp"
#include "support/pieces.hpp"

namespace slipway {
namespace {

/// Fewer are quick to copy, and a process with many small recipes would run out of descriptors.
constexpr size_t fewest_bytes_in_file = size_t{8} << 20;
constexpr int seals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE;

void require_memory(bool succeeded) {
  if (succeeded) return;
  throw Failure("out-of-memory", "cannot keep the weights in memory: {}", std::strerror(errno));
}

}  // namespace

void SharedBytes::Writer::expect(size_t bytes) {
  if (file_.is_open() || !few_.empty()) return;
  if (bytes < fewest_bytes_in_file) return few_.reserve(bytes);
  file_ = Descriptor(::memfd_create("slipway", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  require_memory(file_.is_open());
}

void SharedBytes::Writer::write(size_t offset, ByteView bytes) {
  if (!file_.is_open()) {
    few_.resize(std::max(few_.size(), offset + bytes.size()));
    std::ranges::copy(bytes, few_.data() + offset);
    return;
  }
  while (!bytes.empty()) {
    const ssize_t written =
        ::pwrite(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    require_memory(written > 0 || errno == EINTR);
    if (written < 0) continue;
    bytes = bytes.subspan(written);
    offset += written;
  }
}

SharedBytes SharedBytes::Writer::finish(size_t size) {
  if (file_.is_open()) {
    require_memory(::ftruncate(file_.get(), static_cast<off_t>(size)) == 0 &&
                   ::fcntl(file_.get(), F_ADD_SEALS, seals) == 0);
  } else {
    few_.resize(size);
  }
  SharedBytes bytes;
  bytes.store_ = std::make_shared<const Store>(Store{std::move(few_), std::move(file_)});
  bytes.size_ = size;
  return bytes;
}

SharedBytes::SharedBytes(ByteView bytes) {
  Writer writer;
  writer.expect(bytes.size());
  writer.write(0, bytes);
  *this = writer.finish(bytes.size());
}

bool SharedBytes::all_parts(const std::function<bool(ByteView)>& visit) const {
  if (empty()) return true;
  return store_->file.is_open() ? all_parts_of(descriptor(), size_, visit) : visit(store_->few);
}

Bytes SharedBytes::copy() const {
  Pieces pieces;
  pieces.append(*this);
  return pieces.joined();
}

bool is_sealed_file(int descriptor, size_t size) {
  const int present = ::fcntl(descriptor, F_GET_SEALS);
  struct stat status{};
  return present >= 0 && (present & seals) == seals && ::fstat(descriptor, &status) == 0 &&
         static_cast<size_t>(status.st_size) == size;
}

bool all_parts_of(int descriptor, size_t size, const std::function<bool(ByteView)>& visit) {
  // Mapping is cheaper than reading, and a window at a time keeps the process small.
  constexpr size_t window_bytes = size_t{4} << 20;
  for (size_t offset = 0; offset < size; offset += window_bytes) {
    const size_t bytes = std::min(window_bytes, size - offset);
    void* window = ::mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE | MAP_POPULATE, descriptor,
                          static_cast<off_t>(offset));
    require_memory(window != MAP_FAILED);
    const auto unmap = [bytes](void* first) { ::munmap(first, bytes); };
    const std::unique_ptr<void, decltype(unmap)> owner(window, unmap);
    if (!visit({static_cast<const uint8_t*>(window), bytes})) return false;
  }
  return true;
}

}  // namespace slipway
