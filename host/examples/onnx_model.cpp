// Compiles a model and runs it through the C++ API, on inputs read from raw files.
// Usage: onnx_model MODEL.onnx INPUT.bin...    It writes output0.bin and so on.

#include <fstream>
#include <iostream>
#include <iterator>
#include <slipway/runtime.hpp>

namespace runtime = slipway::runtime;

static runtime::Buffer read_buffer(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

static void write_buffer(const std::string& path, const runtime::Buffer& buffer) {
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(buffer.data()),
             static_cast<std::streamsize>(buffer.size()));
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

int main(int argc, char** argv) {
  if (argc < 2) {
    std::cerr << "usage: " << argv[0] << " MODEL.onnx INPUT.bin...\n";
    return 2;
  }
  try {
    const runtime::Recipe recipe = runtime::Recipe::compile(argv[1], "npu-16k");
    std::vector<runtime::Buffer> inputs;
    for (int index = 2; index < argc; ++index) inputs.push_back(read_buffer(argv[index]));

    runtime::Session session(recipe);
    const runtime::Result result = session.run(inputs);

    for (size_t index = 0; index < result.outputs.size(); ++index) {
      const std::string path = "output" + std::to_string(index) + ".bin";
      write_buffer(path, result.outputs[index]);
      std::cout << recipe.outputs()[index].name << " is in " << path << '\n';
    }
    std::cout << result.cycles << " cycles, " << result.seconds * 1e3 << " ms\n";
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}
