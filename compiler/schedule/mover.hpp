#pragma once

#include <map>
#include <optional>
#include <vector>

#include "compiler/schedule/constant_pool.hpp"
#include "compiler/schedule/staging_ring.hpp"

namespace slipway::compiler {

/// A block to bring into the same slot of one or more tiles.
struct LoadRequest {
  const Operand& operand;
  const Problem::Load& load;
  Block block;
  int64_t key = 0;  ///< The same for the same block of the same load, within a region.
  int64_t slot = 0;
  std::vector<uint16_t> tiles;  ///< In rising order.
  int issuer = 0;               ///< The one whose channel runs the command.
  /// For a gather, the issuer's slot that holds the indices.
  std::optional<std::pair<int64_t, ElementType>> indices;
  uint32_t tag = 0;
  uint32_t prefetch_tag = 0;
};

/// A block to write to its buffer.
struct StoreRequest {
  const Operand& destination;
  Block block;
  PerLoop<int64_t> strides{};  ///< In the slot.
  int tile = 0;
  int channel = 0;
  int64_t slot = 0;
  int64_t slot_bytes = 0;
  uint32_t tag = 0;
};

/// Schedules the DMA commands that take blocks between their buffers and the tiles.
class Mover {
 public:
  Mover(const KernelProgram& program, const spec::Target& target, const Placement& placement,
        ConstantPool& constants, Schedule& schedule);

  void begin_region(int region);
  void load(const LoadRequest& request);
  void store(const StoreRequest& request);

  /// An access to a tile's own memory.
  Access local_access(int tile, int64_t offset, int64_t bytes, bool writes) const;

  std::vector<Report::Tenant> staged_tenants() const;

 private:
  struct Origin {
    Transfer transfer;
    Home home;
  };

  Origin origin_of(const LoadRequest& request);
  void add_fill(const LoadRequest& request, spec::DmaCommand& command,
                std::vector<Access>& accesses);
  int prefetch_queue(const LoadRequest& request, int cluster) const;
  int64_t stage(const LoadRequest& request, int cluster, int64_t bytes);
  bool extend_prefetch(int queue, const spec::DmaCommand& next, const StagingRing::Space& space);
  void deliver(const LoadRequest& request, spec::DmaCommand command, std::vector<Access> accesses);

  const KernelProgram& program_;
  const spec::Target& target_;
  const Placement& placement_;
  Schedule& schedule_;
  ConstantPool& constants_;
  std::vector<StagingRing> rings_;
  int64_t block_owner_;  ///< Of the block being loaded. Lower numbers are buffers.

  // For the current region.
  int64_t l2_free_ = 0;
  std::map<int64_t, int64_t> packed_offsets_;  ///< By key.
  std::map<int, int64_t> open_prefetches_;     ///< By queue: the task that may yet grow.
};

}  // namespace slipway::compiler
