// One libFuzzer program for all targets. SLIPWAY_FUZZ_TARGET names the target, and
// SLIPWAY_FUZZ_SEEDS a folder that gets its seeds. Without a target, it lists them.

#include <cstdlib>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/sha256.hpp"
#include "testbench/fuzz/targets/targets.hpp"

namespace {

slipway::fuzz::Target choose_target() {
  const char* name = std::getenv("SLIPWAY_FUZZ_TARGET");
  for (const slipway::fuzz::Target& target : slipway::fuzz::all_targets()) {
    if (name == nullptr) {
      fmt::print("{}\n", target.name);
    } else if (target.name == name) {
      return target;
    }
  }
  if (name != nullptr) fmt::print(stderr, "error: no target \"{}\"\n", name);
  std::exit(name == nullptr ? 0 : 2);
}

const slipway::fuzz::Target& chosen_target() {
  static const slipway::fuzz::Target target = choose_target();
  return target;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer and SystemC fix these names.

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*words*/) {
  const slipway::fuzz::Target& target = chosen_target();
  if (const char* folder = std::getenv("SLIPWAY_FUZZ_SEEDS")) {
    for (const slipway::Bytes& seed : target.seeds()) {
      slipway::write_file(std::filesystem::path(folder) / slipway::sha256(seed), seed);
    }
    std::exit(0);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  accepts(chosen_target(), {data, size});
  return 0;
}

extern "C" int sc_main(int /*count*/, char** /*words*/) { return 2; }

// NOLINTEND(readability-identifier-naming)
