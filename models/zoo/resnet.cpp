// He et al., "Deep Residual Learning for Image Recognition" (arXiv 1512.03385), table 1, with batch
// normalisation folded away. A bottleneck strides in its 3x3 convolution, as torchvision's does.

#include <fmt/core.h>

#include <array>

#include "models/zoo/network.hpp"

namespace slipway::zoo {
namespace {

enum class ResidualBlock : uint8_t { basic, bottleneck };

Signal residual_block(Network& net, const std::string& name, Signal x, ResidualBlock kind,
                      int64_t width, int64_t stride) {
  const bool basic = kind == ResidualBlock::basic;
  const int64_t channels = basic ? width : 4 * width;
  Signal y = net.conv(name + ".conv1", x, basic ? ConvLayer{width, 3, stride} : ConvLayer{width});
  if (!basic) y = net.conv(name + ".conv2", y, {width, 3, stride});
  y = net.conv(name + (basic ? ".conv2" : ".conv3"), y,
               {channels, basic ? 3 : 1, 1, Activation::none, 1, 0.25});
  if (stride != 1 || net.channels(x) != channels) {
    x = net.conv(name + ".downsample", x, {channels, 1, stride, Activation::none});
  }
  return net.add(name + ".add", y, x, Activation::relu);
}

Graph resnet(Network& net, ResidualBlock kind, std::array<int, 4> blocks) {
  Signal x = net.conv("conv1", net.input("input", {1, 3, 224, 224}), {64, 7, 2});
  x = net.max_pool("maxpool", x, {3, 2, 1, 1, 5});
  for (int stage = 0; stage < 4; ++stage) {
    for (int block = 0; block < blocks[stage]; ++block) {
      x = residual_block(net, fmt::format("layer{}.{}", stage + 1, block), x, kind, 64 << stage,
                         stage > 0 && block == 0 ? 2 : 1);
    }
  }
  x = net.dense("fc", net.global_average_pool("avgpool", x), 1000, Activation::none);
  return net.finish(x.id, "output");
}

}  // namespace

Graph resnet18(Network& net) { return resnet(net, ResidualBlock::basic, {2, 2, 2, 2}); }
Graph resnet34(Network& net) { return resnet(net, ResidualBlock::basic, {3, 4, 6, 3}); }
Graph resnet50(Network& net) { return resnet(net, ResidualBlock::bottleneck, {3, 4, 6, 3}); }

}  // namespace slipway::zoo
