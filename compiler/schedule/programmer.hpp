#pragma once

#include <map>
#include <vector>

#include "compiler/schedule/constant_pool.hpp"

namespace slipway::compiler {

/// Gives out each tile's crossbars, and schedules the job that programs them.
class Programmer {
 public:
  Programmer(const spec::Target& target, ConstantPool& constants)
      : target_(target), constants_(constants), used_(target.tiles()) {}

  /// The first crossbar of those in the tile that hold a block of `weights`, which `product` reads.
  /// `key` tells the blocks of one tag apart.
  uint32_t crossbar_for(int tile, uint32_t tag, int64_t key, const Operand& weights,
                        const Block& block, const spec::MatrixCommand& product);

  const Schedule& schedule() const { return schedule_; }
  int64_t crossbars_used() const;

 private:
  struct Copies {
    int64_t constant_offset = 0;
    std::map<int, uint32_t> first_crossbars;  ///< By tile.
  };

  const spec::Target& target_;
  ConstantPool& constants_;
  Schedule schedule_;
  std::vector<int64_t> used_;
  std::map<std::pair<uint32_t, int64_t>, Copies> blocks_;
};

}  // namespace slipway::compiler
