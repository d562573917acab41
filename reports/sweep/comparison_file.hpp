#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "reports/sweep/results.hpp"

namespace slipway::reports {

/// Another tool's figures. Columns named after axes say which cases a row is for.
class ComparisonFile {
 public:
  /// Reads CSV with commas, semicolons or tabs. The header is the first row that names an axis.
  /// Refuses a file without one, two rows for one case, and a figure that is not a plain number.
  ComparisonFile(const std::filesystem::path& path, const std::vector<std::string>& axes);

  /// Fills in `compared` for each case, and returns how many rows are for no case.
  int64_t attach(Sweep& sweep) const;

 private:
  std::vector<std::string> axes_;            ///< Those that the file has.
  std::map<std::string, NamedValues> rows_;  ///< By the values on those axes.
};

}  // namespace slipway::reports
