#include "compiler/codegen/roll_loops.hpp"

#include <gtest/gtest.h>

#include <random>

namespace slipway::compiler {
namespace {

void append_copy(uint32_t source, uint32_t destination, uint32_t wait, spec::Words& stream) {
  spec::DmaCommand dma{.source = {spec::base::constants, source},
                       .destination = {spec::base::local, destination}};
  spec::Command command{.operation = dma};
  if (wait > 0) command.waits = {{3, wait}};
  encode(command, stream);
}

spec::Words unrolled(const spec::Words& stream) {
  spec::Words flat;
  spec::Sequencer sequencer(stream);
  while (const auto command = sequencer.next()) encode(*command, flat);
  return flat;
}

/// A double-buffered walk over a matrix's blocks.
spec::Words block_walk(uint32_t rows, uint32_t columns) {
  spec::Words flat;
  for (uint32_t block = 0; block < rows * columns; ++block) {
    append_copy(block / columns * 100000 + block % columns * 64, block % 2 * 4096, block + 1, flat);
  }
  return flat;
}

TEST(RollLoops, TheSizeOfAWalkDoesNotFollowItsLength) {
  for (const uint32_t columns : {20, 21}) {
    const spec::Words flat = block_walk(300, columns);
    const spec::Words rolled = roll_loops(flat, 512);
    EXPECT_EQ(unrolled(rolled), flat);
    EXPECT_EQ(rolled.size(), roll_loops(block_walk(30, columns), 512).size());
    EXPECT_LT(rolled.size(), 40);
  }
}

TEST(RollLoops, IrregularStreamsRunTheSameCommandsWithinTheLimit) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    spec::Words flat;
    for (uint32_t index = 0; index < 60; ++index) {
      append_copy(random() % 8 == 0 ? random() : index * 8, random() % 2,
                  random() % 6 == 0 ? index : 0, flat);
    }
    const spec::Words rolled = roll_loops(flat, 40);
    EXPECT_EQ(unrolled(rolled), flat);
    for (size_t word = 0; word < rolled.size(); word += spec::item_words(rolled[word])) {
      EXPECT_LE(spec::item_words(rolled[word]), 40);
    }
  }
}

}  // namespace
}  // namespace slipway::compiler
