// The movers' registers in RTL against the model's.

#include <gtest/gtest.h>
#include <slipway/abi.h>
#include <slipway/registers.h>

#include <vector>

#include "host/transport/connection.hpp"
#include "platform/bench/bench.hpp"
#include "platform/spec/registers/register_table.hpp"
#include "testbench/npu_rtl/devices.hpp"

namespace slipway::host {
namespace {

constexpr uint32_t mover_pitch = SLIPWAY_REG_MOVER1_SOURCE - SLIPWAY_REG_MOVER0_SOURCE;
constexpr uint32_t unmapped = 0x2000'0000;

struct Move {
  uint32_t source = 0;
  uint32_t destination = 0;
  uint32_t bytes = 0;
  uint32_t upper_source = 0;
};

/// Starts all four at once. Gives every register of the movers once they have ended, and the
/// events.
std::vector<uint32_t> registers_after(Connection& device, const std::vector<Move>& moves) {
  device.write_register(SLIPWAY_REG_EVENT_STATUS, ~0U);
  for (uint32_t offset = 0; const Move& move : moves) {
    device.write_register(SLIPWAY_REG_MOVER0_SOURCE + offset, move.source);
    device.write_register(SLIPWAY_REG_MOVER0_DESTINATION + offset, move.destination);
    device.write_register(SLIPWAY_REG_MOVER_HIGH0_SOURCE + offset, move.upper_source);
    device.write_register(SLIPWAY_REG_MOVER0_BYTES + offset, move.bytes);
    offset += mover_pitch;
  }
  device.wait_for_interrupt(5000);
  std::vector<uint32_t> values{device.read_register(SLIPWAY_REG_EVENT_STATUS)};
  for (const spec::Register& known : spec::registers()) {
    if (known.offset >= SLIPWAY_REG_MOVER0_SOURCE)
      values.push_back(device.read_register(known.offset));
  }
  return values;
}

TEST(MoversRtl, TransfersAndTheirFaultsLeaveTheModelsRegisters) {
  constexpr uint32_t memory = SLIPWAY_CONTROL_MEMORY;
  Connection rtl(rtl_of(1));
  Connection model(model_of(1));
  const Bytes data = platform::random_bytes(2000);
  rtl.write_memory(memory, data);
  model.write_memory(memory, data);

  const std::vector<std::vector<Move>> rounds = {{{memory, memory + 4096, 1000},
                                                  {unmapped, memory + 8192, 8},
                                                  {memory, unmapped + 64, 8},
                                                  {memory + 1000, memory + 5096, 1000}},
                                                 {{memory, unmapped + 8, 8},
                                                  {memory, memory + 8192, 0},
                                                  {memory + 3, memory + 8192, 77},
                                                  {0, memory + 9000, 8, 1 << 20}}};
  for (const std::vector<Move>& moves : rounds) {
    EXPECT_EQ(registers_after(rtl, moves), registers_after(model, moves));
  }
  Bytes moved(data.size());
  rtl.read_memory(memory + 4096, moved);
  EXPECT_EQ(moved, data);
}

}  // namespace
}  // namespace slipway::host
