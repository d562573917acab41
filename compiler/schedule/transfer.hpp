#pragma once

#include <functional>
#include <vector>

#include "compiler/planning/plan.hpp"
#include "compiler/schedule/schedule.hpp"

namespace slipway::compiler {

/// The iterations of each loop that one command covers.
struct Block {
  PerLoop<int64_t> first{};
  PerLoop<int64_t> sizes{};
};

/// A box of elements in a buffer, the far side, and its place in a slot, the near side. Offsets and
/// strides are in bytes, and padding exists only on the near side.
struct Transfer {
  struct Dimension {
    int64_t count = 1;
    int64_t far_stride = 0;
    int64_t near_stride = 0;
    int64_t pad_before = 0;
    int64_t pad_after = 0;
    int64_t index_bound = 0;  ///< If not 0, the far positions are indices below this.

    int64_t padded_count() const { return pad_before + count + pad_after; }
  };

  int element_bytes = 1;
  int64_t far = 0;   ///< Of the first element that is not padding.
  int64_t near = 0;  ///< Of the first element.
  std::vector<Dimension> dimensions;

  static Transfer contiguous(int64_t bytes) { return {.dimensions = {{bytes, 1, 1}}}; }

  /// False if it is all padding.
  bool has_data() const;
};

/// A block of a load, which lies densely in its slot.
Transfer load_transfer(const Operand& operand, const Block& block);

/// A block of a store, from a slot with these strides along the loops.
Transfer store_transfer(const Operand& operand, const Block& block,
                        const PerLoop<int64_t>& near_strides);

/// The command that brings the far side to the near one, or the reverse. The addresses are those
/// that the transfer's offsets count from. Fill, indices and multicast are for the caller to add.
spec::DmaCommand inward_command(const Transfer& transfer, spec::Address far, spec::Address near);
spec::DmaCommand outward_command(const Transfer& transfer, spec::Address far, spec::Address near);

/// Receives a part of a transfer that lies within one slab, the address that its far offset counts
/// from, and a range of that slab which covers it.
using PieceVisitor = std::function<void(const Transfer&, spec::Address, Access)>;

/// Cuts a transfer where its buffer passes from one memory to the next.
void for_each_piece(const Transfer& transfer, const Home& home, const PieceVisitor& visit);

}  // namespace slipway::compiler
