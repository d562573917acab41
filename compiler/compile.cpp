#include "compiler/compile.hpp"

#include <chrono>

#include "compiler/codegen/assemble.hpp"
#include "compiler/firmware/link.hpp"
#include "compiler/kernels/builder.hpp"
#include "compiler/lowering/lower.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/schedule/emit.hpp"
#include "compiler/schedule/synchronise.hpp"
#include "support/error.hpp"

namespace slipway::compiler {
namespace {

void check_external_fit(const KernelProgram& program, const spec::Recipe& recipe,
                        const spec::Target& target) {
  int64_t bytes =
      recipe.workspace_bytes + std::ssize(recipe.constants) + std::ssize(recipe.firmware);
  for (const Buffer& buffer : program.buffers) {
    if (buffer.kind == Buffer::Kind::input || buffer.kind == Buffer::Kind::output)
      bytes += buffer.bytes();
  }
  if (bytes > target.external.size) {
    throw Refusal("does-not-fit",
                  "the model needs {} bytes of external memory, and {} has {}; raise external.size",
                  bytes, target.name, target.external.size);
  }
}

}  // namespace

Compilation compile(const Graph& graph, const spec::Target& target, const Options& options) {
  Compilation result;
  const auto pass = [&](const char* name, const auto& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    result.report.passes.push_back({name, taken.count()});
  };

  KernelProgram program;
  Builder builder(program, target);
  pass("lower", [&] { lower(graph, builder); });
  pass("fuse-elementwise", [&] { fuse_elementwise(program); });
  pass("remove-dead-work", [&] { remove_dead_work(program); });
  pass("batch-samples", [&] { batch_samples(program, options.samples); });
  pass("merge-loops", [&] { merge_all_loops(program); });
  pass("choose-layouts", [&] { choose_layouts(program); });

  Placement placement;
  std::vector<Region> regions;
  pass("place-buffers", [&] { placement = place_buffers(program, target); });
  pass("plan-regions",
       [&] { regions = plan_regions(program, target, placement, options.mapping); });

  Schedule schedule;
  Mover mover(program, target, placement, schedule);
  pass("emit", [&] {
    for (int index = 0; index < std::ssize(regions); ++index)
      emit_region(regions[index], index, mover, schedule);
  });
  pass("synchronise", [&] { synchronise(schedule, target); });

  spec::Recipe& recipe = result.recipe;
  recipe = describe_program(program, target, placement, regions);
  pass("encode", [&] { recipe.firmware = link_firmware(encode_program(schedule, target)); });
  recipe.model_name = options.model_name;
  recipe.constants = std::move(schedule.constants);
  recipe.tags = std::move(schedule.tags);
  check_external_fit(program, recipe, target);

  result.report.l2_tenants = l2_tenants(program, placement, regions, mover.staged_tenants());
  result.report.mapping_yaml = mapping_text(regions);
  recipe.peak_l2_bytes = peak_l2_bytes(result.report.l2_tenants);
  return result;
}

}  // namespace slipway::compiler
