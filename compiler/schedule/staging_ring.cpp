#include "compiler/schedule/staging_ring.hpp"

#include <algorithm>

#include "support/arithmetic.hpp"

namespace slipway::compiler {

void StagingRing::begin_region(int region, int64_t free_bytes) {
  region_ = region;
  free_bytes_ = free_bytes;
  lap_limit_ = std::min(lap_limit_, free_bytes);
  offsets_.clear();
}

StagingRing::Space StagingRing::allocate(int64_t key, int64_t bytes) {
  if (next_ + bytes > lap_limit_) {
    next_ = 0;
    lap_limit_ = free_bytes_;
  }
  Space space{.offset = next_};
  next_ += round_up(bytes, alignment);

  int free_since = 0;
  auto old = held_.lower_bound(space.offset);
  while (old != held_.end() && old->first < next_) {
    space.last_reader = std::max(space.last_reader, old->second.last_reader);
    free_since = std::max(free_since, old->second.region + 1);
    if (old->second.region == region_) offsets_.erase(old->second.key);
    // Whoever takes the rest of the old block has to know its history too.
    if (old->second.end > next_)
      held_.emplace(next_, Held{old->second.end, -1, old->second.region, old->second.last_reader});
    old = held_.erase(old);
  }
  held_.emplace(space.offset, Held{next_, key, region_});
  offsets_[key] = space.offset;
  record_tenant(space.offset, next_ - space.offset, std::min(free_since, region_));
  return space;
}

std::optional<int64_t> StagingRing::find(int64_t key) const {
  const auto found = offsets_.find(key);
  if (found == offsets_.end()) return std::nullopt;
  return found->second;
}

void StagingRing::record_tenant(int64_t offset, int64_t bytes, int free_since) {
  for (auto tenant = tenants_.rbegin(); tenant != tenants_.rend() && tenant->last_region == region_;
       ++tenant) {
    const int64_t end = tenant->offset + tenant->bytes;
    if (offset >= tenant->offset && offset < end) {  // The region has lapped itself.
      tenant->bytes = std::max(end, offset + bytes) - tenant->offset;
      return;
    }
    if (offset == end && tenant->first_region == free_since) {
      tenant->bytes += bytes;
      return;
    }
  }
  tenants_.push_back({"", true, cluster_, offset, bytes, free_since, region_});
}

}  // namespace slipway::compiler
