#pragma once

#include <string>
#include <vector>

#include "support/process.hpp"
#include "testbench/fixtures/scratch_folder.hpp"

namespace slipway {

/// A Slurm controller and two nodes of one processor each, on loopback, with their own munge key.
/// Arrays have at most `array_size` tasks. SLURM_CONF points here while this lives.
class PrivateCluster {
 public:
  static constexpr int array_size = 3;

  PrivateCluster() = default;
  ~PrivateCluster();
  PrivateCluster(const PrivateCluster&) = delete;
  PrivateCluster& operator=(const PrivateCluster&) = delete;

  /// Returns why the cluster cannot start, or nothing once both nodes are idle.
  std::string start();

 private:
  void write_configuration(const std::string& host, const std::string& address) const;
  void start_daemon(std::vector<std::string> arguments);

  ScratchFolder folder_;
  std::vector<Process> daemons_;
};

}  // namespace slipway
