#include <malloc.h>

#include <thread>

#include "support/files.hpp"
#include "testbench/fixtures/scratch_folder.hpp"
#include "testbench/fixtures/served_device.hpp"
#include "testbench/host/synapse/application.hpp"

extern "C" [[gnu::weak]] size_t __sanitizer_get_current_allocated_bytes();  // NOLINT

namespace slipway {
namespace {

using testing::Each;

int64_t heap_bytes() {
  if (__sanitizer_get_current_allocated_bytes != nullptr)
    return __sanitizer_get_current_allocated_bytes();
  return static_cast<int64_t>(::mallinfo2().uordblks);
}

uint64_t nanoseconds_between(synEventHandle start, synEventHandle end) {
  uint64_t nanoseconds = 0;
  EXPECT_OK(synEventSynchronize(end));
  EXPECT_OK(synEventElapsedTime(&nanoseconds, start, end));
  return nanoseconds;
}

using Streams = Application;

TEST_F(Streams, ACopyOnOneOverlapsComputeOnAnother) {
  constexpr unsigned length = 1 << 18;
  synRecipeHandle recipe = negation(length);
  const Twin x(device, Floats(length));
  const Twin y(device, Floats(length));
  const Twin other(device, Floats(length));
  const auto time_with_copy_on = [&](synStreamHandle copier) {
    synEventHandle start = mark(stream);
    EXPECT_OK(launch(stream, recipe, x.address, y.address));
    other.upload(copier);
    EXPECT_OK(synStreamWaitEvent(stream, mark(copier), 0));
    return nanoseconds_between(start, mark(stream));
  };
  const uint64_t in_turn = time_with_copy_on(stream);
  const uint64_t side_by_side = time_with_copy_on(new_stream());
  // A mebibyte takes 65.5 us on the host link, and the launch at least 9.6 us on the tile's DMA.
  EXPECT_GT(side_by_side, 65'536);
  EXPECT_LT(side_by_side, in_turn - 9'600);
}

TEST_F(Streams, EventsOrderWorkAndAPollingLoopEnds) {
  constexpr unsigned length = 1 << 16;
  synRecipeHandle recipe = negation(length);
  const Twin x(device, Floats(length, 3));
  const Twin y(device, Floats(length));
  synStreamHandle compute = new_stream();
  synStreamHandle back = new_stream();
  x.upload(stream);
  EXPECT_OK(synStreamWaitEvent(compute, mark(stream), 0));
  EXPECT_OK(launch(compute, recipe, x.address, y.address));
  synEventHandle computed = mark(compute);
  EXPECT_OK(synStreamWaitEvent(back, computed, 0));
  y.download(back);
  EXPECT_EQ(synEventQuery(computed), synBusy);
  EXPECT_THAT(y.values, Each(0));
  synStatus status = synBusy;
  while (status == synBusy) status = synStreamQuery(back);
  EXPECT_OK(status);
  EXPECT_THAT(y.values, Each(-3));
}

TEST_F(Streams, ACopyInSeesWhatAnEarlierCopyOutWroteAndRingsMayFill) {
  synRecipeHandle recipe = negation(8);
  const Twin twin(device, Floats(8, 5));
  twin.upload(stream);
  for (int round = 0; round < 101; ++round)
    EXPECT_OK(launch(stream, recipe, twin.address, twin.address));
  twin.download(stream);
  twin.upload(stream);
  EXPECT_OK(synMemCopyAsync(stream, twin.address, 4, workspace, DRAM_TO_DRAM));
  EXPECT_OK(synMemCopyAsync(stream, workspace, 4, twin.address + 4, DRAM_TO_DRAM));
  twin.download(stream);
  EXPECT_OK(synRecipeDestroy(recipe));
  EXPECT_OK(synDeviceFree(device, twin.address, 0));
  EXPECT_OK(synHostUnmap(device, twin.values.data()));
  EXPECT_THAT(twin.values, Each(-5));
}

TEST_F(Streams, ANameWinsOverAnIdAndAnIdServesWithoutOne) {
  synRecipeHandle recipe = negation(1);
  const Twin x(device, {2});
  const Twin y(device, {0});
  std::array names = {"y", "nothing"};
  std::array<uint64_t, 2> ids{};
  EXPECT_EQ(synTensorRetrieveIds(recipe, names.data(), ids.data(), 2), synInvalidArgument);
  EXPECT_EQ(ids[1], TENSOR_INVALID_ID);
  const std::vector<synLaunchTensorInfoExt> tensors = {
      {.pTensorAddress = y.address, .tensorId = ids[0]},
      {.tensorName = "x", .pTensorAddress = x.address, .tensorId = ids[0]}};
  x.upload(stream);
  EXPECT_OK(synLaunchExt(stream, tensors.data(), 2, workspace, recipe, 0));
  y.download(stream);
  EXPECT_OK(synDeviceSynchronize(device));
  EXPECT_EQ(y.values[0], -2);
}

TEST_F(Streams, EightThreadsLaunchAThousandTimesWithNoGrowthInMemory) {
  std::array<synDeviceId, 2> devices = {device};
  EXPECT_OK(synDeviceAcquire(&devices[1], nullptr));
  const auto work = [&](int number, int launches) {
    const synDeviceId own = devices[number % 2];
    synRecipeHandle recipe = negation(64);
    synStreamHandle queue = nullptr;
    EXPECT_OK(synStreamCreateGeneric(&queue, own, 0));
    for (int round = 0; round < launches; ++round) {
      const auto value = static_cast<float>(1000 * number + round);
      const Twin twin(own, Floats(64, value));
      const std::vector<synLaunchTensorInfoExt> tensors = {{"x", twin.address},
                                                           {"y", twin.address}};
      synEventHandle event = nullptr;
      EXPECT_OK(synEventCreate(&event, own, 0));
      twin.upload(queue);
      EXPECT_OK(synLaunchExt(queue, tensors.data(), 2, 0, recipe, 0));
      twin.download(queue);
      EXPECT_OK(synEventRecord(event, queue));
      EXPECT_OK(round % 2 == 0 ? synEventSynchronize(event) : synStreamSynchronize(queue));
      EXPECT_THAT(twin.values, Each(-value));
      EXPECT_OK(synEventDestroy(event));
      EXPECT_OK(synHostUnmap(own, twin.values.data()));
      EXPECT_OK(synDeviceFree(own, twin.address, 0));
    }
    EXPECT_OK(synStreamDestroy(queue));
    EXPECT_OK(synRecipeDestroy(recipe));
  };
  const auto memory_after = [&](int launches_each) {
    {
      std::array<std::jthread, 8> threads;
      for (int number = 0; number < 8; ++number)
        threads[number] = std::jthread(work, number, launches_each);
    }
    uint64_t free_bytes = 0;
    uint64_t total_bytes = 0;
    EXPECT_OK(synDeviceGetMemoryInfo(device, &free_bytes, &total_bytes));
    return std::pair(heap_bytes(), free_bytes);
  };
  const auto [heap_before, free_before] = memory_after(5);
  const auto [heap_after, free_after] = memory_after(125);
  EXPECT_LT(heap_after - heap_before,
            16'000);  // Less than the smallest allocation for each launch.
  EXPECT_EQ(free_after, free_before);
}

class StreamFaults : public Application,
                     public testing::WithParamInterface<std::pair<const char*, synStatus>> {};

TEST_P(StreamFaults, ReachEveryStreamThatDependsOnThemAndThenAllWorksAgain) {
  const auto [fault, status] = GetParam();
  set_variable("SLIPWAY_INJECT", fault);
  start();
  synRecipeHandle recipe = negation(8);
  const Twin x(device, Floats(8, 1));
  const Twin y(device, Floats(8, 7));
  synStreamHandle back = new_stream();
  const auto infer = [&] {
    x.upload(stream);
    EXPECT_OK(launch(stream, recipe, x.address, y.address));
    EXPECT_OK(synStreamWaitEvent(back, mark(stream), 0));
    y.download(back);
    return synStreamSynchronize(back);
  };
  EXPECT_EQ(infer(), status);
  EXPECT_THAT(synGetLastErrorMessage(), testing::HasSubstr(fault));
  EXPECT_THAT(y.values, Each(7));
  EXPECT_OK(infer());
  EXPECT_THAT(y.values, Each(-1));
}

INSTANTIATE_TEST_SUITE_P(Each, StreamFaults,
                         testing::Values(std::pair("lost-interrupt", synTimeout),
                                         std::pair("dma-error", synDeviceReset),
                                         std::pair("ecc-error", synDeviceReset),
                                         std::pair("engine-hang", synTimeout),
                                         std::pair("firmware-crash", synDeviceReset),
                                         std::pair("disconnect", synDeviceReset)),
                         [](const auto& test) { return std::to_string(test.index); });

TEST_F(Streams, WorkAfterAFailedEventFailsEvenIfThatWasReported) {
  set_variable("SLIPWAY_INJECT", "engine-hang");
  start();
  const Twin twin(device, Floats(8, 7));
  EXPECT_OK(launch(stream, negation(8), twin.address, twin.address));
  synEventHandle event = mark(stream);
  synStatus status = synBusy;
  while (status == synBusy) status = synEventQuery(event);
  EXPECT_EQ(status, synTimeout);

  synStreamHandle back = new_stream();
  EXPECT_OK(synStreamWaitEvent(back, event, 0));
  twin.download(back);
  EXPECT_EQ(synDeviceSynchronize(device), synTimeout);
  EXPECT_THAT(twin.values, Each(7));
  EXPECT_OK(synStreamSynchronize(back));
}

TEST_F(Streams, MemoryLostWithTheConnectionCannotBeReadUntilItIsWrittenAgain) {
  set_variable("SLIPWAY_INJECT", "disconnect");
  start();
  synRecipeHandle recipe = negation(8);
  const Twin x(device, Floats(8, 1));
  const Twin y(device, Floats(8, 7));
  x.upload(stream);
  EXPECT_OK(synStreamSynchronize(stream));
  synEventHandle before = mark(stream);
  const auto infer = [&] {
    EXPECT_OK(launch(stream, recipe, x.address, y.address));
    y.download(stream);
    return synStreamSynchronize(stream);
  };
  EXPECT_EQ(infer(), synDeviceReset);
  for (const auto& [offset, bytes] : {std::pair(8, 8), std::pair(0, 12), std::pair(16, 16)}) {
    EXPECT_EQ(infer(), synDeviceReset);
    EXPECT_THAT(synGetLastErrorMessage(), testing::HasSubstr("copy it in again"));
    EXPECT_OK(synMemCopyAsync(stream, x.host() + offset, bytes, x.address + offset, HOST_TO_DRAM));
  }
  EXPECT_OK(infer());
  EXPECT_THAT(y.values, Each(-1));
  EXPECT_GT(nanoseconds_between(before, mark(stream)), 0);
}

TEST_F(Streams, AnOpenFailureStrikesOnlyTheFirstAcquire) {
  set_variable("SLIPWAY_INJECT", "open-failure");
  EXPECT_OK(synDestroy());
  EXPECT_OK(synInitialize());
  EXPECT_EQ(synDeviceAcquire(&device, nullptr), synNoDeviceFound);
  EXPECT_THAT(synGetLastErrorMessage(), testing::HasSubstr("open-failure"));
  EXPECT_OK(synDeviceAcquire(&device, nullptr));
}

TEST_F(Streams, RunningDevicesAreChosenByModuleOrAddressAndGiveTheTarget) {
  const ServedDevice first("tcp:0");
  const ServedDevice second("tcp:0");
  set_variable("SLIPWAY_TARGET", "");
  set_variable("SLIPWAY_DEVICE", first.address + "," + second.address);
  start();
  EXPECT_EQ(synDeviceAcquire(&device, first.address.c_str()), synDeviceAlreadyAcquired);
  EXPECT_EQ(synDeviceAcquireByModuleId(&device, 2), synNoDeviceFound);
  EXPECT_OK(synDeviceAcquire(&device, second.address.c_str()));
  EXPECT_EQ(synDeviceAcquireByDeviceType(&device, synDeviceGaudi3), synDeviceAlreadyAcquired);
  stream = new_stream();
  const Twin twin(device, {4});
  twin.upload(stream);
  EXPECT_OK(launch(stream, negation(1), twin.address, twin.address));
  twin.download(stream);
  EXPECT_OK(synStreamSynchronize(stream));
  EXPECT_EQ(twin.values[0], -4);
}

TEST_F(Streams, TheEnvironmentTurnsOnLogsAndGraphDumps) {
  const ScratchFolder folder;
  const std::filesystem::path home = std::filesystem::current_path();
  std::filesystem::current_path(folder.path());
  set_variable("HABANA_LOGS", "logs");
  set_variable("SLIPWAY_LOG_LEVEL", "0");
  set_variable("GRAPH_VISUALIZATION", "1");
  start();
  negation(4);
  std::filesystem::current_path(home);
  for (const auto& [file, text] : {std::pair("logs/api.log", "debug: synGraphCompile: Success"),
                                   std::pair("logs/compiler.log", "compiled \"test\" for npu-1k"),
                                   std::pair("logs/driver.log", "module 0 is device"),
                                   std::pair("logs/firmware.log", "Slipway firmware ready"),
                                   std::pair("logs/registers0.log", "write CORE_CONTROL"),
                                   std::pair("test-PreGraph-symbol.json", "\"op\": \"neg_f32\""),
                                   std::pair("test-PostGraph-symbol.json", "\"op\": \"neg\"")}) {
    EXPECT_THAT(std::string(text_of(read_file(folder / file))), testing::HasSubstr(text)) << file;
  }
}

}  // namespace
}  // namespace slipway
