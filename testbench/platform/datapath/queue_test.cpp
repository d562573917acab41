#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "platform/bench/bench.hpp"
#include "testbench/fixtures/systemc_main.hpp"

namespace slipway::platform {
namespace {

using spec::QueueKind;
using testing::HasSubstr;

/// Loads two operands through L2, multiplies them on tile 5, negates the result and stores it.
void add_pipeline(Bench& bench) {
  bench.write(constants(0), random_bytes(2 * 32 * 256));
  const spec::Wait fetched =
      bench.add(bench.queue(QueueKind::external_in),
                {.tag = 1, .operation = linear_copy(constants(0), bench.l2(0), 16384)});
  const spec::Wait loaded =
      bench.add(bench.queue(QueueKind::dma_in, 5),
                {2, {fetched}, true, linear_copy(bench.l2(0), local(0), 16384)});
  const spec::Wait multiplied =
      bench.add(bench.queue(QueueKind::matrix, 5),
                {3, {loaded}, true, dense_product(0, 8192, 16384, 32, 256, 32)});
  const spec::Wait negated = bench.add(bench.queue(QueueKind::vector, 5),
                                       {4, {multiplied}, true, negation(16384, 32768, 1024)});
  bench.add(bench.queue(QueueKind::dma_out, 5),
            {5, {negated}, true, linear_copy(local(32768), tensor(0), 4096)});
}

Bytes pipeline_result() {
  const Bytes operands = random_bytes(2 * 32 * 256);
  std::vector<int32_t> result(1024);
  for (int i = 0; i < 1024; ++i) {
    for (int k = 0; k < 256; ++k) {
      result[i] -= int8_t(operands[i / 32 * 256 + k]) * int8_t(operands[8192 + k * 32 + i % 32]);
    }
  }
  const auto* bytes = reinterpret_cast<const uint8_t*>(result.data());
  return {bytes, bytes + 4096};
}

TEST(Queues, MeetThroughSemaphoresThatTakeTimeToCrossTheMesh) {
  Bench bench;
  add_pipeline(bench);
  ASSERT_EQ(bench.run(), "done");
  EXPECT_EQ(bench.read(tensor(0), 4096), pipeline_result());
  EXPECT_EQ(bench.event(2).start, bench.event(1).end + 2 * 2);
  EXPECT_EQ(bench.event(3).start, bench.event(2).end);
}

TEST(Queues, AJobRepeatsExactly) {
  Bench bench;
  add_pipeline(bench);
  ASSERT_EQ(bench.run(), "done");
  const spec::Counters first = bench.counters();
  bench.advance(13);
  bench.next_job();
  add_pipeline(bench);
  ASSERT_EQ(bench.run(), "done");
  EXPECT_EQ(bench.counters(), first);
}

TEST(Queues, JitterChangesTheTimeAndNotTheResult) {
  std::vector<int64_t> cycles;
  for (const uint64_t seed : {1, 1, 2}) {
    Bench bench({.datapath = {.jitter_seed = seed}});
    add_pipeline(bench);
    ASSERT_EQ(bench.run(), "done");
    EXPECT_EQ(bench.read(tensor(0), 4096), pipeline_result());
    cycles.push_back(bench.counters().cycles);
  }
  EXPECT_EQ(cycles[0], cycles[1]);
  EXPECT_NE(cycles[0], cycles[2]);
}

TEST(Queues, AResetAtAnyMomentLeavesThemUsable) {
  Bench bench;
  for (int cycles = 1; cycles < 1600; cycles += 97) {
    add_pipeline(bench);
    bench.start();
    bench.advance(cycles);
    bench.reset();
    bench.next_job();
    bench.write(tensor(0), Bytes(4096));
    add_pipeline(bench);
    ASSERT_EQ(bench.run(), "done");
    ASSERT_EQ(bench.read(tensor(0), 4096), pipeline_result());
    bench.next_job();
  }
}

TEST(Queues, FetchALongStreamAheadAndCountItsBytes) {
  Bench bench;
  bench.write(local(0), Bytes(8192));
  const uint32_t queue = bench.queue(QueueKind::vector);
  for (int i = 0; i < 1000; ++i) bench.add(queue, {.tag = 1, .operation = negation(0, 8192, 2048)});
  ASSERT_EQ(bench.run(), "done");
  const spec::Counters counters = bench.counters();
  EXPECT_EQ(counters.activity.fetch_bytes, 4 * bench.stream(queue).size());
  EXPECT_EQ(counters.activity.external_read_bytes, counters.activity.fetch_bytes);
  EXPECT_GT(counters.tags[0].first_start, 170);
  EXPECT_EQ(counters.cycles - counters.tags[0].first_start, 1000 * (8 + 64));
}

TEST(Queues, ALoopIsFetchedOnceAndMustFitTheBuffer) {
  for (const int commands : {2, 200}) {
    Bench bench;
    bench.write(local(0), Bytes(64));
    spec::Words body;
    for (int i = 0; i < commands; ++i) spec::encode({.operation = negation(0, 64, 16)}, body);
    spec::Words& stream = bench.stream(bench.queue(QueueKind::vector));
    spec::encode(spec::Loop{.count = 50, .body_words = static_cast<uint32_t>(body.size())}, stream);
    stream.insert(stream.end(), body.begin(), body.end());
    if (commands == 200) {
      EXPECT_THAT(bench.run(), HasSubstr("but queue.buffer holds 4096"));
      continue;
    }
    ASSERT_EQ(bench.run(), "done");
    EXPECT_EQ(bench.counters().commands, 100);
    EXPECT_EQ(bench.counters().activity.fetch_bytes, 4 * stream.size());
  }
}

TEST(Queues, ACommandMayBeLongerThanTheBuffer) {
  Bench bench({.settings = {"queue.buffer=1KB"}});
  const spec::Wait loaded = bench.add(bench.queue(QueueKind::dma_in),
                                      {.operation = linear_copy(constants(0), local(0), 64)});
  bench.add(bench.queue(QueueKind::vector),
            {.waits = std::vector(300, loaded), .operation = negation(0, 64, 16)});
  EXPECT_EQ(bench.run(), "done");
}

TEST(Counters, CountTheWorkOfEachTileAndTag) {
  Bench bench;
  add_pipeline(bench);
  ASSERT_EQ(bench.run(), "done");
  const spec::Counters counters = bench.counters();
  const spec::Activity& all = counters.activity;
  EXPECT_EQ(all.macs[static_cast<int>(ElementType::int8)], 32 * 256 * 32);
  EXPECT_EQ(all.vector_operations[static_cast<int>(ElementType::int32)], 1024);
  EXPECT_EQ(all.external_read_bytes - all.fetch_bytes, 16384);
  EXPECT_EQ(all.external_write_bytes, 4096);
  EXPECT_EQ(all.l2_write_bytes, 16384);
  EXPECT_EQ(all.link_bytes, 2 * (16384 + 4096));
  EXPECT_EQ(counters.tiles[5].kernels, 1);
  EXPECT_EQ(counters.tiles[5].total_cycles, 4 + 256 + 64);
  EXPECT_EQ(counters.tiles[4].kernels, 0);
  EXPECT_EQ(counters.tags[2].matrix_cycles, 4 + 256 + 64);
}

TEST(Counters, GiveEachCycleOfEachTileOneCause) {
  Bench bench;
  add_pipeline(bench);
  ASSERT_EQ(bench.run(), "done");
  const int64_t end = bench.event(5).end;
  const spec::Counters counters = bench.counters(end + 100);
  const spec::CycleBreakdown worker{.mac = bench.duration(3),
                                    .compute = bench.duration(4),
                                    .data_l2 = bench.duration(2),
                                    .data_external = bench.duration(1) + 4 + bench.duration(5),
                                    .other = bench.event(1).start + 100};
  EXPECT_EQ(counters.tiles[5].breakdown, worker);
  EXPECT_EQ(counters.tiles[0].breakdown.data_array, worker.mac + worker.compute);
  int64_t over_tags = 0;
  for (const spec::TagCounters& tag : counters.tags) over_tags += tag.breakdown.total();
  EXPECT_EQ(over_tags, 16 * (end + 100));
}

TEST(DebugLog, KeepsWhatTheChosenTagsWroteAndTakesNoTime) {
  Bench bench;
  add_pipeline(bench);
  ASSERT_EQ(bench.run(), "done");
  const spec::Counters without = bench.counters();
  bench.next_job();
  bench.keep_writes({4});
  add_pipeline(bench);
  ASSERT_EQ(bench.run(), "done");
  const spec::WrittenBytes expected{4, bench.tile(5, 32768).offset, pipeline_result()};
  EXPECT_THAT(bench.log().writes, testing::ElementsAre(expected));
  EXPECT_EQ(bench.counters(), without);
}

TEST(Injection, EachFailureStrikesOnceAtItsChosenCommand) {
  Bench bench;
  const auto run_with = [&](Injection injection, int skip) {
    bench.next_job();
    add_pipeline(bench);
    bench.inject(injection, skip);
    return bench.run();
  };
  EXPECT_THAT(run_with(Injection::dma_error, 1), HasSubstr("dma-error: tile1,1 dma-in0"));
  EXPECT_THAT(run_with(Injection::ecc_error, 1), HasSubstr("ecc-error: tile1,1 matrix"));
  EXPECT_EQ(run_with(Injection::engine_hang, 0), "hung");
  bench.next_job();
  add_pipeline(bench);
  EXPECT_EQ(bench.run(), "done");
}

}  // namespace
}  // namespace slipway::platform
