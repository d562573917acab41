#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/kernels/view.hpp"
#include "platform/spec/commands/command.hpp"
#include "platform/spec/recipe/recipe.hpp"
#include "support/bytes.hpp"

// The form between the graph and the schedule. Every operator becomes loop nests of one kind, so
// one fuser, one tiler and one emitter serve them all.

namespace slipway::compiler {

struct UserProgram;

/// Of one kernel.
inline constexpr int max_loops = 12;
inline constexpr int max_loads = 16;

struct Loop {
  enum class Role : uint8_t {
    parallel,  ///< In a product, a loop over the rows of `a`.
    column,    ///< Of a product's `b`.
    batch,     ///< A command covers one iteration: one of several products, say.
    reduction,
    whole,  ///< Every block covers all of it, so a step can reduce over it and the next use that.
  };

  std::string name;  ///< What a mapping file calls it.
  int64_t extent = 1;
  Role role = Role::parallel;

  bool reduces() const { return role == Role::reduction; }
};

/// One direction through a buffer. The position on it is `start` plus each term's loop index times
/// its step. A sliding window has two terms: the output's position and the tap.
struct Axis {
  struct Term {
    int loop = 0;
    int64_t step = 1;
    bool operator==(const Term&) const = default;
  };

  int64_t stride = 0;  ///< In elements.
  std::vector<Term> terms;
  int64_t start = 0;
  std::optional<int64_t> bound;  ///< If set, positions outside [0, bound) are padding.
  std::optional<int> indices;    ///< The load that gives the positions, in place of the term.
  /// If not 0, the buffer is a rolling one of this many rows, and position p is in row p % window.
  int64_t window = 0;

  /// It just follows one loop.
  bool plain() const { return terms.size() == 1 && !bound && !indices && window == 0; }
  bool operator==(const Axis&) const = default;
};

/// The elements of a buffer that a kernel reads or writes. A block of them lies densely in local
/// memory, in the order of the axes.
struct Operand {
  int buffer = 0;
  ElementType type = ElementType::float32;
  int64_t offset = 0;
  std::vector<Axis> axes;
  std::optional<View> fill;  ///< The one element that padding reads as.
  int64_t fill_stride = 0;   ///< How far that moves with each iteration of loop 0.
  int64_t entries = 1;       ///< More for a table, which has no axes and is loaded whole.

  bool plain() const;
  bool indexed() const;
  bool rolls() const;
  bool follows(int loop) const;
  /// Of a plain operand; 0 if it does not follow the loop.
  int64_t stride_along(int loop) const;
  bool operator==(const Operand&) const = default;
};

/// Where a step or a store takes a value from.
struct Source {
  enum class Kind : uint8_t {
    absent,
    load,
    step,
    immediate,
    previous,  ///< A later, running step's result for the block before; at first, `bits`.
  };

  Kind kind = Kind::absent;
  int index = 0;
  ElementType type = ElementType::float32;
  uint64_t bits = 0;  ///< Of an immediate.

  bool is_load() const { return kind == Kind::load; }
  bool is_step() const { return kind == Kind::step; }
  bool is_previous() const { return kind == Kind::previous; }
};

/// One engine command per block. Its result lies along the loops that its inputs follow, except
/// those that it reduces.
struct Step {
  /// When the step runs, with respect to the kernel's reduction loops. The first three make up the
  /// kernel's body, and come before the rest.
  enum class Phase : uint8_t {
    each_block,
    running,       ///< For each block too, but its result is one that the next block can use.
    accumulating,  ///< It reduces over those loops, block after block. This is the kernel's head.
    tail,          ///< Once, after their last block.
  };

  /// If set, the inputs are a, b and their zero points, which may be absent.
  bool product = false;
  spec::VectorOp op = spec::VectorOp::copy;
  spec::Reduction reduction = spec::Reduction::none;
  std::vector<Source> inputs;
  ElementType type = ElementType::float32;
  int layer = 0;
  std::vector<int> layout;  ///< The loops that the result lies along, outermost first.
  Phase phase = Phase::tail;
  std::vector<int> over;  ///< The loops that it reduces within one block, unless it is the head.
  /// If set, one of the target's own engines runs it, in place of `op`. Such a step is in the tail,
  /// and sees each whole loop as a dimension of its own.
  std::optional<spec::EngineCall> call;

  bool in_body() const { return phase != Phase::tail; }
  /// Whether one result serves all blocks of the reduction loops.
  bool persists() const { return phase == Phase::running || phase == Phase::accumulating; }
};

struct Store {
  Source value;
  Operand destination;  ///< It has one term to an axis, and follows every loop that has blocks.
  int layer = 0;
};

/// Ends a reduction loop early, as the keys of causal attention end at the last query. Iteration i
/// matters only if it is at most `offset` + `position` + the iteration of `row_loop`.
struct TripLimit {
  int loop = 0;
  int row_loop = -1;  ///< -1 if there is none.
  int64_t offset = 0;
  std::optional<View> position;  ///< One integer, known only at run time.
};

/// The loop that a stage of a cascade takes in stripes. Its extent is then a stripe's, and stripe s
/// starts at iteration first + s * extent. Only iterations from 0 to `total` exist.
struct Stripes {
  int loop = 0;
  int64_t first = 0;
  int64_t total = 0;
};

/// A loop nest that loads blocks of operands, computes steps on them and stores results. Several
/// operators share one when the tensors between them need exist only as blocks.
struct Kernel {
  std::vector<Loop> loops;
  std::vector<Operand> loads;
  std::vector<Step> steps;
  std::vector<Store> stores;
  int layer = 0;           ///< The first that it works for.
  bool is_matmul = false;  ///< A mapping's top-level keys apply to it.
  std::string name;        ///< What mapping files and reports call its region.
  std::optional<TripLimit> limit;
  std::optional<Stripes> stripes;
  std::vector<View> conditions;  ///< It runs only if each of these booleans is true.
  /// If set, the kernel has no steps, and runs as its user wrote it. Its loads and stores then say
  /// only where each tensor that the program reads or writes starts.
  std::shared_ptr<const UserProgram> user_program;

  bool has_body() const { return !steps.empty() && steps[0].in_body(); }
  /// The index of the accumulating step, or -1.
  int head() const;
  /// Whether the head is a product.
  bool is_product() const { return head() >= 0 && steps[head()].product; }
  bool body_reads(int load) const;
  bool scatters() const;
  bool calls_engine() const;
  int loop_count() const { return static_cast<int>(loops.size()); }
};

/// Consecutive kernels that take turns, a stripe each, so that the tensors between them need only
/// rolling buffers of a few rows.
struct Cascade {
  int first = 0;
  int last = 0;
  int64_t stripes = 1;
};

/// Each element of a buffer is written once, unless a scatter replaces it or the buffer rolls.
struct Buffer {
  enum class Kind : uint8_t { temporary, input, output, constant };

  Kind kind = Kind::temporary;
  ElementType type = ElementType::float32;
  Extents shape;       ///< In memory order.
  ByteView data;       ///< Of a constant.
  bool rolls = false;  ///< It holds only the latest rows of its tensor.

  int64_t bytes() const { return product_of(shape) * size_of(type); }
};

struct NamedView {
  std::string name;
  View view;
  int layer = 0;
};

struct KernelProgram {
  std::vector<Buffer> buffers;
  std::vector<Kernel> kernels;  ///< In the order that they run.
  std::vector<NamedView> inputs;
  std::vector<NamedView> outputs;
  std::vector<NamedView> values;
  /// Outputs that become inputs of the next job, as indices into `outputs` and `inputs`.
  std::vector<std::pair<int, int>> states;
  std::vector<Cascade> cascades;
  std::vector<spec::Recipe::Layer> layers;
  std::vector<std::shared_ptr<const Bytes>> owned_constants;  ///< Copies of a program share them.
  int64_t samples = 1;  ///< Inferences per run. Named views show the first.
};

/// The bits of a view's first element, if it is constant and has no other.
std::optional<uint64_t> constant_bits(const KernelProgram& program, const View& view);

// Sets of loops have a bit for each.

uint32_t bits_of(const std::vector<int>& loops);
inline bool has_loop(uint32_t loops, int loop) { return (loops >> loop & 1) != 0; }
uint32_t loops_with(const Kernel& kernel, Loop::Role role);

/// The loops that a step reduces.
uint32_t reduced_by(const Kernel& kernel, const Step& step);

/// The loops that a value varies along.
uint32_t loops_of(const Kernel& kernel, const Source& source);

/// The buffers that a kernel reads, with those of its padding, its limit and its conditions.
std::vector<int> buffers_read(const Kernel& kernel);

/// By buffer: how often the program's kernels name it among those.
std::vector<int> read_counts(const KernelProgram& program);

bool writes(const Kernel& kernel, int buffer);

/// The size of the constants that kernels read, counting one again for each load of it.
int64_t constant_bytes(const KernelProgram& program);

/// The layers that a kernel works for, in order.
std::vector<int32_t> layers_of(const Kernel& kernel);

/// What mapping files and printed kernels call a load: "a", "b" and so on.
std::string load_name(int load);

}  // namespace slipway::compiler
