#include "compiler/schedule/transfer.hpp"

#include <algorithm>
#include <utility>

#include "support/arithmetic.hpp"
#include "support/error.hpp"

namespace slipway::compiler {
namespace {

using Dimension = Transfer::Dimension;

/// Accesses are widened to this many equal parts of a slab, which bounds the work of ordering them.
constexpr int64_t parts_per_slab = 128;

/// Appends a dimension inside the others, joining it with the last where both sides allow.
void add_dimension(Transfer& transfer, const Dimension& inner) {
  if (inner.padded_count() == 1 && inner.index_bound == 0) return;
  if (!transfer.dimensions.empty() && inner.padded_count() == inner.count &&
      inner.index_bound == 0) {
    Dimension& outer = transfer.dimensions.back();
    if (outer.index_bound == 0 && outer.far_stride == inner.far_stride * inner.count &&
        outer.near_stride == inner.near_stride * inner.count) {
      outer = {outer.count * inner.count, inner.far_stride, inner.near_stride,
               outer.pad_before * inner.count, outer.pad_after * inner.count};
      return;
    }
  }
  transfer.dimensions.push_back(inner);
}

int64_t first_position(const Axis& axis, const Block& block) {
  int64_t position = axis.start;
  for (const Axis::Term& term : axis.terms) position += term.step * block.first[term.loop];
  return position;
}

struct FarRange {
  int64_t begin;
  int64_t end;
};

FarRange far_range(const Transfer& transfer) {
  FarRange range{transfer.far, transfer.far + transfer.element_bytes};
  for (const Dimension& dimension : transfer.dimensions) {
    const int64_t positions = dimension.index_bound > 0 ? dimension.index_bound : dimension.count;
    const int64_t reach = (positions - 1) * dimension.far_stride;
    (reach < 0 ? range.begin : range.end) += reach;
  }
  return range;
}

/// Positions [first, first + count) of one dimension, with the padding that adjoins them.
Transfer part_of(Transfer transfer, size_t axis, int64_t first, int64_t count) {
  Dimension& dimension = transfer.dimensions[axis];
  if (first + count < dimension.count) dimension.pad_after = 0;
  if (first > 0) {
    transfer.far += first * dimension.far_stride;
    transfer.near += (std::exchange(dimension.pad_before, 0) + first) * dimension.near_stride;
  }
  dimension.count = count;
  return transfer;
}

}  // namespace

bool Transfer::has_data() const {
  return std::ranges::count(dimensions, 0, &Dimension::count) == 0;
}

Transfer load_transfer(const Operand& operand, const Block& block) {
  const int size = size_of(operand.type);
  const int64_t bytes = block_bytes(operand, block.sizes);
  Transfer transfer{.element_bytes = size, .far = operand.offset * size};
  int64_t near_stride = bytes;
  for (const Axis& axis : operand.axes) {
    const int64_t span = span_of(axis, block.sizes);
    near_stride /= span;
    Dimension dimension{span, axis.stride * size, near_stride};
    int64_t first = first_position(axis, block);
    if (axis.indices) {
      dimension.index_bound = *axis.bound;
      first = 0;
    } else if (axis.bound) {
      dimension.pad_before = std::clamp<int64_t>(-first, 0, span);
      dimension.pad_after = std::clamp<int64_t>(first + span - *axis.bound, 0, span);
      dimension.count = span - dimension.pad_before - dimension.pad_after;
      first += dimension.pad_before;
    }
    if (dimension.count <= 0) return {size, 0, 0, {{0, size, size, bytes / size}}};
    transfer.far += first * dimension.far_stride;
    add_dimension(transfer, dimension);
  }
  return transfer;
}

Transfer store_transfer(const Operand& operand, const Block& block,
                        const PerLoop<int64_t>& near_strides) {
  const int size = size_of(operand.type);
  Transfer transfer{.element_bytes = size, .far = operand.offset * size};
  for (const Axis& axis : operand.axes) {
    const int loop = axis.terms.front().loop;
    transfer.far += block.first[loop] * axis.stride * size;
    add_dimension(transfer, {block.sizes[loop], axis.stride * size, near_strides[loop]});
  }
  return transfer;
}

spec::DmaCommand inward_command(const Transfer& transfer, spec::Address far, spec::Address near) {
  spec::DmaCommand command{.source = far + transfer.far,
                           .destination = near + transfer.near,
                           .element_bytes = static_cast<uint8_t>(transfer.element_bytes)};
  for (const Dimension& dimension : transfer.dimensions) {
    if (dimension.index_bound > 0) {
      command.index = {.dimension = command.rank,
                       .bound = static_cast<uint32_t>(dimension.index_bound)};
    }
    command.dimensions.at(command.rank++) = {
        static_cast<uint32_t>(dimension.count), static_cast<int32_t>(dimension.far_stride),
        static_cast<int32_t>(dimension.near_stride), static_cast<uint32_t>(dimension.pad_before),
        static_cast<uint32_t>(dimension.pad_after)};
  }
  return command;
}

spec::DmaCommand outward_command(const Transfer& transfer, spec::Address far, spec::Address near) {
  spec::DmaCommand command = inward_command(transfer, far, near);
  std::swap(command.source, command.destination);
  for (spec::DmaCommand::Dimension& dimension : command.dimensions) {
    std::swap(dimension.source_stride, dimension.destination_stride);
  }
  return command;
}

void for_each_piece(const Transfer& transfer, const Home& home, const PieceVisitor& visit) {
  const auto& slabs = home.slabs;
  if (!transfer.has_data()) return visit(transfer, slabs.front().address, {});
  const int64_t slab_bytes = slabs.front().bytes;
  const auto within_one_slab = [&](const Transfer& part) {
    const FarRange range = far_range(part);
    return range.begin / slab_bytes == (range.end - 1) / slab_bytes;
  };
  if (within_one_slab(transfer)) {
    const FarRange range = far_range(transfer);
    const int64_t index = range.begin / slab_bytes;
    ensure(range.begin >= 0 && index < std::ssize(slabs), "a transfer inside its buffer");
    const int64_t start = index * slab_bytes;
    const int64_t grain = home.row_bytes > 0
                              ? round_up(ceil_div(slab_bytes, 8 * parts_per_slab), home.row_bytes)
                              : round_up(ceil_div(slab_bytes, parts_per_slab), 64);
    const int64_t begin = (range.begin - start) / grain * grain;
    const int64_t end = std::min(round_up(range.end - start, grain), slabs[index].bytes);
    Transfer piece = transfer;
    piece.far -= start;
    return visit(piece, slabs[index].address, {slabs[index].address + begin, end - begin});
  }

  const auto widest =
      std::ranges::max_element(transfer.dimensions, {}, [](const Dimension& dimension) {
        return dimension.count > 1 ? std::abs(dimension.far_stride) : 0;
      });
  const size_t axis = widest - transfer.dimensions.begin();
  for (int64_t first = 0; first < widest->count;) {
    // The longest part that stays in one slab, or else a single position, which is cut further.
    int64_t count = 1;
    for (int64_t step = std::bit_floor<uint64_t>(widest->count); step > 0; step /= 2) {
      if (first + count + step <= widest->count &&
          within_one_slab(part_of(transfer, axis, first, count + step))) {
        count += step;
      }
    }
    for_each_piece(part_of(transfer, axis, first, count), home, visit);
    first += count;
  }
}

}  // namespace slipway::compiler
