// Builds YamlNode trees from yaml-cpp's events. Its own trees hide duplicate keys and alias cycles.

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"
#include "support/yaml.hpp"

namespace slipway {
namespace {

constexpr int64_t most_yaml_bytes = 8 << 20;
constexpr int64_t most_yaml_values = 2'000'000;
constexpr size_t deepest_nesting = 64;

size_t depth_of(const YamlNode& node) {
  size_t depth = 0;
  for (const YamlNode& child : node.children) depth = std::max(depth, 1 + depth_of(child));
  return depth;
}

size_t bytes_in(const YamlNode& node) {
  size_t bytes = sizeof(node) + node.text.size() + node.key.size() + node.file.size();
  for (const YamlNode& child : node.children) bytes += bytes_in(child);
  return bytes;
}

class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::string file) { root_.file = std::move(file); }

  YamlNode take_root() { return std::move(root_); }
  int last_quote_line() const { return last_quote_line_; }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { anchors_.clear(); }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(node_at(mark, YamlNode::Kind::null), anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    YamlNode node = node_at(mark, YamlNode::Kind::scalar);
    node.text = value;
    if (tag == "!") last_quote_line_ = node.line;
    add(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) refuse(mark.line + 1, "an alias refers to a value that holds it");
    YamlNode copy = copy_of(found->second);
    check_depth(mark, depth_of(copy));
    add(std::move(copy), YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    check_depth(mark, 1);
    open_.push_back({node_at(mark, YamlNode::Kind::list), anchor});
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    check_depth(mark, 1);
    open_.push_back({node_at(mark, YamlNode::Kind::map), anchor});
  }

  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Collection {
    YamlNode node;
    YAML::anchor_t anchor;
    std::optional<YamlNode> pending_key;
    std::map<std::string, int> key_lines;
  };

  [[noreturn]] void refuse(int line, const std::string& problem) const {
    throw Refusal("bad-yaml", "{}:{}: {}", root_.file, line, problem);
  }

  void check_depth(const YAML::Mark& mark, size_t more) const {
    if (open_.size() + more <= deepest_nesting) return;
    refuse(mark.line + 1, fmt::format("values are nested more than {} deep", deepest_nesting));
  }

  YamlNode node_at(const YAML::Mark& mark, YamlNode::Kind kind) {
    if (++values_ > most_yaml_values) {
      refuse(mark.line + 1,
             fmt::format("the file has over {} values", with_commas(most_yaml_values)));
    }
    return {.kind = kind, .file = root_.file, .line = mark.line + 1};
  }

  YamlNode copy_of(const YamlNode& node) {
    constexpr size_t most_copied_bytes = size_t{64} << 20;
    copied_bytes_ += bytes_in(node);
    if (copied_bytes_ > most_copied_bytes) refuse(node.line, "aliases expand to too many values");
    return node;
  }

  void close() {
    Collection done = std::move(open_.back());
    open_.pop_back();
    if (done.key_lines.contains("<<")) merge(done);
    add(std::move(done.node), done.anchor);
  }

  /// Puts the keys of the maps under "<<" in its place. A map's own keys win, then earlier maps'.
  void merge(Collection& map) const {
    std::vector<YamlNode> merged;
    for (YamlNode& value : map.node.children) {
      if (value.key != "<<") {
        merged.push_back(std::move(value));
        continue;
      }
      for (const YamlNode& source : value.as_list()) {
        if (!source.is_map()) refuse(value.line, "\"<<\" takes a map or a list of maps");
        for (const YamlNode& child : source.children) {
          if (map.key_lines.emplace(child.key, child.line).second) merged.push_back(child);
        }
      }
    }
    map.node.children = std::move(merged);
  }

  void add(YamlNode node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = copy_of(node);
    if (open_.empty()) {
      if (node.is_null()) return;
      if (!root_.is_null()) refuse(node.line, "a second document starts here; use one per file");
      root_ = std::move(node);
    } else if (open_.back().node.is_list()) {
      open_.back().node.children.push_back(std::move(node));
    } else {
      add_to_map(open_.back(), std::move(node));
    }
  }

  void add_to_map(Collection& map, YamlNode node) const {
    if (map.pending_key) {
      node.key = std::move(map.pending_key->text);
      node.line = map.pending_key->line;
      map.pending_key.reset();
      map.node.children.push_back(std::move(node));
      return;
    }
    if (!node.is_scalar()) refuse(node.line, "a key must be a single word or quoted text");
    const auto [first, is_new] = map.key_lines.emplace(node.text, node.line);
    if (!is_new) {
      refuse(node.line, fmt::format("duplicate key {}; it is also on line {}",
                                    yaml_quoted(node.text), first->second));
    }
    map.pending_key = std::move(node);
  }

  YamlNode root_;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, YamlNode> anchors_;
  int64_t values_ = 0;
  size_t copied_bytes_ = 0;
  int last_quote_line_ = 0;
};

void parse_into(TreeBuilder& builder, const std::string& text) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  // yaml-cpp finds empty documents for ever after a stray comma.
  constexpr int most_documents = 100;
  for (int count = 0; parser.HandleNextDocument(builder); ++count) {
    if (count == most_documents) throw YAML::ParserException({}, "stray comma or \"---\"");
  }
}

/// Without the end marker, yaml-cpp lets an unclosed quote run to the end of the file.
int line_of_unclosed_quote(const std::string& text) {
  TreeBuilder builder("");
  try {
    parse_into(builder, text + "\n");
  } catch (const std::runtime_error&) {
    // A bracket around the quote is left open too, but the quote has been seen by then.
    return std::max(builder.last_quote_line(), 1);
  }
  return std::max(builder.last_quote_line(), 1);
}

Refusal syntax_error(const YAML::Exception& error, const std::string& text,
                     const std::string& file) {
  const std::vector<std::string> lines = split(text, '\n');
  int line = std::clamp(error.mark.line + 1, 1, static_cast<int>(lines.size()));
  const std::string& source = lines[line - 1];
  std::string problem = error.msg;
  if (problem == YAML::ErrorMsg::DOC_IN_SCALAR) {
    line = line_of_unclosed_quote(text);
    problem = "a quote is never closed";
  } else if (source.starts_with("```")) {
    problem = "remove the Markdown fence";
  } else if (const size_t blank = text.find("\u00a0"); blank != std::string::npos) {
    problem += fmt::format("; line {} has a non-breaking space, where YAML needs a plain one",
                           1 + std::count(text.data(), text.data() + blank, '\n'));
  } else if (source.find('\t') < source.find_first_not_of(" \t")) {
    problem += "; indent with spaces, not tabs";
  } else if (source.find("${") != std::string::npos && problem.find("flow") != std::string::npos) {
    problem = "inside {} or [], a value with ${...} or a comma needs quotes, as in \"${AXIS}\"";
  }
  return {"bad-yaml", "{}:{}: {}", file, line, problem};
}

}  // namespace

YamlNode parse_yaml(std::string_view text, const std::string& file) {
  const std::string decoded = decode_text(text, file);
  TreeBuilder builder(file);
  try {
    parse_into(builder, decoded + "\n...\n");
  } catch (const YAML::Exception& error) {
    throw syntax_error(error, decoded, file);
  }
  return builder.take_root();
}

YamlNode read_yaml(const std::filesystem::path& path) {
  return parse_yaml(text_of(read_file(path, most_yaml_bytes)), path.string());
}

}  // namespace slipway
