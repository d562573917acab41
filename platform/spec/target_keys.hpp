#pragma once

#include <string_view>
#include <variant>
#include <vector>

#include "platform/spec/target.hpp"

namespace slipway::spec {

/// A key of a target file: how its value is written, where it goes, and its limits.
struct TargetKey {
  // clang-format off
  struct Count { int* field; };
  struct Size { int64_t* field; };
  struct Bandwidth { double* field; };
  struct Time { int* field; };
  struct Frequency { double* field; };
  struct Share { double* field; };
  struct Flag { bool* field; };
  struct Topology { Target::Interconnect::Kind* field; };
  struct Ports { int* field; };  ///< A count, or "auto" for two per row of tiles.
  // clang-format on

  std::string_view name;
  std::variant<Count, Size, Bandwidth, Time, Frequency, Share, Flag, Topology, Ports> value;
  double lowest = 0;  ///< In the field's own unit.
  double highest = 0;
};

/// Every key but `name`, bound to the fields of `target`. A key depends only on those before it.
std::vector<TargetKey> keys_of(Target& target);

}  // namespace slipway::spec
