#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "reports/sweep/results.hpp"
#include "sweeps/matrix/matrix.hpp"

namespace slipway::sweeps {

/// What a sweep file says of the cases that match `when`.
struct Rule {
  Pattern when;
  YamlNode keys;  ///< A map of options, limits, budgets and an expected failure.
};

struct SweepFile {
  std::string name;
  std::filesystem::path folder;  ///< Absolute. The file's paths are relative to it.
  Matrix matrix;
  std::vector<Rule> rules;  ///< The file's own keys come first, as a rule for every case.
  std::vector<std::string> plots;
  std::filesystem::path compare;
  std::vector<std::string> devices;  ///< The addresses of a pool of running devices.
  std::vector<std::string> warnings;
};

/// Refuses, with the line, whatever is wrong in the file itself. Files that it names are not read.
SweepFile read_sweep_file(const std::filesystem::path& path);

/// Refuses a name that is not a figure of the result record. `where` starts the message.
void check_figure(const std::string& name, const std::string& where);

/// Applies the budgets and the expected failure of the rules that match the case.
void judge(const SweepFile& sweep, reports::Case& each);

}  // namespace slipway::sweeps
