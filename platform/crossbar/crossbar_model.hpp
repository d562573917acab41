#pragma once

#include "platform/engines/engine_model.hpp"

namespace slipway::platform {

/// The matrix engine of a tile with crossbars. It multiplies as any engine does, and also programs.
class CrossbarModel : public BackEnd {
 public:
  explicit CrossbarModel(Machine& machine) : machine_(machine), products_(machine) {}

  int64_t execute(const Work& work, Process& process) override;

 private:
  void read_weights(const Work& work, Process& process);

  Machine& machine_;
  EngineModel products_;
};

}  // namespace slipway::platform
