#pragma once

#include "platform/engines/back_end.hpp"

namespace slipway::platform {

/// The matrix engine or the vector engine of a tile: a kernel gives the bytes, and the command's
/// cost and the local memory's banks give the time.
class EngineModel : public BackEnd {
 public:
  explicit EngineModel(Machine& machine) : machine_(machine) {}

  int64_t execute(const Work& work, Process& process) override;

 private:
  Machine& machine_;
};

/// How far ahead an engine books its tile's banks. A command that leaves most of their time free
/// books a long way. A greedier one books little, so that it takes turns with transfers that start
/// while it runs.
int64_t slice_cycles(const spec::EngineCost& cost, const Ledger& banks);

/// Does what an admitted matrix or vector command means, with no timing.
void compute(const Memories& memories, const Work& work);

}  // namespace slipway::platform
