#include "compiler/planning/block_commands.hpp"

#include <algorithm>
#include <ranges>

#include "support/error.hpp"

namespace slipway::compiler {
namespace {

using MatrixDimensions = std::array<spec::MatrixCommand::Dimension, 3>;

void push_innermost(MatrixDimensions& dimensions, spec::MatrixCommand::Dimension added) {
  ensure(dimensions.front().count == 1, "three dimensions to be enough for a product");
  std::shift_left(dimensions.begin(), dimensions.end(), 1);
  dimensions.back() = added;
}

/// How `a` is walked by the loops of one role.
MatrixDimensions dimensions_for(const Kernel& kernel, Loop::Role role,
                                const PerLoop<int64_t>& sizes, const PerLoop<int64_t>& strides) {
  MatrixDimensions dimensions{};
  for (int loop = 0; loop < kernel.loop_count(); ++loop) {
    if (kernel.loops[loop].role != role || sizes[loop] == 1) continue;
    spec::MatrixCommand::Dimension& last = dimensions.back();
    const auto count = static_cast<uint32_t>(sizes[loop]);
    const auto stride = static_cast<int32_t>(strides[loop]);
    if (last.count > 1 && last.stride == strides[loop] * sizes[loop]) {
      last = {last.count * count, stride};
    } else {
      push_innermost(dimensions, {count, stride});
    }
  }
  return dimensions;
}

/// Collects a vector command's dimensions, joining those that every operand walks as one.
class VectorDimensions {
 public:
  VectorDimensions(const Kernel& kernel, int step, const PerLoop<int64_t>& sizes)
      : sizes_(sizes), operands_(1 + static_cast<int>(kernel.steps[step].inputs.size())) {
    strides_[0] = local_strides(kernel, {Source::Kind::step, step}, sizes);
    for (int input = 1; input < operands_; ++input) {
      strides_[input] = local_strides(kernel, kernel.steps[step].inputs[input - 1], sizes);
    }
  }

  void add(int loop, spec::VectorCommand& command) const {
    if (sizes_[loop] == 1) return;
    const auto strides_of = [&](int operand) -> auto& {
      return (operand == 0 ? command.output : command.inputs[operand - 1]).strides;
    };
    bool joins = command.rank > 0;
    for (int operand = 0; joins && operand < operands_; ++operand) {
      joins = strides_of(operand)[command.rank - 1] == strides_[operand][loop] * sizes_[loop];
    }
    if (!joins) command.counts.at(command.rank++) = 1;
    command.counts[command.rank - 1] *= sizes_[loop];
    for (int operand = 0; operand < operands_; ++operand) {
      strides_of(operand)[command.rank - 1] = static_cast<int32_t>(strides_[operand][loop]);
    }
  }

 private:
  const PerLoop<int64_t>& sizes_;
  int operands_;
  std::array<PerLoop<int64_t>, 1 + spec::VectorCommand::max_inputs> strides_;
};

}  // namespace

PerLoop<int64_t> local_strides(const Kernel& kernel, const Source& source,
                               const PerLoop<int64_t>& sizes) {
  PerLoop<int64_t> strides{};
  if (source.is_load()) {
    const Operand& operand = kernel.loads[source.index];
    int64_t stride = size_of(operand.type);
    for (const Axis& axis : std::views::reverse(operand.axes)) {
      for (const Axis::Term& term : axis.terms) strides[term.loop] += term.step * stride;
      stride *= span_of(axis, sizes);
    }
  } else if (source.is_step()) {
    const Step& step = kernel.steps[source.index];
    int64_t stride = size_of(step.type);
    for (const int loop : std::views::reverse(step.layout)) {
      strides[loop] = stride;
      stride *= sizes[loop];
    }
  }
  return strides;
}

spec::MatrixCommand matrix_command(const Problem& problem, const PerLoop<int64_t>& sizes,
                                   const StepAddresses& addresses, bool accumulate) {
  const Kernel& kernel = problem.kernel;
  const Step& step = kernel.steps.front();
  spec::MatrixCommand command{.a_type = step.inputs[0].type,
                              .b_type = step.inputs[1].type,
                              .c_type = step.type,
                              .accumulate = accumulate,
                              .a = addresses.inputs[0],
                              .b = addresses.inputs[1],
                              .c = addresses.result};
  const PerLoop<int64_t> strides = local_strides(kernel, step.inputs[0], sizes);
  command.rows = dimensions_for(kernel, Loop::Role::parallel, sizes, strides);
  command.terms = dimensions_for(kernel, Loop::Role::reduction, sizes, strides);
  if (command.terms.back().stride != size_of(command.a_type)) push_innermost(command.terms, {});

  const auto column = static_cast<int>(
      std::ranges::find(kernel.loops, Loop::Role::column, &Loop::role) - kernel.loops.begin());
  command.columns = sizes[column];
  command.b_in_crossbars = problem.loads[step.inputs[1].index].in_crossbars;
  command.b_row_stride = command.b_in_crossbars ? 0 : command.columns * size_of(command.b_type);
  command.c_row_stride = command.columns * size_of(command.c_type);
  if (step.inputs[2].is_load()) command.a_zero = addresses.inputs[2];
  if (step.inputs[3].is_load()) {
    command.b_zero = addresses.inputs[3];
    command.b_zero_per_column = kernel.loads[step.inputs[3].index].follows(column);
  }
  return command;
}

spec::VectorCommand vector_command(const Kernel& kernel, int step, const PerLoop<int64_t>& sizes,
                                   const StepAddresses& addresses, bool accumulate) {
  const Step& work = kernel.steps[step];
  spec::VectorCommand command{.op = work.op, .reduction = work.reduction, .accumulate = accumulate};
  command.output = {.type = work.type, .address = addresses.result};
  for (size_t index = 0; index < work.inputs.size(); ++index) {
    spec::VectorOperand& input = command.inputs[index];
    input.type = work.inputs[index].type;
    if (work.inputs[index].kind == Source::Kind::immediate) {
      input.immediate = work.inputs[index].bits;
    } else {
      input.address = addresses.inputs[index];
    }
  }
  const VectorDimensions dimensions(kernel, step, sizes);
  if (work.reduction == spec::Reduction::none) {
    for (const int loop : work.layout) dimensions.add(loop, command);
  } else {
    for (int loop = 0; loop < kernel.loop_count(); ++loop) dimensions.add(loop, command);
  }
  return command;
}

spec::VectorCommand partial_sum_command(const Kernel& kernel, const PerLoop<int64_t>& sizes,
                                        const StepAddresses& addresses, int64_t count,
                                        int64_t stride) {
  const ElementType type = kernel.steps.front().type;
  spec::VectorCommand command{.reduction = spec::Reduction::sum, .accumulate = true, .rank = 2};
  command.counts = {static_cast<uint32_t>(count),
                    static_cast<uint32_t>(result_elements(kernel, sizes))};
  command.output = {.type = type, .address = addresses.result, .strides = {0, size_of(type)}};
  command.inputs[0] = {.type = type,
                       .address = addresses.inputs[0],
                       .strides = {static_cast<int32_t>(stride), size_of(type)}};
  return command;
}

bool can_block(const Kernel& kernel, int loop) {
  const auto inner = kernel.loops.begin() + loop + 1;
  const Loop::Role role = kernel.loops[loop].role;
  if (role == Loop::Role::batch) return false;
  if (!kernel.is_product()) return kernel.loops.end() - inner < spec::max_rank;
  return std::ranges::count(inner, kernel.loops.end(), role, &Loop::role) < 3;
}

}  // namespace slipway::compiler
