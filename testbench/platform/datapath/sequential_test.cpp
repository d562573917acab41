#include <gtest/gtest.h>

#include <algorithm>

#include "platform/bench/bench.hpp"

namespace slipway::platform {
namespace {

using spec::QueueKind;

/// 100 words of local memory, or 200 flits or words of external memory.
constexpr uint32_t message_bytes = 6400;

int64_t time_alone(Bench& bench, const spec::DmaCommand& command) {
  bench.next_job();
  for (const spec::Address at : {local(0), bench.tile(1, 0), tensor(0)})
    bench.write(at, random_bytes(message_bytes));
  bench.add(bench.queue(QueueKind::dma_out), {.operation = command});
  EXPECT_EQ(bench.run(), "done");
  return bench.duration(0);
}

TEST(Sequential, ATransferReadsThenTravelsThenWrites) {
  Bench bench({.target = "pim-c"});
  const auto time_of = [&](spec::Address from, spec::Address to) {
    return time_alone(bench, linear_copy(from, to, message_bytes));
  };
  EXPECT_EQ(time_of(local(0), local(8192)), 100 * (20 + 30));
  EXPECT_EQ(bench.counters().activity.flits, 0);
  EXPECT_EQ(time_of(local(0), bench.tile(19, 0)), 100 * (20 + 30) + 200 * (2 + 2 * 5));
  EXPECT_EQ(bench.read(bench.tile(19, 0), message_bytes), random_bytes(message_bytes));
  EXPECT_EQ(bench.counters().activity.flits, 200);
  EXPECT_EQ(time_of(tensor(0), local(0)), 200 * (40 + 15) + 100 * 30);
  EXPECT_EQ(time_of(local(0), tensor(0)), 100 * 20 + 200 * (15 + 50));
}

TEST(Sequential, ShortRunsTakeWholeWords) {
  Bench bench({.target = "pim-c"});
  const spec::DmaCommand gather{.source = local(0),
                                .destination = bench.tile(1, 0),
                                .rank = 2,
                                .dimensions = {{{16, 100, 4}, {4, 1, 1}}}};
  EXPECT_EQ(time_alone(bench, gather), 16 * 20 + 2 * (2 + 2) + 30);
}

TEST(Sequential, EachBoundaryBetweenChipsCostsMore) {
  Bench bench({.target = "pim-c", .settings = {"interconnect.chip.crossing_cycles=100"}});
  const auto time_to = [&](int tile) {
    return time_alone(bench, linear_copy(local(0), bench.tile(tile, 0), 32));
  };
  EXPECT_EQ(time_to(9), 20 + (2 + 2 * 2) + 30);
  EXPECT_EQ(time_to(20), 20 + (2 + 2 * 6 + 3 * 100) + 30);
}

TEST(Sequential, TilesTakeTurnsAtAMemory) {
  Bench bench({.target = "pim-c"});
  bench.write(local(0), Bytes(message_bytes));
  for (const uint32_t tile : {1, 8}) {
    bench.add(bench.queue(QueueKind::dma_in, tile),
              {.tag = tile, .operation = linear_copy(bench.tile(0, 0), local(0), message_bytes)});
  }
  ASSERT_EQ(bench.run(), "done");
  EXPECT_EQ(std::min(bench.duration(1), bench.duration(8)), 100 * (20 + 30) + 200 * 4);
  EXPECT_NEAR(std::abs(bench.event(8).end - bench.event(1).end), 100 * 20, 256);
}

/// The most of a tile's commands that run at once, when all of its queues are ready.
int64_t most_in_flight(const BenchOptions& options) {
  Bench bench(options);
  bench.write(local(0), Bytes(message_bytes));
  for (uint32_t round = 1; round <= 9; round += 3) {
    for (uint32_t channel = 0; channel < 2; ++channel) {
      bench.add(
          bench.queue(QueueKind::dma_in, 0, channel),
          {.operation = linear_copy(tensor(0), local((round + channel) * 8192), message_bytes)});
    }
    bench.add(bench.queue(QueueKind::vector),
              {.operation = negation(0, (round + 2) * 8192, message_bytes / 4)});
  }
  EXPECT_EQ(bench.run(), "done");
  const std::vector<spec::CommandEvent> events = bench.log().events;
  int64_t most = 0;
  for (const spec::CommandEvent& event : events) {
    most = std::max(most, std::ranges::count_if(events, [&](const spec::CommandEvent& other) {
                      return other.start <= event.start && other.end > event.start;
                    }));
  }
  return most;
}

TEST(CommandsInFlight, AreLimitedOverAllQueuesOfATile) {
  for (const std::string target : {"pim-c", "npu-1k"}) {
    EXPECT_EQ(most_in_flight({target, {"commands_in_flight=1"}}), 1) << target;
    EXPECT_EQ(most_in_flight({target, {"commands_in_flight=2"}}), 2) << target;
    EXPECT_GE(most_in_flight({target, {"commands_in_flight=0"}}), 3) << target;
  }
}

TEST(CommandsInFlight, AWaitingCommandHoldsNoPlace) {
  Bench bench({.target = "pim-c"});
  const spec::Wait first =
      bench.add(bench.queue(QueueKind::dma_in),
                {.operation = linear_copy(tensor(0), local(0), message_bytes)});
  const spec::Wait second =
      bench.add(bench.queue(QueueKind::dma_in),
                {.tag = 1, .operation = linear_copy(tensor(0), local(8192), message_bytes)});
  bench.add(bench.queue(QueueKind::vector),
            {.tag = 2, .waits = {first, second}, .operation = negation(8192, 16384, 16)});
  ASSERT_EQ(bench.run(), "done");
  EXPECT_EQ(bench.event(1).start, bench.event(0).end);
  EXPECT_EQ(bench.event(2).start, bench.event(1).end);
}

}  // namespace
}  // namespace slipway::platform
