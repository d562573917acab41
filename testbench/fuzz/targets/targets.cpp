#include "testbench/fuzz/targets/targets.hpp"

#include "support/error.hpp"
#include "support/files.hpp"

namespace slipway::fuzz {

std::vector<Target> all_targets() {
  std::vector<Target> all;
  for (const auto& some : {model_targets(), file_targets(), device_targets()}) {
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

bool accepts(const Target& target, ByteView input) {
  try {
    target.run(input);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::vector<Bytes> source_files(const std::vector<std::string>& paths) {
  std::vector<Bytes> files;
  files.reserve(paths.size());
  for (const std::string& path : paths) files.push_back(read_file(SLIPWAY_SOURCE "/" + path));
  return files;
}

}  // namespace slipway::fuzz
