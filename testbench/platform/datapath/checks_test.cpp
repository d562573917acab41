#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "platform/bench/bench.hpp"

namespace slipway::platform {
namespace {

using spec::QueueKind;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

using Operation = decltype(spec::Command::operation);

/// Runs one command in a new job, with the first KiB of tile 0's memory written.
std::string run_alone(Bench& bench, QueueKind kind, const Operation& operation) {
  bench.next_job();
  bench.write(local(0), Bytes(1024));
  bench.add(bench.queue(kind), {.tag = 7, .operation = operation});
  return bench.run();
}

TEST(Checks, AnAddressMustStayInItsMemory) {
  Bench bench;
  const auto copy = [&](spec::Address from, spec::Address to) {
    return run_alone(bench, QueueKind::dma_in, linear_copy(from, to, 64));
  };
  EXPECT_EQ(copy(constants(0), local(262144 - 64)), "done");
  EXPECT_EQ(copy(constants(0), local(262144 - 63)),
            "out-of-range: tile0,0 dma-in0 writes bytes 262081 to 262144 of tile0,0 memory, which "
            "has 262144");
  EXPECT_EQ(bench.fault()->tag, 7);
  EXPECT_THAT(copy(tensor(Bench::region_bytes - 1), local(0)), HasSubstr("of tensor 0"));
  EXPECT_THAT(copy({100, 0}, local(0)), HasSubstr("which has 0"));
  EXPECT_THAT(copy(local(0), constants(0)), HasSubstr("writes byte 0 of the constants"));
  for (const spec::Address to : {bench.l2((4 << 20) - 1), bench.tile(1, 262143), bench.tile(16, 0),
                                 spec::Address{}, spec::Address{0, UINT32_MAX}}) {
    EXPECT_THAT(copy(local(0), to), HasSubstr("not within one memory"));
  }
}

TEST(Checks, StridesCannotLeadOutOfRange) {
  Bench bench;
  spec::VectorCommand backwards = negation(8, 512, 4);
  backwards.inputs[0].strides = {-4};
  EXPECT_THAT(run_alone(bench, QueueKind::vector, backwards), HasSubstr("reads bytes -4 to 11"));
  spec::DmaCommand vast = linear_copy(constants(0), local(0), UINT32_MAX);
  vast.dimensions[0].source_stride = INT32_MIN;
  EXPECT_THAT(run_alone(bench, QueueKind::dma_in, vast), StartsWith("out-of-range"));
  EXPECT_THAT(run_alone(bench, QueueKind::matrix, dense_product(0, 0, 262000, 8, 8, 8)),
              StartsWith("out-of-range"));
}

TEST(Checks, ACommandMustSuitItsQueueAndItsTarget) {
  Bench bench({.target = "aie-single-core"});
  EXPECT_EQ(run_alone(bench, QueueKind::matrix, negation(0, 64, 1)),
            "bad-command: tile2,1 matrix cannot run a vector command");
  EXPECT_THAT(run_alone(bench, QueueKind::external_in, linear_copy(constants(0), local(0), 1)),
              HasSubstr("is not in a tile"));
  spec::MatrixCommand floats = dense_product(0, 64, 128, 1, 1, 1);
  floats.a_type = floats.b_type = floats.c_type = ElementType::float32;
  EXPECT_THAT(run_alone(bench, QueueKind::matrix, floats), HasSubstr("has no float32 product"));
  spec::DmaCommand multicast = linear_copy(constants(0), local(0), 1);
  multicast.multicast = {0, 1};
  EXPECT_THAT(run_alone(bench, QueueKind::dma_in, multicast), HasSubstr("to tile 1 of 1"));
}

TEST(Checks, MalformedStreamsAreFaults) {
  Bench bench;
  for (uint32_t seed = 0; seed < 50; ++seed) {
    bench.next_job();
    bench.stream(3) = {seed * 0x9E3779B9U, seed, ~seed};
    EXPECT_THAT(bench.run(), StartsWith("bad-command: tile0,0 matrix"));
  }
  bench.next_job();
  bench.add(4, {.waits = {{999, 1}}, .operation = negation(0, 64, 1)});
  EXPECT_THAT(bench.run(), HasSubstr("waits on semaphore 999, but there are 83"));
  bench.next_job();
  bench.add(83, {.operation = negation(0, 64, 1)});
  EXPECT_THAT(bench.run(), HasSubstr("queue 83 was started, but there are 83"));
}

TEST(Checks, MemoryMustBeWrittenInThisJobBeforeItIsRead) {
  Bench bench;
  EXPECT_EQ(run_alone(bench, QueueKind::vector, negation(1000, 2048, 7)),
            "unwritten-read: tile0,0 vector reads tile0,0 memory+0x400, which nothing has written");
  spec::MatrixCommand product = dense_product(0, 64, 2048, 2, 2, 2);
  EXPECT_EQ(run_alone(bench, QueueKind::matrix, product), "done");
  product.accumulate = true;
  EXPECT_THAT(run_alone(bench, QueueKind::matrix, product), StartsWith("unwritten-read"));
  for (const spec::Address from : {bench.l2(0), workspace(0)}) {
    bench.write(from, Bytes(4));
    EXPECT_THAT(run_alone(bench, QueueKind::dma_in, linear_copy(from, local(0), 4)),
                StartsWith("unwritten-read"));
  }
}

TEST(Checks, AReadOfBytesThatAreStillArrivingIsAHazard) {
  for (const bool waits : {true, false}) {
    Bench bench;
    const spec::Wait loaded =
        bench.add(bench.queue(QueueKind::dma_in),
                  {.tag = 1, .operation = linear_copy(constants(0), local(0), 8192)});
    bench.add(bench.queue(QueueKind::vector),
              {2, std::vector(waits ? 1 : 0, loaded), true, negation(4096, 8192, 64)});
    EXPECT_THAT(bench.run(), waits ? testing::Matcher<std::string>("done")
                                   : AllOf(StartsWith("hazard"), HasSubstr("tile0,0 memory+0x1000"),
                                           HasSubstr("dma-in0")));
  }
}

TEST(Checks, AWriteOfBytesThatAreBeingReadIsAHazard) {
  Bench bench;
  bench.write(local(0), Bytes(65536));
  bench.add(bench.queue(QueueKind::vector), {.tag = 1, .operation = negation(0, 65536, 16384)});
  bench.add(bench.queue(QueueKind::dma_out, 14),
            {.tag = 2, .operation = linear_copy(constants(0), bench.tile(0, 100), 1)});
  EXPECT_EQ(bench.run(),
            "hazard: tile3,2 dma-out0 writes tile0,0 memory+0x64 while tile0,0 vector (tag 1) "
            "reads it");
}

/// A store that by luck comes long after the load of its bytes, with a vector command in between.
std::string store_after_load(const BenchOptions& options, bool vector_waits) {
  Bench bench(options);
  bench.write(local(1 << 16), Bytes(1 << 16));
  const spec::Wait loaded =
      bench.add(bench.queue(QueueKind::dma_in),
                {.tag = 1, .operation = linear_copy(constants(0), local(0), 64)});
  spec::Command slow{.operation = negation(1 << 16, 1 << 17, 1 << 14)};
  if (vector_waits) slow.waits = {loaded};
  spec::Wait computed;
  for (int i = 0; i < 20; ++i) computed = bench.add(bench.queue(QueueKind::vector), slow);
  bench.add(bench.queue(QueueKind::dma_out),
            {2, {computed}, true, linear_copy(local(0), tensor(0), 64)});
  return bench.run();
}

TEST(Checks, JitterFindsAMissingWaitThatTimingHides) {
  const BenchOptions strict{.datapath = {.jitter_seed = 1}};
  EXPECT_EQ(store_after_load({}, false), "done");
  EXPECT_EQ(store_after_load(strict, true), "done");
  EXPECT_EQ(store_after_load(strict, false),
            "hazard: tile0,0 dma-out0 reads tile0,0 memory+0x0 without waiting for tile0,0 dma-in0 "
            "(tag 1), which wrote it");
}

TEST(Checks, AChannelCanRaceWithItself) {
  Bench bench;
  const uint32_t queue = bench.queue(QueueKind::dma_in);
  bench.add(queue, {.operation = linear_copy(constants(0), local(0), 64)});
  bench.add(queue, {.operation = linear_copy(local(0), local(64), 64)});
  EXPECT_THAT(bench.run(), StartsWith("hazard"));
  EXPECT_THAT(run_alone(bench, QueueKind::vector, negation(0, 60, 16)),
              HasSubstr("which is also its input"));
}

TEST(Checks, InterleavedSlicesAreNoHazardUnlessTheyTouch) {
  for (const uint32_t width : {16, 17}) {
    Bench bench;
    for (int tile = 0; tile < 16; ++tile) {
      bench.write(bench.tile(tile, 0), Bytes(32 * 500));
      spec::DmaCommand store{.source = local(0), .destination = bench.l2(16 * tile), .rank = 2};
      store.dimensions = {{{500, 32, 256}, {tile == 9 ? width : 16, 1, 1}}};
      bench.add(bench.queue(QueueKind::dma_out, tile), {.operation = store});
    }
    EXPECT_THAT(bench.run(), StartsWith(width == 16 ? "done" : "hazard"));
  }
}

TEST(Checks, ADroppedSignalIsADeadlockThatNamesItsCauseFirst) {
  Bench bench;
  const uint32_t loader = bench.queue(QueueKind::dma_in, 6);
  bench.add(loader, {.signal = false, .operation = linear_copy(constants(0), local(0), 64)});
  const spec::Wait negated =
      bench.add(bench.queue(QueueKind::vector, 6), {9, {{loader, 1}}, true, negation(0, 64, 16)});
  bench.add(bench.queue(QueueKind::external_out),
            {.waits = {negated}, .operation = linear_copy(bench.tile(6, 64), tensor(0), 64)});
  EXPECT_EQ(bench.run(),
            "deadlock: tile1,2 vector waits on semaphore 35 to reach 1, but tile1,2 dma-in0 has "
            "finished at 0; cluster0 external-out0 waits on semaphore 34 to reach 1, but tile1,2 "
            "vector is stuck at 0");
  EXPECT_EQ(bench.fault()->tag, 9);
}

TEST(Checks, ACircleOfWaitsIsADeadlock) {
  Bench bench;
  for (int tile = 0; tile < 16; ++tile) {
    const spec::Wait next{bench.queue(QueueKind::vector, (tile + 1) % 16), 1};
    bench.add(bench.queue(QueueKind::vector, tile),
              {.waits = {next}, .operation = negation(0, 64, 1)});
  }
  EXPECT_THAT(bench.run(), AllOf(StartsWith("deadlock: tile0,0 vector"), HasSubstr("and 10 more")));
}

}  // namespace
}  // namespace slipway::platform
