#pragma once

#include <cstdint>
#include <string>

namespace slipway::spec {

/// One machine, as the compiler, the platform and the power model all see it.
/// Sizes are in bytes, bandwidths in bytes per cycle and times in cycles of the one clock.
struct Target {
  std::string name;
  double clock_hz = 0;
  int clusters = 0;

  struct Cluster {
    int rows = 0;
    int columns = 0;
    int first_row = 0;  ///< The numbers in the first tile's name.
    int first_column = 0;
  } cluster;

  struct L2 {
    int64_t size = 0;  ///< Per cluster; 0 for none.
    int banks = 0;
    double bank_bandwidth = 0;
    int ports = 0;              ///< Toward the tiles.
    double port_bandwidth = 0;  ///< Each way.
    int latency = 0;
  } l2;

  struct Local {
    int64_t size = 0;  ///< Per tile.
    int banks = 0;
    double bandwidth = 0;  ///< Over all banks, reads and writes together.
    int latency = 0;
  } local;

  /// An output-stationary array: a block of rows x columns outputs takes one step per term.
  struct Matrix {
    int rows = 0;
    int columns = 0;
    /// Cycles per step at peak, by operand type; 0 where the engine lacks the type.
    struct StepCycles {
      int int8 = 0;
      int int16 = 0;
      int bfloat16 = 0;
      int float16 = 0;
      int float32 = 0;
    } step_cycles;
    double efficiency = 1;     ///< The share of the peak that the steps sustain.
    int block_overhead = 0;    ///< Filling and draining the array, per block.
    int clear_cycles = 0;      ///< Per block, when a command starts from zero.
    int command_overhead = 0;  ///< Per command.
  } matrix;

  struct Vector {
    int lanes = 0;
    int transcendental_passes = 0;
    int command_overhead = 0;
  } vector;

  struct Dma {
    int tile_in = 0;  ///< Channels per tile.
    int tile_out = 0;
    int external_in = 0;  ///< Channels per cluster, between external memory and L2.
    int external_out = 0;
    double channel_bandwidth = 0;           ///< Of a tile's channel.
    double external_channel_bandwidth = 0;  ///< Of a cluster's channel.
    int start_cycles = 0;                   ///< Per command.
    int outstanding = 0;                    ///< Bursts in flight per channel.
  } dma;

  struct Interconnect {
    enum class Kind : uint8_t { mesh, crossbar_switch };
    Kind kind = Kind::mesh;
    double link_bandwidth = 0;  ///< Each way. In a switch, of each tile's port.
    int hop_latency = 0;
    bool multicast = true;
  } interconnect;

  struct External {
    int64_t size = 0;
    double read_bandwidth = 0;  ///< Shared by all clusters.
    double write_bandwidth = 0;
    int latency = 0;
  } external;

  struct Queue {
    int64_t buffer = 0;  ///< Commands fetched ahead. An outermost loop must fit whole.
  } queue;

  /// Every key with its value, as a target file that reads back to this target.
  std::string yaml;

  int tiles_per_cluster() const { return cluster.rows * cluster.columns; }
  int tiles() const { return clusters * tiles_per_cluster(); }
};

}  // namespace slipway::spec
