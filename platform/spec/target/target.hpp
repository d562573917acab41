#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace slipway::spec {

/// One machine, as the compiler, the platform and the power model all see it.
/// Sizes are in bytes, bandwidths in bytes per cycle and times in cycles of the one clock.
struct Target {
  std::string name;
  double clock_hz = 0;
  int clusters = 0;

  /// Nothing is pipelined: a command reads word by word, then computes or sends flit by flit, then
  /// writes word by word. The `words` and `flits` below set the time, and bandwidths follow from
  /// them.
  bool sequential = false;
  int commands_in_flight = 0;  ///< Per tile, over all its queues; 0 for no limit.

  struct Words {
    int64_t bytes = 0;
    int read_cycles = 0;
    int write_cycles = 0;
  };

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
    Words words;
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
    int64_t port_bytes = 0;    ///< Of its own port on local memory; 0 if it shares the banks.
  } matrix;

  /// A bank of crossbars, which is the matrix engine if `count` is not 0.
  struct Crossbar {
    int count = 0;  ///< Per tile.
    int rows = 0;
    int columns = 0;
    int cell_bits = 0;
    int read_cycles = 0;
    double read_power_mw = 0;
    int write_cycles = 0;  ///< To program one row of one crossbar.
    double write_pj = 0;   ///< To program one cell.
    struct Dac {
      int count = 0;
      int bits = 0;
      int cycles = 0;
    } dac;
    int hold_cycles = 0;
    struct Adc {
      int count = 0;  ///< Per crossbar.
      int bits = 0;   ///< Each bit more than 8 doubles the power.
      int cycles = 0;
      double power_mw = 0;
      double static_power_mw = 0;
    } adc;
    int shift_cycles = 0;
    int buffer_cycles = 0;
    bool pipelined = true;  ///< A step's read overlaps the conversions of the one before.
    int input_reads = 1;    ///< Times that a product reads its inputs from local memory.

    /// What makes a product inexact. By default nothing does.
    struct Analog {
      bool adc_clipping = false;  ///< A column's sum saturates at what the ADC's bits can hold.
      double variation = 0;       ///< The standard deviation of the logarithm of a conductance.
      double stuck_off = 0;       ///< The share of cells that stay at their lowest level...
      double stuck_on = 0;        ///< ...and at their highest.
      int seed = 0;               ///< Chooses the cells, and so stands for one chip.
    } analog;
  } crossbar;

  struct Vector {
    int lanes = 0;
    int pass_cycles = 1;
    int transcendental_passes = 0;
    int command_overhead = 0;
    bool microcoded = false;        ///< It is the engine of rtl/vector, with its steps and times.
    uint64_t steps = ~uint64_t{0};  ///< A bit for each VectorOp that it has.
    uint64_t types = ~uint64_t{0};  ///< A bit for each ElementType.
  } vector;

  /// A further engine in every tile, with a queue of its own. A plug-in gives its behaviour and its
  /// time. The compiler plans with the figures here.
  struct UserEngine {
    static constexpr int most = 4;
    std::string name;
    int lanes = 0;  ///< Points per cycle.
    int command_overhead = 0;
    double area_mm2 = 0;   ///< Per tile.
    double energy_pj = 0;  ///< Per point.
  };
  std::vector<UserEngine> engines;  ///< In the order of their names.

  struct Dma {
    int tile_in = 0;  ///< Channels per tile.
    int tile_out = 0;
    int external_in = 0;  ///< Channels per cluster, between external memory and L2.
    int external_out = 0;
    double channel_bandwidth = 0;           ///< Of a tile's channel.
    double external_channel_bandwidth = 0;  ///< Of a cluster's channel.
    int start_cycles = 0;                   ///< Per command.
    int index_cycles = 0;                   ///< Per index. 0 if all are read before the command.
    int outstanding = 0;                    ///< Bursts in flight per channel.
  } dma;

  struct Interconnect {
    enum class Kind : uint8_t { mesh, crossbar_switch };
    Kind kind = Kind::mesh;
    double link_bandwidth = 0;  ///< Each way. In a switch, of each tile's port.
    int hop_latency = 0;
    bool multicast = true;
    /// A flit takes `cycles`, and hop_latency for each hop, or `memory_cycles` to external memory.
    struct Flits {
      int64_t bytes = 0;
      int cycles = 0;
      int memory_cycles = 0;
      double energy_pj = 0;
      int chip_rows = 0;  ///< Of tiles on one chip.
      int chip_columns = 0;
      int chip_crossing_cycles = 0;  ///< More for each boundary between chips.
    } flits;
  } interconnect;

  /// The DRAM behind the memory controller. Its timings have JEDEC's names and count its own
  /// clocks. One that ends in `_s` holds between bank groups, and one in `_l` within a group.
  struct Dram {
    int channels = 0;            ///< 0 where external memory is ideal.
    int64_t interleave = 0;      ///< The bytes that go to one channel before the next.
    int controller_latency = 0;  ///< In the NPU's cycles, there and back.
    int queue = 0;               ///< The accesses that a channel's scheduler sees at once.
    double t_ck_ns = 0;
    int width_bits = 0;  ///< Of one channel.
    int burst_length = 0;
    int bank_groups = 0;
    int banks_per_group = 0;
    int64_t row_size = 0;
    bool interleave_groups = false;  ///< Consecutive accesses go to different bank groups.
    int cl = 0;
    int cwl = 0;
    int t_rcd = 0;
    int t_rp = 0;
    int t_ras = 0;
    int t_rfc = 0;
    int t_refi = 0;
    int t_faw = 0;
    int t_rrd_s = 0;
    int t_rrd_l = 0;
    int t_ccd_s = 0;
    int t_ccd_l = 0;
    int t_wtr_s = 0;
    int t_wtr_l = 0;
    int t_wr = 0;
    int t_rtp = 0;

    /// The bytes that one column access moves, however few of them are wanted.
    int64_t access_bytes() const { return int64_t{width_bits} / 8 * burst_length; }
  };

  /// With DRAM, both bandwidths are the part's peak, which reads and writes share, and `latency` is
  /// that of a lone read of an open row.
  struct External {
    std::string kind = "ideal";  ///< Or a DRAM part, or "dram" for one that keys describe.
    int64_t size = 0;
    double read_bandwidth = 0;  ///< Shared by all clusters.
    double write_bandwidth = 0;
    int latency = 0;
    Words words;
    Dram dram;
  } external;

  struct Queue {
    int64_t buffer = 0;   ///< Commands fetched ahead. An outermost loop must fit whole.
    bool scalars = true;  ///< It has scalar registers, and loops that they limit.
    bool serial = false;  ///< It fetches and decodes a word in a cycle, as the RTL's do.
  } queue;

  /// The control core.
  struct Core {
    int access_cycles = 0;  ///< Of a load or a store. If 0, a load takes 2 and a store 1.
    int jump_cycles = 2;
  } core;

  /// Every key with its value, as a target file that reads back to this target.
  std::string yaml;

  bool has_crossbars() const { return crossbar.count > 0; }
  bool has_analog_error() const {
    const Crossbar::Analog& analog = crossbar.analog;
    return analog.adc_clipping || analog.variation + analog.stuck_off + analog.stuck_on > 0;
  }
  bool has_dram() const { return external.dram.channels > 0; }
  int tiles_per_cluster() const { return cluster.rows * cluster.columns; }
  int tiles() const { return clusters * tiles_per_cluster(); }
};

}  // namespace slipway::spec
