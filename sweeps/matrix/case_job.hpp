#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sweeps/matrix/sweep_file.hpp"

namespace slipway::sweeps {

struct CaseLimits {
  double timeout_seconds = 1800;
  int64_t memory_bytes = int64_t{8} << 30;  ///< Resident, with the case's device.
  int64_t retries = 2;                      ///< If the device cannot be opened.
  bool keep_passed = true;  ///< Whether a passing case keeps its module and run folders.
};

/// All that any machine needs to run one case.
struct CaseJob {
  int64_t index = 0;                   ///< In the whole matrix.
  std::string id;                      ///< Names its files. It depends on the case's values alone.
  std::vector<std::string> arguments;  ///< Of `slipway`, with absolute paths.
  std::vector<std::string> inputs;     ///< The files and folders that the arguments name.
  CaseLimits limits;
};

/// The sweep's own keys, then each matching rule's. A later value replaces an earlier one, except
/// that those of a repeatable option add up. `limits` hold where the file sets none.
CaseJob job_of(const SweepFile& sweep, int64_t index, const CaseLimits& limits);

/// Refuses, with its line, a value that its option or limit cannot take.
void check_option(const YamlNode& value);

/// A positive number of seconds, or a size in bytes. `where` starts the message of a refusal.
double parse_timeout(const std::string& text, const std::string& where);
int64_t parse_memory_limit(const std::string& text, const std::string& where);

/// One line of YAML, and back.
std::string to_line(const CaseJob& job);
CaseJob parse_job(std::string_view line, const std::string& file);

}  // namespace slipway::sweeps
