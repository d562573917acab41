#pragma once

#include <map>
#include <optional>
#include <vector>

#include "compiler/compile.hpp"

namespace slipway::compiler {

/// The part of one cluster's L2 that holds copies of external memory. Space is handed out in a
/// ring, so a copy overwrites what has been idle longest, and the channel that makes it can run
/// ahead of the tiles by the ring's whole size: across regions, that is weight prefetching.
class StagingRing {
 public:
  static constexpr int64_t alignment = 64;

  struct Space {
    int64_t offset = 0;
    int64_t last_reader = -1;  ///< The latest task that reads what was there before.
  };

  explicit StagingRing(int cluster) : cluster_(cluster) {}

  /// The next region may use L2 below `free_bytes`. It finds nothing of the last one's.
  void begin_region(int region, int64_t free_bytes);

  /// Space for the block that the caller knows as `key`.
  Space allocate(int64_t key, int64_t bytes);

  /// Where the block is, unless it was never there or has been overwritten.
  std::optional<int64_t> find(int64_t key) const;

  void note_reader(int64_t offset, int64_t task) { held_.at(offset).last_reader = task; }

  /// What each region has held.
  const std::vector<Report::Tenant>& tenants() const { return tenants_; }

 private:
  struct Held {
    int64_t end;
    int64_t key;
    int region;
    int64_t last_reader = -1;
  };
  void record_tenant(int64_t offset, int64_t bytes, int free_since);

  int cluster_;
  int region_ = 0;
  int64_t next_ = 0;
  int64_t free_bytes_ = 0;
  /// The least that has been free during this lap. What lies above held a tensor more recently
  /// than the start of the ring held a copy.
  int64_t lap_limit_ = INT64_MAX;
  std::map<int64_t, Held> held_;        ///< By offset.
  std::map<int64_t, int64_t> offsets_;  ///< By key.
  std::vector<Report::Tenant> tenants_;
};

}  // namespace slipway::compiler
