#include "models/zoo/zoo.hpp"

#include <array>

#include "models/zoo/manifest.hpp"
#include "models/zoo/network.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "support/yaml.hpp"

namespace slipway {
namespace {

struct Architecture {
  std::string_view name;
  Graph (*build)(zoo::Network& net);
};

constexpr std::array<Architecture, 7> architectures = {{
    {"resnet18", zoo::resnet18},
    {"resnet34", zoo::resnet34},
    {"resnet50", zoo::resnet50},
    {"googlenet", zoo::googlenet},
    {"vgg8", zoo::vgg8},
    {"mobilenetv2", zoo::mobilenet_v2},
    {"yolo11n", zoo::yolo11n},
}};

}  // namespace

std::vector<ZooEntry> zoo_entries() {
  std::vector<ZooEntry> entries;
  const YamlNode manifest = parse_yaml(zoo::manifest_text(), "models/zoo/manifest.yaml");
  for (const YamlNode& model : manifest.at("models").as_map()) {
    for (const YamlNode& hash : model.at("sha256").as_map()) {
      entries.push_back({hash.key == "int8" ? model.key + "-int8" : model.key,
                         model.at("description").as_text() + ", " + hash.key,
                         model.at("source").as_text(), hash.as_text()});
    }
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
