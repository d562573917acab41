#pragma once

#include "platform/engines/back_end.hpp"

namespace slipway::platform {

/// The matrix engine or the vector engine of a tile: a kernel gives the bytes, and the command's
/// cost and the local memory's banks give the time.
class EngineModel : public BackEnd {
 public:
  explicit EngineModel(Machine& machine) : machine_(machine) {}

  void execute(const Work& work, Process& process) override;

 private:
  Machine& machine_;
};

/// Does what an admitted matrix or vector command means, with no timing.
void compute(const Memories& memories, const Work& work);

}  // namespace slipway::platform
