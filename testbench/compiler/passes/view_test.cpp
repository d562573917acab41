#include "compiler/kernels/view.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

namespace slipway::compiler {
namespace {

View row_major_view(const Extents& shape) {
  return {0, ElementType::int8, shape, row_major_strides(shape)};
}

/// Where each element is, in row-major order.
Extents offsets_of(const View& view) {
  Extents offsets = {view.offset};
  for (int axis = 0; axis < view.rank(); ++axis) {
    Extents next;
    for (const int64_t offset : offsets) {
      for (int64_t index = 0; index < view.shape[axis]; ++index)
        next.push_back(offset + index * view.strides[axis]);
    }
    offsets = next;
  }
  return offsets;
}

TEST(View, SlicesRunBackwardAndBroadcastsRepeat) {
  EXPECT_THAT(offsets_of(sliced(row_major_view({2, 5}), 1, 4, 2, -3)),
              testing::ElementsAre(4, 1, 9, 6));
  EXPECT_THAT(offsets_of(broadcast(row_major_view({2, 1}), {2, 2, 2})),
              testing::ElementsAre(0, 0, 1, 1, 0, 0, 1, 1));
}

TEST(View, AChannelsLastImageFlattensItsPixelsButNotItsChannels) {
  const View image = permuted(row_major_view({1, 4, 5, 3}), {0, 3, 1, 2});
  EXPECT_TRUE(reshaped(image, {3, 20}).has_value());
  EXPECT_FALSE(reshaped(image, {60}).has_value());
}

TEST(View, AReshapeThatSucceedsKeepsEveryElement) {
  std::mt19937 random(1);
  const auto random_shape = [&] {
    Extents shape(1 + random() % 4, 1);
    for (const int64_t factor : {2, 2, 3, 3}) shape[random() % shape.size()] *= factor;
    return shape;
  };
  int succeeded = 0;
  for (int trial = 0; trial < 500; ++trial) {
    View view = row_major_view(random_shape());
    std::vector<int> order = natural_order(view.rank());
    std::ranges::shuffle(order, random);
    view = permuted(view, order);
    if (const auto result = reshaped(view, random_shape())) {
      EXPECT_EQ(offsets_of(*result), offsets_of(view));
      ++succeeded;
    }
  }
  EXPECT_GT(succeeded, 250);
}

}  // namespace
}  // namespace slipway::compiler
