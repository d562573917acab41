#include "compiler/grouping/join_windows.hpp"

#include <algorithm>
#include <utility>

#include "compiler/kernels/loop_edits.hpp"

namespace slipway::compiler {
namespace {

/// Whether the kernel always runs its head in full, and then only steps that reduce nothing.
bool is_head_and_tail(const Kernel& kernel) {
  const auto is_plain_tail = [](const Step& step) {
    return !step.in_body() && step.reduction == spec::Reduction::none && !step.call;
  };
  return kernel.head() == 0 && !kernel.limit && kernel.conditions.empty() &&
         std::all_of(kernel.steps.begin() + 1, kernel.steps.end(), is_plain_tail) &&
         loops_with(kernel, Loop::Role::whole) == 0 && loops_with(kernel, Loop::Role::batch) == 0 &&
         std::ranges::none_of(kernel.loads, &Operand::indexed);
}

/// Whether the vector engine slides a window to make all of one temporary.
bool slides_window(const KernelProgram& program, const Kernel& kernel) {
  if (!is_head_and_tail(kernel) || kernel.is_product() || kernel.stores.size() != 1 ||
      kernel.loop_count() > spec::max_rank || std::ranges::all_of(kernel.loads, &Operand::plain)) {
    return false;
  }
  const Store& store = kernel.stores[0];
  return program.buffers[store.destination.buffer].kind == Buffer::Kind::temporary &&
         store.value.is_step() && covers_buffer(program, kernel, store.destination);
}

/// The load from which a product takes its rows, if nothing else in the kernel uses it, or -1.
int rows_load(const Kernel& kernel) {
  if (!is_head_and_tail(kernel) || !kernel.is_product()) return -1;
  const Source rows = kernel.steps[0].inputs[0];
  const auto is_rows = [&](const Source& source) {
    return source.is_load() && source.index == rows.index;
  };
  int64_t uses = std::ranges::count_if(kernel.stores, is_rows, &Store::value);
  for (const Step& step : kernel.steps) uses += std::ranges::count_if(step.inputs, is_rows);
  return rows.is_load() && uses == 1 ? rows.index : -1;
}

/// Gives `product` a loop for each of the window's, and returns their numbers. It fails unless the
/// product reads each of the window's results once, with the innermost as its terms.
std::optional<std::vector<int>> share_loops(const Kernel& window, Kernel& product, int load) {
  const std::vector<Axis>& written = window.stores[0].destination.axes;
  const Operand& read = product.loads[load];
  if (!read.plain() || read.offset != 0) return std::nullopt;
  for (const Axis& axis : written) {
    if (!split_at_stride(product, read, axis.stride)) return std::nullopt;
  }
  if (read.axes.size() != written.size() ||
      loops_with(product, Loop::Role::reduction) != 1U << (product.loop_count() - 1)) {
    return std::nullopt;
  }

  // The taps go just outside the terms, and every block covers all of them.
  std::vector<int> numbers(window.loops.size(), -1);
  const int terms = product.loop_count() - 1;
  for (int loop = 0; loop < window.loop_count(); ++loop) {
    if (!window.loops[loop].reduces()) continue;
    numbers[loop] = product.loop_count() - 1;
    product.loops.insert(product.loops.end() - 1,
                         {window.loops[loop].name, window.loops[loop].extent, Loop::Role::whole});
  }
  std::vector<int> moved = natural_order(terms + 1);
  moved.back() = product.loop_count() - 1;
  renumber_loops(product, moved);

  for (const Axis& axis : written) {
    const auto same = std::ranges::find(read.axes, axis.stride, &Axis::stride);
    if (same == read.axes.end()) return std::nullopt;
    const Loop& own = window.loops[axis.terms[0].loop];
    Loop& shared = product.loops[same->terms[0].loop];
    if (shared.extent != own.extent || shared.reduces() != (axis.stride == 1)) return std::nullopt;
    if (!shared.reduces()) shared.name = own.name;
    numbers[axis.terms[0].loop] = same->terms[0].loop;
  }
  const auto has_own_name = [&](const Loop& loop) {
    return std::ranges::count(product.loops, loop.name, &Loop::name) == 1;
  };
  // Padding that differs from sample to sample follows the first loop.
  const auto keeps_fill = [&](const Operand& operand) {
    return operand.fill_stride == 0 || numbers[0] == 0;
  };
  if (std::ranges::count(numbers, -1) > 0 || product.loop_count() > max_loops ||
      !std::ranges::all_of(product.loops, has_own_name) ||
      !std::ranges::all_of(window.loads, keeps_fill)) {
    return std::nullopt;
  }
  return numbers;
}

/// The product with the window's loads and steps in place of the load of its result.
std::optional<Kernel> with_window_inside(Kernel window, Kernel product, int load) {
  const std::optional<std::vector<int>> numbers = share_loops(window, product, load);
  if (!numbers || window.loads.size() + product.loads.size() > max_loads + 1) return std::nullopt;
  for (int loop = 0; loop < window.loop_count(); ++loop) {
    if (window.loops[loop].reduces()) window.steps[0].over.push_back(loop);
  }
  renumber_loops(window, *numbers);
  for (Step& step : window.steps) step.phase = Step::Phase::each_block;

  const auto redirect = [&](Source& source) {
    if (source.is_load() && source.index == load) {
      source = window.stores[0].value;
    } else if (source.is_load()) {
      source.index += static_cast<int>(window.loads.size()) - (source.index > load ? 1 : 0);
    } else if (source.is_step()) {
      source.index += static_cast<int>(window.steps.size());
    }
  };
  for (Step& step : product.steps) std::ranges::for_each(step.inputs, redirect);
  for (Store& store : product.stores) redirect(store.value);
  product.loads.erase(product.loads.begin() + load);
  product.loads.insert(product.loads.begin(), window.loads.begin(), window.loads.end());
  product.steps.insert(product.steps.begin(), window.steps.begin(), window.steps.end());
  product.layer = window.layer;
  product.is_matmul = false;
  product.name = window.name + '+';
  return product;
}

class WindowJoiner {
 public:
  WindowJoiner(KernelProgram& program, const spec::Target& target, Tiler& tiler)
      : program_(program), target_(target), tiler_(tiler), readers_(read_counts(program)) {}

  void run() {
    std::vector<std::pair<int, Kernel>> joins;
    for (int first = 0; first + 1 < std::ssize(program_.kernels); ++first) {
      std::optional<Kernel> joined = join(program_.kernels[first], program_.kernels[first + 1]);
      if (joined && (tiler_.pins_for(*joined) != nullptr || is_faster(first, *joined)))
        joins.emplace_back(first, std::move(*joined));
    }
    for (auto& [first, joined] : joins) {
      program_.kernels[first] = std::move(joined);
      program_.kernels[first + 1] = {};
    }
    std::erase_if(program_.kernels, [](const Kernel& kernel) { return kernel.stores.empty(); });
  }

 private:
  std::optional<Kernel> join(const Kernel& window, const Kernel& product) const {
    const int load = rows_load(product);
    if (load < 0 || !slides_window(program_, window)) return std::nullopt;
    const int buffer = window.stores[0].destination.buffer;
    // A state that the product changes in place may be one that the window still has to read.
    const auto is_overwritten = [&](int source) { return writes(product, source); };
    if (product.loads[load].buffer != buffer || readers_[buffer] != 1 ||
        std::ranges::any_of(buffers_read(window), is_overwritten) ||
        tiler_.pins_for(window) != nullptr || tiler_.pins_for(product) != nullptr) {
      return std::nullopt;
    }
    return with_window_inside(window, product, load);
  }

  /// Every pair is judged with the tensors where they would be if none were joined.
  bool is_faster(int first, Kernel& joined) {
    if (!placement_) placement_ = place_buffers(program_, target_);
    const auto cycles_of = [&](int kernel) {
      return tiler_.estimate(problem_of(program_, target_, *placement_, kernel));
    };
    const double apart = cycles_of(first) + cycles_of(first + 1);
    std::swap(program_.kernels[first], joined);
    const double together = cycles_of(first);
    std::swap(program_.kernels[first], joined);
    return together < apart;
  }

  KernelProgram& program_;
  const spec::Target& target_;
  Tiler& tiler_;
  std::vector<int> readers_;  ///< By buffer.
  std::optional<Placement> placement_;
};

}  // namespace

void join_windows(KernelProgram& program, const spec::Target& target, Tiler& tiler) {
  WindowJoiner(program, target, tiler).run();
}

}  // namespace slipway::compiler
