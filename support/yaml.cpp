#include "support/yaml.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"

namespace slipway {
namespace {

Refusal wrong_value(const YamlNode& node, std::string_view expected) {
  const std::string found = node.is_scalar() ? yaml_quoted(node.text)
                            : node.is_list() ? "a list"
                            : node.is_map()  ? "a map"
                                             : "nothing";
  const std::string subject = node.key.empty() ? "" : node.key + ": ";
  return {"bad-value", "{}: {}expected {}, found {}", node.where(), subject, expected, found};
}

}  // namespace

std::string YamlNode::where() const { return line > 0 ? fmt::format("{}:{}", file, line) : file; }

const std::string& YamlNode::as_text() const {
  if (!is_scalar()) throw wrong_value(*this, "a single value");
  return text;
}

int64_t YamlNode::as_integer() const {
  if (const auto value = parse_integer(text)) return *value;
  throw wrong_value(*this, "a whole number");
}

double YamlNode::as_real() const {
  if (const auto value = parse_real(text)) return *value;
  throw wrong_value(*this, "a number");
}

bool YamlNode::as_boolean() const {
  const std::string word = lower_case(trimmed(text));
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  throw wrong_value(*this, "true or false");
}

std::span<const YamlNode> YamlNode::as_list() const {
  if (is_list() || is_null()) return children;
  return {this, 1};
}

std::span<const YamlNode> YamlNode::as_map() const {
  if (!is_map() && !is_null()) throw wrong_value(*this, "a map of \"key: value\" lines");
  return children;
}

const YamlNode* YamlNode::find(std::string_view name) const {
  const auto values = as_map();
  const auto found = std::ranges::find(values, name, &YamlNode::key);
  return found == values.end() ? nullptr : &*found;
}

const YamlNode& YamlNode::at(std::string_view name) const {
  if (const YamlNode* value = find(name)) return *value;
  throw Refusal("missing-key", "{}: the key \"{}\" is missing", where(), name);
}

void YamlNode::allow_keys(const std::vector<std::string>& known) const {
  for (const YamlNode& value : as_map()) {
    if (std::ranges::find(known, value.key) != known.end()) continue;
    throw Refusal("unknown-key", "{}: unknown key {}{}", value.where(), yaml_quoted(value.key),
                  suggestion(value.key, known));
  }
}

void YamlNode::check_format() const {
  const YamlNode* format = find("format");
  if (format == nullptr || format->as_integer() == 1) return;
  if (format->as_integer() < 1) throw wrong_value(*format, "1");
  throw Refusal("newer-format",
                "{}: the file has format {}, and this Slipway reads up to 1; upgrade Slipway",
                format->where(), format->text);
}

std::string yaml_quoted(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < 0x20 || code == 0x7f) {
      result += letter == '\n' ? "\\n" : fmt::format("\\x{:02x}", code);
      continue;
    }
    if (letter == '"' || letter == '\\') result += '\\';
    result += letter;
  }
  return result + '"';
}

std::string to_yaml(const YamlNode& node) {
  if (node.is_null()) return "null";
  if (node.is_scalar()) return yaml_quoted(node.text);
  std::vector<std::string> parts;
  parts.reserve(node.children.size());
  for (const YamlNode& child : node.children) {
    parts.push_back((node.is_map() ? yaml_quoted(child.key) + ": " : "") + to_yaml(child));
  }
  return node.is_map() ? "{" + join(parts, ", ") + "}" : "[" + join(parts, ", ") + "]";
}

}  // namespace slipway
