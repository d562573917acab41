#pragma once

#include <filesystem>
#include <vector>

#include "sweeps/sweep.hpp"

namespace slipway::sweeps {

struct RenderOptions {
  std::vector<std::filesystem::path> folders;
  PublicationOptions publication;
  bool complete = false;  ///< Whether even a single shard is held to the whole matrix.
  bool bars = false;
  bool colour = false;
};

/// Renders stored results again: one run, two runs compared, or any number of sweeps and shards.
SweepOutcome render_folders(const RenderOptions& options, reports::Progress& progress);

}  // namespace slipway::sweeps
