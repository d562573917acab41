#include "platform/spec/target_keys.hpp"

#include "platform/spec/address_map.hpp"

namespace slipway::spec {

std::vector<TargetKey> keys_of(Target& target) {
  using Count = TargetKey::Count;
  using Size = TargetKey::Size;
  using Bandwidth = TargetKey::Bandwidth;
  using Time = TargetKey::Time;
  constexpr double slowest = 1.0 / 64;
  constexpr double fastest = 65536;
  constexpr double longest = 1e6;
  Target::Matrix::StepCycles& steps = target.matrix.step_cycles;
  return {
      {"clock", TargetKey::Frequency{&target.clock_hz}, 1e6, 2e10},
      {"clusters", Count{&target.clusters}, 1, 64},
      {"cluster.rows", Count{&target.cluster.rows}, 1, 64},
      {"cluster.columns", Count{&target.cluster.columns}, 1, 64},
      {"cluster.first_row", Count{&target.cluster.first_row}, 0, 1000},
      {"cluster.first_column", Count{&target.cluster.first_column}, 0, 1000},
      {"l2.size", Size{&target.l2.size}, 0, local_base - l2_base},
      {"l2.banks", Count{&target.l2.banks}, 1, 1024},
      {"l2.bank_bandwidth", Bandwidth{&target.l2.bank_bandwidth}, slowest, fastest},
      {"l2.ports", TargetKey::Ports{&target.l2.ports}, 1, 128},
      {"l2.port_bandwidth", Bandwidth{&target.l2.port_bandwidth}, slowest, fastest},
      {"l2.latency", Time{&target.l2.latency}, 0, longest},
      {"local.size", Size{&target.local.size}, 1, external_base - local_base},
      {"local.banks", Count{&target.local.banks}, 1, 1024},
      {"local.bandwidth", Bandwidth{&target.local.bandwidth}, slowest, fastest},
      {"local.latency", Time{&target.local.latency}, 0, longest},
      {"matrix.rows", Count{&target.matrix.rows}, 1, 1024},
      {"matrix.columns", Count{&target.matrix.columns}, 1, 1024},
      {"matrix.step_cycles.int8", Count{&steps.int8}, 0, 65536},
      {"matrix.step_cycles.int16", Count{&steps.int16}, 0, 65536},
      {"matrix.step_cycles.bf16", Count{&steps.bfloat16}, 0, 65536},
      {"matrix.step_cycles.fp16", Count{&steps.float16}, 0, 65536},
      {"matrix.step_cycles.float32", Count{&steps.float32}, 0, 65536},
      {"matrix.efficiency", TargetKey::Share{&target.matrix.efficiency}, 0.001, 1},
      {"matrix.block_overhead", Time{&target.matrix.block_overhead}, 0, longest},
      {"matrix.clear_cycles", Time{&target.matrix.clear_cycles}, 0, longest},
      {"matrix.command_overhead", Time{&target.matrix.command_overhead}, 0, longest},
      {"vector.lanes", Count{&target.vector.lanes}, 1, 65536},
      {"vector.transcendental_passes", Count{&target.vector.transcendental_passes}, 1, 1024},
      {"vector.command_overhead", Time{&target.vector.command_overhead}, 0, longest},
      {"dma.tile_in", Count{&target.dma.tile_in}, 1, 8},
      {"dma.tile_out", Count{&target.dma.tile_out}, 1, 8},
      {"dma.external_in", Count{&target.dma.external_in}, 1, 16},
      {"dma.external_out", Count{&target.dma.external_out}, 1, 16},
      {"dma.channel_bandwidth", Bandwidth{&target.dma.channel_bandwidth}, slowest, fastest},
      {"dma.external_channel_bandwidth", Bandwidth{&target.dma.external_channel_bandwidth}, slowest,
       fastest},
      {"dma.start_cycles", Time{&target.dma.start_cycles}, 0, longest},
      {"dma.outstanding", Count{&target.dma.outstanding}, 1, 1024},
      {"interconnect.kind", TargetKey::Topology{&target.interconnect.kind}},
      {"interconnect.link_bandwidth", Bandwidth{&target.interconnect.link_bandwidth}, slowest,
       fastest},
      {"interconnect.hop_latency", Time{&target.interconnect.hop_latency}, 0, longest},
      {"interconnect.multicast", TargetKey::Flag{&target.interconnect.multicast}},
      {"external.size", Size{&target.external.size}, 1 << 20, host_window_base - external_base},
      {"external.read_bandwidth", Bandwidth{&target.external.read_bandwidth}, slowest, fastest},
      {"external.write_bandwidth", Bandwidth{&target.external.write_bandwidth}, slowest, fastest},
      {"external.latency", Time{&target.external.latency}, 0, longest},
      {"queue.buffer", Size{&target.queue.buffer}, 1024, 64 << 10},
  };
}

}  // namespace slipway::spec
