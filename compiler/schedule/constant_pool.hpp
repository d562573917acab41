#pragma once

#include <map>

#include "compiler/schedule/transfer.hpp"

namespace slipway::compiler {

/// Builds the recipe's constants. Blocks lie in the order of their first use, each in the layout
/// that its command wants, so that fetching them is one long sequential read.
class ConstantPool {
 public:
  static constexpr int64_t alignment = 64;

  ConstantPool(const KernelProgram& program, Bytes& bytes);

  /// Appends the near side of a transfer without padding or indices. Returns its offset.
  int64_t add_block(int buffer, const Transfer& transfer);

  /// Where a buffer is as the model gives it, for the loads that pad or gather.
  spec::Recipe::Buffer::Slab whole(int buffer);

 private:
  int64_t extend(int64_t bytes);

  const KernelProgram& program_;
  Bytes& bytes_;
  std::map<int, int64_t> whole_offsets_;
};

}  // namespace slipway::compiler
