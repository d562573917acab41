// The small VGG that work on crossbar accelerators uses, at the size of MNIST's digits.

#include <fmt/core.h>

#include "models/zoo/network.hpp"

namespace slipway::zoo {

Graph vgg8(Network& net) {
  Signal x = net.input("input", {1, 1, 28, 28});
  for (int stage = 0; stage < 3; ++stage) {
    x = net.conv(fmt::format("conv{}", 2 * stage + 1), x, {128 << stage, 3});
    x = net.conv(fmt::format("conv{}", 2 * stage + 2), x, {128 << stage, 3});
    x = net.max_pool(fmt::format("pool{}", stage + 1), x, {2, 2, 0, 0, stage == 0 ? 2.4 : 1.5});
  }
  x = net.dense("fc2", net.dense("fc1", x, 1024, Activation::relu), 10, Activation::none);
  return net.finish(x.id, "output");
}

}  // namespace slipway::zoo
