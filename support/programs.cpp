// Finding programs, quoting their arguments, and running them to the end.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "support/descriptor.hpp"
#include "support/error.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace slipway {
namespace {

/// Unlike a pipe, a file in memory never blocks its writer.
Descriptor memory_file(std::string_view contents) {
  Descriptor file(::memfd_create("slipway", MFD_CLOEXEC));
  const auto size = static_cast<ssize_t>(contents.size());
  if (!file.is_open() || (size > 0 && ::pwrite(file.get(), contents.data(), size, 0) != size)) {
    throw Failure("system-error", "cannot make a file in memory: {}", std::strerror(errno));
  }
  return file;
}

std::string contents_of(const Descriptor& file) {
  std::string contents;
  std::array<char, 65536> block{};
  while (true) {
    const auto offset = static_cast<off_t>(contents.size());
    const ssize_t count = ::pread(file.get(), block.data(), block.size(), offset);
    if (count <= 0) return contents;
    contents.append(block.data(), count);
  }
}

std::string shell_word(const std::string& word) {
  constexpr std::string_view safe =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
  if (!word.empty() && word.find_first_not_of(safe) == std::string::npos) return word;
  return "'" + join(split(word, '\''), "'\\''") + "'";
}

}  // namespace

ProcessOutput run_process(ProcessOptions options, std::string_view input) {
  const std::array streams{memory_file(input), memory_file({}), memory_file({})};
  for (int number = 0; number < 3; ++number) {
    options.descriptors.push_back({streams[number].get(), number});
  }
  const ExitStatus status = Process(options).wait();
  return {status, contents_of(streams[1]), contents_of(streams[2])};
}

std::filesystem::path this_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::optional<std::filesystem::path> find_program(const std::string& name) {
  const char* folders = std::getenv("PATH");
  for (const std::string& folder : split(folders != nullptr ? folders : "/usr/bin:/bin", ':')) {
    const auto path = std::filesystem::path(folder) / name;
    if (::access(path.c_str(), X_OK) == 0 && is_regular_file(path)) return absolute(path);
  }
  return std::nullopt;
}

std::string shell_line(const std::vector<std::string>& arguments) {
  std::vector<std::string> words(arguments.size());
  std::ranges::transform(arguments, words.begin(), shell_word);
  return join(words, " ");
}

}  // namespace slipway
