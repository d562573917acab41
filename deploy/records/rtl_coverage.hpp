#pragma once

#include <filesystem>
#include <string>

#include "reports/result.hpp"
#include "support/temporary_folder.hpp"

namespace slipway::deploy {

/// A temporary folder in which a device leaves the counts of its RTL plug-ins when it ends. Only a
/// plug-in that was Verilated with coverage has any.
class RtlCoverage {
 public:
  const std::filesystem::path& folder() const { return folder_.path(); }

  /// Adds up the counts of all instances, and records the shares of lines and toggles that were
  /// reached. Gives the sums as a file for verilator_coverage, or nothing if there are none.
  std::string collect(reports::Result& result) const;

 private:
  TemporaryFolder folder_;
};

}  // namespace slipway::deploy
