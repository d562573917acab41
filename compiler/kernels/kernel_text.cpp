#include <fmt/core.h>

#include "compiler/kernels/kernel.hpp"
#include "support/text.hpp"

namespace slipway::compiler {
namespace {

std::string axis_text(const Kernel& kernel, const Axis& axis) {
  std::vector<std::string> terms;
  for (const Axis::Term& term : axis.terms) {
    const std::string& loop = kernel.loops[term.loop].name;
    terms.push_back(term.step == 1 ? loop : fmt::format("{}{}", term.step, loop));
  }
  std::string text = axis.indices ? load_name(*axis.indices) : join(terms, "+");
  if (axis.start != 0) text += fmt::format("{:+}", axis.start);
  if (axis.bound) text += fmt::format("<{}", *axis.bound);
  return fmt::format("{}:{}", text, axis.stride);
}

std::string operand_text(const Kernel& kernel, const Operand& operand) {
  std::vector<std::string> axes;
  axes.reserve(operand.axes.size());
  for (const Axis& axis : operand.axes) axes.push_back(axis_text(kernel, axis));
  const std::string offset = operand.offset == 0 ? "" : fmt::format("+{}", operand.offset);
  return fmt::format("%{}{}[{}]", operand.buffer, offset, join(axes, " "));
}

std::string source_text(const Source& source) {
  switch (source.kind) {
    case Source::Kind::load: return load_name(source.index);
    case Source::Kind::step: return fmt::format("s{}", source.index);
    case Source::Kind::immediate: return fmt::format("{:#x}", source.bits);
    default: return "-";
  }
}

std::string step_text(const Step& step) {
  std::vector<std::string> inputs;
  inputs.reserve(step.inputs.size());
  for (const Source& input : step.inputs) inputs.push_back(source_text(input));
  if (step.product) return fmt::format("product({})", join(inputs, ", "));
  const std::string call = fmt::format("{}({})", name_of(step.op), join(inputs, ", "));
  return step.reduction == spec::Reduction::none
             ? call
             : fmt::format("{} of {}", name_of(step.reduction), call);
}

}  // namespace

std::string load_name(int load) { return {static_cast<char>('a' + load)}; }

std::string to_string(const Kernel& kernel) {
  std::string text = "for";
  for (const Loop& loop : kernel.loops) {
    text += fmt::format(" {}{}{}", loop.name, loop.reduces() ? "/" : "=", loop.extent);
  }
  text += '\n';
  for (int load = 0; load < std::ssize(kernel.loads); ++load) {
    text += fmt::format("  {}: {} = {}\n", load_name(load), name_of(kernel.loads[load].type),
                        operand_text(kernel, kernel.loads[load]));
  }
  for (size_t step = 0; step < kernel.steps.size(); ++step) {
    text += fmt::format("  s{}: {} = {}\n", step, name_of(kernel.steps[step].type),
                        step_text(kernel.steps[step]));
  }
  for (const Store& store : kernel.stores) {
    text += fmt::format("  {} = {}\n", operand_text(kernel, store.destination),
                        source_text(store.value));
  }
  return text;
}

std::string to_string(const KernelProgram& program) {
  std::string text;
  for (const Kernel& kernel : program.kernels) text += to_string(kernel);
  return text;
}

}  // namespace slipway::compiler
