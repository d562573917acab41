#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace slipway {

/// A value in a YAML file, with aliases and `<<` merges resolved. Scalars stay text until they are
/// asked for as something else, so `"64"` and `64` are the same. Every `as_` function refuses a
/// value of another kind, with "bad-value" and the file and line.
struct YamlNode {
  enum class Kind : uint8_t { null, scalar, list, map };

  Kind kind = Kind::null;
  std::string text;                ///< Of a scalar.
  std::vector<YamlNode> children;  ///< A list's items or a map's values, in the file's order.
  std::string key;                 ///< Of a value in a map.
  std::string file;
  int line = 0;  ///< From 1. A value in a map has its key's line.

  bool is_null() const { return kind == Kind::null; }
  bool is_scalar() const { return kind == Kind::scalar; }
  bool is_list() const { return kind == Kind::list; }
  bool is_map() const { return kind == Kind::map; }

  /// "my.yaml:7", to start a message with.
  std::string where() const;

  const std::string& as_text() const;
  int64_t as_integer() const;  ///< Decimal even after a leading zero.
  double as_real() const;
  bool as_boolean() const;  ///< true, yes or on; false, no or off; in any letter case.

  /// A list's items. Null is an empty list, and any other value is a list of one.
  std::span<const YamlNode> as_list() const;

  /// A map's values, each with its `key`. Null is an empty map.
  std::span<const YamlNode> as_map() const;

  /// The value of a map's key, or nullptr.
  const YamlNode* find(std::string_view name) const;

  /// The value of a map's key. Refuses its absence with "missing-key".
  const YamlNode& at(std::string_view name) const;

  /// Refuses a map that has any other key, with "unknown-key" and the nearest known one.
  void allow_keys(const std::vector<std::string>& known) const;

  /// Each of Slipway's YAML files has format 1, whether or not its key `format` says so. Refuses
  /// a later one with "newer-format".
  void check_format() const;
};

/// Parses one document, in UTF-8 or UTF-16 and with any line ending. `file` names it in messages.
/// Refuses with "bad-yaml" bad syntax, a duplicate key, aliases that loop or explode, and
/// more values or nesting than docs/limits.md allows.
YamlNode parse_yaml(std::string_view text, const std::string& file);
YamlNode read_yaml(const std::filesystem::path& path);

/// `text` as a double-quoted YAML scalar.
std::string yaml_quoted(std::string_view text);

/// A node as one line of YAML that parses back to the same tree.
std::string to_yaml(const YamlNode& node);

}  // namespace slipway
