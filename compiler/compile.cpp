#include "compiler/compile.hpp"

#include <chrono>

#include "compiler/codegen/assemble.hpp"
#include "compiler/crossbars/pipeline.hpp"
#include "compiler/firmware/link.hpp"
#include "compiler/kernels/builder.hpp"
#include "compiler/lowering/lower.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/schedule/emit.hpp"
#include "compiler/schedule/synchronise.hpp"
#include "support/error.hpp"

namespace slipway::compiler {
namespace {

void refuse_pins(const Mapping& mapping, const spec::Target& target) {
  if (mapping.products.empty() && mapping.regions.empty()) return;
  throw Refusal("bad-mapping",
                "{}: {} has crossbars, whose layers are mapped all together and cannot be pinned "
                "one by one; leave the mapping out",
                mapping.products.origin, target.name);
}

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
  if (target.has_crossbars()) pass("follow-stores", [&] { follow_stores(program); });
  pass("batch-samples", [&] { batch_samples(program, options.samples); });
  // A pipeline runs along the samples and the rows, so it needs their loops.
  const int lead_loops = options.samples > 1 ? 2 : 1;
  pass("merge-loops", [&] { merge_all_loops(program, target.has_crossbars() ? lead_loops : 0); });
  pass("choose-layouts", [&] { choose_layouts(program); });

  Placement placement;
  std::vector<Region> regions;
  if (target.has_crossbars()) {
    refuse_pins(options.mapping, target);
    Pipeline pipeline;
    pass("plan-pipeline", [&] { pipeline = plan_pipeline(program, target); });
    pass("place-buffers", [&] { placement = place_along(pipeline, program, target); });
    pass("plan-regions", [&] { regions = plan_stages(pipeline, program, target, placement); });
  } else {
    pass("place-buffers", [&] { placement = place_buffers(program, target); });
    pass("plan-regions",
         [&] { regions = plan_regions(program, target, placement, options.mapping); });
  }

  Schedule schedule;
  ConstantPool constants(program, schedule.constants);
  Mover mover(program, target, placement, constants, schedule);
  Programmer programmer(target, constants);
  pass("emit", [&] {
    for (int index = 0; index < std::ssize(regions); ++index) {
      emit_region(regions[index], index, mover, programmer, schedule);
    }
  });
  pass("synchronise", [&] { synchronise(schedule, target); });

  spec::Recipe& recipe = result.recipe;
  recipe = describe_program(program, target, placement, regions);
  pass("encode", [&] { recipe.firmware = link_firmware(encode_program(schedule, target)); });
  recipe.crossbars_used = programmer.crossbars_used();
  if (recipe.crossbars_used > 0)
    recipe.programming = link_firmware(encode_program(programmer.schedule(), target));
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
