#include <algorithm>
#include <cstring>
#include <numeric>

#include "platform/bench/random_commands.hpp"

namespace slipway::platform {
namespace {

uint32_t total_of(const spec::DmaCommand::Dimension& it) {
  return it.pad_before + it.count + it.pad_after;
}

/// Lays the box out without overlap, perhaps transposed, reversed and with gaps. Gives the offset
/// of its first element.
uint32_t lay_out(std::mt19937& random, spec::DmaCommand& command, bool source) {
  std::vector<int> order(command.rank);
  std::iota(order.rbegin(), order.rend(), 0);
  if (random() % 8 == 0) std::ranges::shuffle(order, random);
  uint32_t offset = random() % 2 == 0 ? random() % 5000 : 0;
  int32_t span = command.element_bytes;
  for (const int axis : order) {
    spec::DmaCommand::Dimension& it = command.dimensions[axis];
    const auto count = static_cast<int32_t>(std::max(source ? it.count : total_of(it), 1U));
    // Gaps stay below a quarter of the span, so that the box always fits its window.
    if (random() % 2 == 0 && axis != order.front()) span += random() % (span / 4 + 1);
    const bool reversed = random() % 10 == 0;
    (source ? it.source_stride : it.destination_stride) = reversed ? -span : span;
    if (reversed) offset += (count - 1) * span;
    span *= count;
  }
  return offset;
}

}  // namespace

spec::DmaCommand random_transfer(std::mt19937& random, spec::Address from, spec::Address to) {
  spec::DmaCommand command;
  command.element_bytes = 1 << random() % 4;
  command.rank = random() % (spec::max_rank + 1);
  command.fill = (uint64_t{random()} << 32 | random()) >> (64 - 8 * command.element_bytes);
  const bool padded = random() % 2 == 0;
  uint32_t room = 6000 / command.element_bytes;
  for (int axis = command.rank - 1; axis >= 0; --axis) {
    spec::DmaCommand::Dimension& it = command.dimensions[axis];
    const uint32_t longest = axis == command.rank - 1 ? 8 + (3000 >> (2 * axis)) : 12;
    it.count = 1 + random() % std::min(longest, room);
    if (padded && random() % 2 == 0 && it.count + 4 <= room) {
      it.pad_before = random() % 3;
      it.pad_after = random() % 3;
      if (it.pad_after > 0 && random() % 10 == 0) it.count = 0;
    }
    room /= total_of(it);
  }
  command.source = from + lay_out(random, command, true);
  command.destination = to + lay_out(random, command, false);
  return command;
}

void transfer_by_definition(const spec::DmaCommand& command, ByteView source, Bytes& destination) {
  int64_t points = 1;
  for (int axis = 0; axis < command.rank; ++axis) points *= total_of(command.dimensions[axis]);
  for (int64_t point = 0; point < points; ++point) {
    int64_t from = command.source.offset;
    int64_t to = command.destination.offset;
    bool padding = false;
    int64_t rest = point;
    for (int axis = 0; axis < command.rank; ++axis) {
      const spec::DmaCommand::Dimension& it = command.dimensions[axis];
      const int64_t position = rest % total_of(it);
      rest /= total_of(it);
      padding = padding || position < it.pad_before || position >= it.pad_before + it.count;
      from += (position - it.pad_before) * it.source_stride;
      to += position * it.destination_stride;
    }
    const void* element = padding ? static_cast<const void*>(&command.fill) : &source[from];
    std::memcpy(&destination.at(to), element, command.element_bytes);
  }
}

}  // namespace slipway::platform
