#include <memory>

#include "cli/command.hpp"
#include "models/onnx/export.hpp"
#include "models/zoo/zoo.hpp"
#include "reports/table.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace slipway::cli {
namespace {

struct ModelsArguments {
  std::string name;
  std::string file;
};

std::string zoo_list() {
  reports::Table table;
  for (const ZooEntry& entry : zoo_entries()) table.rows.push_back({entry.name, entry.description});
  return to_terminal(table);
}

int show_models(const ModelsArguments& arguments) {
  std::string_view name = arguments.name;
  if (name.empty()) {
    if (!arguments.file.empty()) throw Refusal("bad-option", "--export needs a model's NAME");
    print(zoo_list());
    return 0;
  }
  if (name.starts_with("zoo:")) name.remove_prefix(4);
  const Graph graph = name.starts_with("gemm:") ? gemm_model(name.substr(5)) : zoo_model(name);
  if (arguments.file.empty()) {
    print(to_string(graph) + with_commas(mac_count(graph)) + " MACs\n");
  } else {
    write_file(arguments.file, export_onnx(graph));
  }
  return 0;
}

}  // namespace

Command models_command() {
  const auto arguments = std::make_shared<ModelsArguments>();
  return {"models",
          "List the zoo, or print or export one of its models",
          {{"NAME", "", "A model of the zoo", [=](const auto& value) { arguments->name = value; }},
           {"--export", "FILE", "Write it as ONNX",
            [=](const auto& value) { arguments->file = value; }}},
          [arguments] { return show_models(*arguments); },
          {"resnet18-int8 --export resnet18.onnx"}};
}

}  // namespace slipway::cli
