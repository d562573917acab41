// Sandler et al., "MobileNetV2: Inverted Residuals and Linear Bottlenecks" (arXiv 1801.04381),
// table 2, with batch normalisation folded away.

#include <fmt/core.h>

#include <array>

#include "models/zoo/network.hpp"

namespace slipway::zoo {
namespace {

struct InvertedStage {
  int64_t expansion;
  int64_t channels;
  int blocks;
  int64_t stride;
};

constexpr std::array<InvertedStage, 7> inverted_stages = {{{1, 16, 1, 1},
                                                           {6, 24, 2, 2},
                                                           {6, 32, 3, 2},
                                                           {6, 64, 4, 2},
                                                           {6, 96, 3, 1},
                                                           {6, 160, 3, 2},
                                                           {6, 320, 1, 1}}};

Signal inverted_residual(Network& net, const std::string& name, Signal x,
                         const InvertedStage& stage, int64_t stride) {
  const int64_t hidden = net.channels(x) * stage.expansion;
  const bool has_shortcut = stride == 1 && net.channels(x) == stage.channels;
  Signal y = x;
  if (stage.expansion > 1) y = net.conv(name + ".expand", y, {hidden, 1, 1, Activation::relu6});
  y = net.conv(name + ".depthwise", y, {hidden, 3, stride, Activation::relu6, hidden});
  y = net.conv(name + ".project", y,
               {stage.channels, 1, 1, Activation::none, 1, has_shortcut ? 0.25 : 1});
  return has_shortcut ? net.add(name + ".add", y, x) : y;
}

}  // namespace

Graph mobilenet_v2(Network& net) {
  Signal x = net.conv("stem", net.input("input", {1, 3, 224, 224}), {32, 3, 2, Activation::relu6});
  int number = 0;
  for (const InvertedStage& stage : inverted_stages) {
    for (int block = 0; block < stage.blocks; ++block) {
      x = inverted_residual(net, fmt::format("block{}", ++number), x, stage,
                            block == 0 ? stage.stride : 1);
    }
  }
  x = net.conv("head", x, {1280, 1, 1, Activation::relu6});
  x = net.dense("classifier", net.global_average_pool("avgpool", x), 1000, Activation::none);
  return net.finish(x.id, "output");
}

}  // namespace slipway::zoo
