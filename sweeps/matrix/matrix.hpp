#pragma once

#include <map>
#include <string>
#include <vector>

#include "reports/result.hpp"
#include "support/yaml.hpp"

namespace slipway::sweeps {

/// A case's value on each of its axes.
using Params = reports::NamedValues;

inline constexpr int64_t most_cases = 1'000'000;

/// Matches the cases that have, on each of these axes, one of these values.
using Pattern = std::map<std::string, std::vector<std::string>>;
bool matches(const Pattern& pattern, const Params& params);

/// Reads a map from axes to a value or a list. Refuses an axis that is not in `axes`.
Pattern pattern_of(const YamlNode& map, const std::vector<std::string>& axes);

struct Matrix {
  std::vector<std::string> axes;  ///< Those of `matrix`, then those that only `include` has.
  std::vector<Params> cases;      ///< The last axis changes fastest.
};

/// Expands a sweep file's `matrix`, then applies `exclude` and `include`, which may stand in it or
/// beside it, as GitHub Actions does. Refuses no cases, too many, and the same case twice.
Matrix expand_matrix(const YamlNode& root);

/// Refuses a `${NAME}` that is not one of `axes`, anywhere in `node`.
void check_references(const YamlNode& node, const std::vector<std::string>& axes);

/// `node` with each `${AXIS}` replaced. An axis that the case lacks gives nothing.
YamlNode substituted(YamlNode node, const Params& params);

}  // namespace slipway::sweeps
