#pragma once

#include <cstdint>
#include <vector>

#include "platform/memory/place.hpp"
#include "platform/queues/scoreboard.hpp"

namespace slipway::platform {

/// The bytes that commands in flight hold. A claim lapses by itself when its command ends.
class Hazards {
 public:
  Hazards(const spec::Target& target, const Scoreboard& scoreboard);

  /// Throws a Violation if a command in flight, `owner` included, holds one of these bytes and
  /// either of the two writes it.
  void claim(ExecutionId owner, const Access& access, bool write);

  void clear();

 private:
  struct Claim {
    ExecutionId owner;
    Extent extent;
  };
  struct Claims {
    std::vector<Claim> reads;
    std::vector<Claim> writes;
  };

  void check(ExecutionId owner, const Access& access, bool write, bool against_writes);

  const spec::Target& target_;
  const Scoreboard& scoreboard_;
  std::vector<Claims> claims_;  ///< By place.
};

}  // namespace slipway::platform
