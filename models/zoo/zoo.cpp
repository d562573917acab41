#include "models/zoo/zoo.hpp"

#include <array>

#include "models/zoo/network.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace slipway {
namespace {

struct Architecture {
  std::string_view name;
  std::string_view description;
  Graph (*build)(zoo::Network& net);
};

constexpr std::array<Architecture, 7> architectures = {{
    {"resnet18", "ResNet-18, 1x3x224x224", zoo::resnet18},
    {"resnet34", "ResNet-34, 1x3x224x224", zoo::resnet34},
    {"resnet50", "ResNet-50, 1x3x224x224", zoo::resnet50},
    {"googlenet", "GoogLeNet with LRN and Softmax, 1x3x224x224", zoo::googlenet},
    {"vgg8", "VGG-8, 1x1x28x28", zoo::vgg8},
    {"mobilenetv2", "MobileNetV2, 1x3x224x224", zoo::mobilenet_v2},
    {"yolo11n", "YOLO11n with its detection head, 1x3x640x640", zoo::yolo11n},
}};

}  // namespace

std::vector<ZooEntry> zoo_entries() {
  std::vector<ZooEntry> entries;
  for (const auto& [name, description, build] : architectures) {
    entries.push_back({std::string(name), fmt::format("{}, float32", description)});
    entries.push_back({fmt::format("{}-int8", name), fmt::format("{}, int8", description)});
  }
  return entries;
}

Graph zoo_model(std::string_view name) {
  const bool quantized = name.ends_with("-int8");
  for (const Architecture& architecture : architectures) {
    if (architecture.name != name.substr(0, name.size() - (quantized ? 5 : 0))) continue;
    zoo::Network net(std::string(name), quantized);
    return architecture.build(net);
  }
  std::vector<std::string> names;
  for (const ZooEntry& entry : zoo_entries()) names.push_back(entry.name);
  throw Refusal("unknown-model", "the zoo has no model \"{}\"{}", name, suggestion(name, names));
}

}  // namespace slipway
