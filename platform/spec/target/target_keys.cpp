#include "platform/spec/target/target_keys.hpp"

#include <algorithm>
#include <cmath>

#include "platform/spec/target/address_map.hpp"
#include "platform/spec/target/dram_parts.hpp"
#include "platform/spec/target/dram_timing.hpp"
#include "platform/spec/target/vector_op.hpp"

namespace slipway::spec {
namespace {

constexpr TargetKey::Scope pipelined{"datapath", "datapath is pipelined",
                                     [](const Target& target) { return !target.sequential; }};
constexpr TargetKey::Scope sequential{"datapath", "datapath is sequential",
                                      [](const Target& target) { return target.sequential; }};
constexpr TargetKey::Scope with_l2{"l2.size", "l2.size is not 0",
                                   [](const Target& target) { return target.l2.size > 0; }};
constexpr TargetKey::Scope array{"matrix.kind", "matrix.kind is array",
                                 [](const Target& target) { return !target.has_crossbars(); }};
constexpr TargetKey::Scope crossbar{"matrix.kind", "matrix.kind is crossbar",
                                    [](const Target& target) { return target.has_crossbars(); }};
constexpr TargetKey::Scope ideal{
    "external.kind", "external.kind is ideal",
    [](const Target& target) { return target.external.kind == ideal_memory; }};
constexpr TargetKey::Scope with_dram{
    "external.kind", "external.kind is a DRAM",
    [](const Target& target) { return target.external.kind != ideal_memory; }};

void derive_from_dram(Target& target) {
  // A read's command takes a clock to reach the DRAM, and its data one to return.
  constexpr int pin_clocks = 2;
  Target::External& external = target.external;
  const Target::Dram& dram = external.dram;
  const double clock = cycles_per_clock(target);
  external.read_bandwidth = external.write_bandwidth =
      dram.channels * dram.width_bits / 4.0 / clock;
  external.latency =
      dram.controller_latency + static_cast<int>(std::lround((dram.cl + pin_clocks) * clock));
}

void derive_bandwidths(Target& target) {
  const auto rate = [](int64_t bytes, int cycles) { return static_cast<double>(bytes) / cycles; };
  const Target::Interconnect::Flits& flits = target.interconnect.flits;
  const Target::Words& external = target.external.words;
  target.local.banks = 1;
  target.local.bandwidth = rate(target.local.words.bytes, target.local.words.read_cycles);
  target.external.read_bandwidth = rate(external.bytes, external.read_cycles);
  target.external.write_bandwidth = rate(external.bytes, external.write_cycles);
  target.external.latency = flits.memory_cycles;
  target.interconnect.link_bandwidth = rate(flits.bytes, flits.cycles);
  target.interconnect.multicast = false;
  target.l2.ports = 2 * target.cluster.rows;
  target.l2.port_bandwidth = rate(flits.bytes, flits.memory_cycles);
  target.dma.external_in = target.dma.external_out = target.dma.outstanding = 1;
  target.dma.channel_bandwidth = target.interconnect.link_bandwidth;
  target.dma.external_channel_bandwidth = target.l2.port_bandwidth;
}

static_assert(vector_op_count <= 64, "vector.steps has a bit for each");

using Count = TargetKey::Count;
using Size = TargetKey::Size;
using Rate = TargetKey::Bandwidth;
using Time = TargetKey::Time;
using Real = TargetKey::Real;

constexpr double slowest = 1.0 / 64;
constexpr double fastest = 65536;
constexpr double longest = 1e6;
constexpr double slowest_word = 1e4;

std::vector<TargetKey> chip_keys(Target& target) {
  return {
      {"clock", TargetKey::Frequency{&target.clock_hz}, 1e6, 2e10},
      {"datapath", TargetKey::Datapath{&target.sequential}, 0, 0, {}, "pipelined"},
      {"commands_in_flight", Count{&target.commands_in_flight}, 0, 1024, {}, "0"},
      {"clusters", Count{&target.clusters}, 1, 64},
      {"cluster.rows", Count{&target.cluster.rows}, 1, 64},
      {"cluster.columns", Count{&target.cluster.columns}, 1, 64},
      {"cluster.first_row", Count{&target.cluster.first_row}, 0, 1000},
      {"cluster.first_column", Count{&target.cluster.first_column}, 0, 1000},
  };
}

std::vector<TargetKey> memory_keys(Target& target) {
  return {
      {"l2.size", Size{&target.l2.size}, 0, local_base - l2_base, {pipelined}},
      {"l2.banks", Count{&target.l2.banks}, 1, 1024, {pipelined, with_l2}},
      {"l2.bank_bandwidth",
       Rate{&target.l2.bank_bandwidth},
       slowest,
       fastest,
       {pipelined, with_l2}},
      {"l2.ports", TargetKey::Ports{&target.l2.ports}, 1, 128, {pipelined}},
      {"l2.port_bandwidth", Rate{&target.l2.port_bandwidth}, slowest, fastest, {pipelined}},
      {"l2.latency", Time{&target.l2.latency}, 0, longest, {pipelined, with_l2}},
      {"local.size", Size{&target.local.size}, 1, external_base - local_base},
      {"local.banks", Count{&target.local.banks}, 1, 1024, {pipelined}},
      {"local.bandwidth", Rate{&target.local.bandwidth}, slowest, fastest, {pipelined}},
      {"local.latency", Time{&target.local.latency}, 0, longest, {pipelined}},
      {"local.word.size", Size{&target.local.words.bytes}, 1, 4096, {sequential}},
      {"local.word.read_cycles",
       Time{&target.local.words.read_cycles},
       1,
       slowest_word,
       {sequential}},
      {"local.word.write_cycles",
       Time{&target.local.words.write_cycles},
       1,
       slowest_word,
       {sequential}},
  };
}

template <class Enumeration>
TargetKey::Names names_of_all(uint64_t& field, int count) {
  TargetKey::Names names{&field};
  for (int number = 0; number < count; ++number) {
    names.known.emplace_back(name_of(static_cast<Enumeration>(number)));
  }
  return names;
}

std::vector<TargetKey> engine_keys(Target& target) {
  Target::Crossbar& bank = target.crossbar;
  Target::Matrix::StepCycles& steps = target.matrix.step_cycles;
  return {
      {"matrix.kind", TargetKey::Engine{&bank.count}, 0, 0, {}, "array"},
      {"matrix.rows", Count{&target.matrix.rows}, 1, 1024, {array}},
      {"matrix.columns", Count{&target.matrix.columns}, 1, 1024, {array}},
      {"matrix.port", Size{&target.matrix.port_bytes}, 0, 4096, {pipelined, array}, "0"},
      {"matrix.step_cycles.int8", Count{&steps.int8}, 0, 65536, {array}},
      {"matrix.step_cycles.int16", Count{&steps.int16}, 0, 65536, {array}},
      {"matrix.step_cycles.bf16", Count{&steps.bfloat16}, 0, 65536, {array}},
      {"matrix.step_cycles.fp16", Count{&steps.float16}, 0, 65536, {array}},
      {"matrix.step_cycles.float32", Count{&steps.float32}, 0, 65536, {array}},
      {"matrix.efficiency", Real{&target.matrix.efficiency}, 0.001, 1, {array}},
      {"matrix.block_overhead", Time{&target.matrix.block_overhead}, 0, longest, {array}},
      {"matrix.clear_cycles", Time{&target.matrix.clear_cycles}, 0, longest, {array}},
      {"matrix.command_overhead", Time{&target.matrix.command_overhead}, 0, longest},
      {"crossbar.count", Count{&bank.count}, 1, 65536, {crossbar}},
      {"crossbar.rows", Count{&bank.rows}, 1, 8192, {crossbar}},
      {"crossbar.columns", Count{&bank.columns}, 1, 8192, {crossbar}},
      {"crossbar.cell_bits", Count{&bank.cell_bits}, 1, 16, {crossbar}},
      {"crossbar.read_cycles", Time{&bank.read_cycles}, 1, longest, {crossbar}},
      {"crossbar.read_power_mw", Real{&bank.read_power_mw}, 0, 1e6, {crossbar}},
      {"crossbar.write_cycles", Time{&bank.write_cycles}, 0, longest, {crossbar}},
      {"crossbar.write_pj", Real{&bank.write_pj}, 0, 1e6, {crossbar}},
      {"crossbar.dac.count", Count{&bank.dac.count}, 1, 8192, {crossbar}},
      {"crossbar.dac.bits", Count{&bank.dac.bits}, 1, 16, {crossbar}},
      {"crossbar.dac.cycles", Time{&bank.dac.cycles}, 0, longest, {crossbar}},
      {"crossbar.hold_cycles", Time{&bank.hold_cycles}, 0, longest, {crossbar}},
      {"crossbar.adc.count", Count{&bank.adc.count}, 1, 8192, {crossbar}},
      {"crossbar.adc.bits", Count{&bank.adc.bits}, 1, 32, {crossbar}},
      {"crossbar.adc.cycles", Time{&bank.adc.cycles}, 0, longest, {crossbar}},
      {"crossbar.adc.power_mw", Real{&bank.adc.power_mw}, 0, 1e6, {crossbar}},
      {"crossbar.adc.static_power_mw", Real{&bank.adc.static_power_mw}, 0, 1e6, {crossbar}},
      {"crossbar.shift_cycles", Time{&bank.shift_cycles}, 0, longest, {crossbar}},
      {"crossbar.buffer_cycles", Time{&bank.buffer_cycles}, 0, longest, {crossbar}},
      {"crossbar.pipelined", TargetKey::Flag{&bank.pipelined}, 0, 0, {crossbar}},
      {"crossbar.input_reads", Count{&bank.input_reads}, 1, 64, {crossbar}},
      {"crossbar.analog.adc_clipping",
       TargetKey::Flag{&bank.analog.adc_clipping},
       0,
       0,
       {crossbar},
       "false"},
      {"crossbar.analog.variation", Real{&bank.analog.variation}, 0, 1, {crossbar}, "0"},
      {"crossbar.analog.stuck_off", Real{&bank.analog.stuck_off}, 0, 0.5, {crossbar}, "0"},
      {"crossbar.analog.stuck_on", Real{&bank.analog.stuck_on}, 0, 0.5, {crossbar}, "0"},
      {"crossbar.analog.seed", Count{&bank.analog.seed}, 0, 1e9, {crossbar}, "0"},
      {"vector.lanes", Count{&target.vector.lanes}, 1, 65536},
      {"vector.microcoded", TargetKey::Flag{&target.vector.microcoded}, 0, 0, {pipelined}, "false"},
      {"vector.types",
       names_of_all<ElementType>(target.vector.types, element_type_count),
       0,
       0,
       {},
       "all"},
      {"vector.steps",
       names_of_all<VectorOp>(target.vector.steps, vector_op_count),
       0,
       0,
       {},
       "all"},
      {"vector.pass_cycles", Time{&target.vector.pass_cycles}, 1, 1024, {}, "1"},
      {"vector.transcendental_passes", Count{&target.vector.transcendental_passes}, 1, 1024},
      {"vector.command_overhead", Time{&target.vector.command_overhead}, 0, longest},
  };
}

std::vector<TargetKey> user_engine_keys(Target& target) {
  std::vector<TargetKey> keys;
  for (Target::UserEngine& engine : target.engines) {
    const std::string prefix = "engines." + engine.name;
    keys.insert(
        keys.end(),
        {{prefix + ".lanes", Count{&engine.lanes}, 1, 65536},
         {prefix + ".command_overhead", Time{&engine.command_overhead}, 0, longest, {}, "0"},
         {prefix + ".area_mm2", Real{&engine.area_mm2}, 0, 1e3, {}, "0"},
         {prefix + ".energy_pj", Real{&engine.energy_pj}, 0, 1e6, {}, "0"}});
  }
  return keys;
}

std::vector<TargetKey> transfer_keys(Target& target) {
  Target::Interconnect::Flits& flits = target.interconnect.flits;
  return {
      {"dma.tile_in", Count{&target.dma.tile_in}, 1, 8},
      {"dma.tile_out", Count{&target.dma.tile_out}, 1, 8},
      {"dma.external_in", Count{&target.dma.external_in}, 1, 16, {pipelined}},
      {"dma.external_out", Count{&target.dma.external_out}, 1, 16, {pipelined}},
      {"dma.channel_bandwidth", Rate{&target.dma.channel_bandwidth}, slowest, fastest, {pipelined}},
      {"dma.external_channel_bandwidth",
       Rate{&target.dma.external_channel_bandwidth},
       slowest,
       fastest,
       {pipelined}},
      {"dma.start_cycles", Time{&target.dma.start_cycles}, 0, longest},
      {"dma.index_cycles", Time{&target.dma.index_cycles}, 0, longest, {pipelined}, "0"},
      {"dma.outstanding", Count{&target.dma.outstanding}, 1, 1024, {pipelined}},
      {"interconnect.kind", TargetKey::Topology{&target.interconnect.kind}},
      {"interconnect.link_bandwidth",
       Rate{&target.interconnect.link_bandwidth},
       slowest,
       fastest,
       {pipelined}},
      {"interconnect.hop_latency", Time{&target.interconnect.hop_latency}, 0, longest},
      {"interconnect.multicast",
       TargetKey::Flag{&target.interconnect.multicast},
       0,
       0,
       {pipelined}},
      {"interconnect.flit.size", Size{&flits.bytes}, 1, 4096, {sequential}},
      {"interconnect.flit.cycles", Time{&flits.cycles}, 1, slowest_word, {sequential}},
      {"interconnect.flit.memory_cycles",
       Time{&flits.memory_cycles},
       1,
       slowest_word,
       {sequential}},
      {"interconnect.flit.energy_pj", Real{&flits.energy_pj}, 0, 1e6, {sequential}},
      {"interconnect.chip.rows", Count{&flits.chip_rows}, 0, 64, {sequential}, "0"},
      {"interconnect.chip.columns", Count{&flits.chip_columns}, 0, 64, {sequential}, "0"},
      {"interconnect.chip.crossing_cycles",
       Time{&flits.chip_crossing_cycles},
       0,
       slowest_word,
       {sequential},
       "0"},
  };
}

std::vector<TargetKey> external_keys(Target& target) {
  return {
      {"external.size", Size{&target.external.size}, 1 << 20, 0x1p40},
      {"external.kind",
       TargetKey::MemoryKind{&target.external.kind},
       0,
       0,
       {pipelined},
       ideal_memory},
      {"external.read_bandwidth",
       Rate{&target.external.read_bandwidth},
       slowest,
       fastest,
       {pipelined, ideal}},
      {"external.write_bandwidth",
       Rate{&target.external.write_bandwidth},
       slowest,
       fastest,
       {pipelined, ideal}},
      {"external.latency", Time{&target.external.latency}, 0, longest, {pipelined, ideal}},
      {"external.word.size", Size{&target.external.words.bytes}, 1, 4096, {sequential}},
      {"external.word.read_cycles",
       Time{&target.external.words.read_cycles},
       1,
       slowest_word,
       {sequential}},
      {"external.word.write_cycles",
       Time{&target.external.words.write_cycles},
       1,
       slowest_word,
       {sequential}},
  };
}

std::vector<TargetKey> dram_keys(Target& target) {
  Target::Dram& dram = target.external.dram;
  const std::vector scopes = {pipelined, with_dram};
  constexpr double slowest_command = 1e4;
  return {
      {"external.channels", Count{&dram.channels}, 1, 128, scopes, "1"},
      {"external.interleave", Size{&dram.interleave}, 1, 1 << 20, scopes, "256B"},
      {"external.controller_latency", Time{&dram.controller_latency}, 0, longest, scopes, "60ns"},
      {"external.queue", Count{&dram.queue}, 1, 1024, scopes, "64"},
      {"external.dram.t_ck_ns", Real{&dram.t_ck_ns}, 0.01, 100, scopes},
      {"external.dram.width_bits", Count{&dram.width_bits}, 8, 1024, scopes},
      {"external.dram.burst_length", Count{&dram.burst_length}, 2, 64, scopes},
      {"external.dram.bank_groups", Count{&dram.bank_groups}, 1, most_bank_groups, scopes},
      {"external.dram.banks_per_group", Count{&dram.banks_per_group}, 1, 64, scopes},
      {"external.dram.row_size", Size{&dram.row_size}, 1, 1 << 20, scopes},
      {"external.dram.interleave_groups", TargetKey::Flag{&dram.interleave_groups}, 0, 0, scopes},
      {"external.dram.cl", Count{&dram.cl}, 0, slowest_command, scopes},
      {"external.dram.cwl", Count{&dram.cwl}, 0, slowest_command, scopes},
      {"external.dram.t_rcd", Count{&dram.t_rcd}, 0, slowest_command, scopes},
      {"external.dram.t_rp", Count{&dram.t_rp}, 0, slowest_command, scopes},
      {"external.dram.t_ras", Count{&dram.t_ras}, 0, slowest_command, scopes},
      {"external.dram.t_rfc", Count{&dram.t_rfc}, 0, longest, scopes},
      {"external.dram.t_refi", Count{&dram.t_refi}, 1, longest, scopes},
      {"external.dram.t_faw", Count{&dram.t_faw}, 0, slowest_command, scopes},
      {"external.dram.t_rrd_s", Count{&dram.t_rrd_s}, 0, slowest_command, scopes},
      {"external.dram.t_rrd_l", Count{&dram.t_rrd_l}, 0, slowest_command, scopes},
      {"external.dram.t_ccd_s", Count{&dram.t_ccd_s}, 0, slowest_command, scopes},
      {"external.dram.t_ccd_l", Count{&dram.t_ccd_l}, 0, slowest_command, scopes},
      {"external.dram.t_wtr_s", Count{&dram.t_wtr_s}, 0, slowest_command, scopes},
      {"external.dram.t_wtr_l", Count{&dram.t_wtr_l}, 0, slowest_command, scopes},
      {"external.dram.t_wr", Count{&dram.t_wr}, 0, slowest_command, scopes},
      {"external.dram.t_rtp", Count{&dram.t_rtp}, 0, slowest_command, scopes},
  };
}

std::vector<TargetKey> queue_keys(Target& target) {
  return {{"queue.buffer", Size{&target.queue.buffer}, 1024, 64 << 10},
          {"queue.scalars", TargetKey::Flag{&target.queue.scalars}, 0, 0, {}, "true"},
          {"queue.serial", TargetKey::Flag{&target.queue.serial}, 0, 0, {pipelined}, "false"}};
}

std::vector<TargetKey> core_keys(Target& target) {
  return {{"core.access_cycles", Time{&target.core.access_cycles}, 0, 1000, {}, "0"},
          {"core.jump_cycles", Time{&target.core.jump_cycles}, 1, 1000, {}, "2"}};
}

}  // namespace

void derive_fields(Target& target) {
  if (target.sequential) derive_bandwidths(target);
  if (target.has_dram()) derive_from_dram(target);
  if (target.has_crossbars()) target.matrix.rows = target.matrix.columns = 1;
  if (target.l2.size == 0) {
    target.l2.banks = 1;
    target.l2.bank_bandwidth = target.l2.port_bandwidth;
  }
}

std::vector<TargetKey> keys_of(Target& target) {
  std::vector<TargetKey> keys;
  for (const auto group : {chip_keys, memory_keys, engine_keys, user_engine_keys, transfer_keys,
                           external_keys, dram_keys, queue_keys, core_keys}) {
    std::ranges::move(group(target), std::back_inserter(keys));
  }
  return keys;
}

}  // namespace slipway::spec
