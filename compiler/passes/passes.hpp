#pragma once

#include "compiler/kernels/kernel.hpp"

// The passes over kernels, in the order that they run. Each has a file of its name.

namespace slipway::compiler {

/// Moves each elementwise kernel into the kernel that produces its latest input, where it reads
/// all of that input once. Copies fuse too, so a producer writes straight into a concatenation, a
/// new layout or an output.
void fuse_elementwise(KernelProgram& program);

/// Drops the stores that nothing reads, and then the steps, loads and kernels that served them.
void remove_dead_work(KernelProgram& program);

/// Nests the loops of each kernel without a head as its last store lies in memory. So it finishes
/// its result row by row, as the next stage of a pipeline needs it.
void follow_stores(KernelProgram& program);

/// Makes the program run `samples` inferences at once, by giving each kernel an outer loop over
/// them and each tensor an outer axis. They share every fetch of the weights.
void batch_samples(KernelProgram& program, int64_t samples);

/// Drops loops of one iteration, and joins neighbours that every operand walks as one.
/// The outermost `kept` loops that remain stay apart.
void merge_loops(Kernel& kernel, int kept = 0);
void merge_all_loops(KernelProgram& program, int kept = 0);

/// Gives each step's result a layout in local memory, such that stores move contiguous runs. The
/// vector engine does any transposing, since DMA would take a cycle for each element.
void choose_layouts(KernelProgram& program);

}  // namespace slipway::compiler
