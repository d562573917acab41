// Finding programs, quoting their arguments, and running them to the end.

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "support/memory_file.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace slipway {
namespace {

std::string shell_word(const std::string& word) {
  constexpr std::string_view safe =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
  if (!word.empty() && word.find_first_not_of(safe) == std::string::npos) return word;
  return "'" + join(split(word, '\''), "'\\''") + "'";
}

}  // namespace

ProcessOutput run_process(ProcessOptions options, std::string_view input) {
  const std::array streams{MemoryFile(input), MemoryFile(), MemoryFile()};
  for (int number = 0; number < 3; ++number) {
    options.descriptors.push_back({streams[number].descriptor(), number});
  }
  const ExitStatus status = Process(options).wait();
  return {status, streams[1].contents(), streams[2].contents()};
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
