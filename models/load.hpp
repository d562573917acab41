#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "models/graph.hpp"
#include "models/inputs.hpp"

namespace slipway {

struct ModelRequest {
  /// An ONNX file, "zoo:NAME" or "gemm:M=128,K=256,N=64,dtype=int16".
  std::string model;
  InputOptions inputs;
  /// Shapes by input name, for those with symbolic dimensions.
  std::map<std::string, Shape> shapes;
  std::filesystem::path functions;
  bool random_weights = false;
};

/// A model that is ready to compile, and what to run it on.
struct LoadedModel {
  /// Its name is the file's stem, the zoo's name, or like "gemm_128x256x64_int16".
  Graph graph;
  /// In the graph's order.
  std::vector<Tensor> inputs;
  /// Of the ONNX file; for a built-in model, of its export.
  std::string sha256;
  /// For the user to see.
  std::vector<std::string> warnings;
};

LoadedModel load_model(const ModelRequest& request);

}  // namespace slipway
