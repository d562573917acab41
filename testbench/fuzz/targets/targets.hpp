#pragma once

#include <string>
#include <vector>

#include "support/bytes.hpp"

namespace slipway::fuzz {

/// Something that Slipway parses.
struct Target {
  std::string name;

  /// May throw an Error, which is how bad input is answered. Anything else is a finding.
  void (*run)(ByteView input);

  /// Inputs that `run` accepts.
  std::vector<Bytes> (*seeds)();
};

std::vector<Target> model_targets();
std::vector<Target> file_targets();
std::vector<Target> device_targets();

/// Of all three kinds.
std::vector<Target> all_targets();

/// Whether the input ran without an Error.
bool accepts(const Target& target, ByteView input);

/// The contents of files in the source tree.
std::vector<Bytes> source_files(const std::vector<std::string>& paths);

}  // namespace slipway::fuzz
