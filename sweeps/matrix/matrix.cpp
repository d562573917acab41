#include "sweeps/matrix/matrix.hpp"

#include <algorithm>
#include <functional>
#include <unordered_map>
#include <unordered_set>

#include "reports/sweep/results.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace slipway::sweeps {
namespace {

std::string axis_value(const YamlNode& node) {
  if (node.is_null() || node.is_scalar()) return node.text;
  throw Refusal("bad-value",
                "{}: an axis takes single values; use include to vary several together",
                node.where());
}

/// The product of the axes. A case's number has a digit for each axis, so that the cases which
/// match a pattern are found without looking at the others.
class Product {
 public:
  explicit Product(const YamlNode& matrix) {
    for (const YamlNode& axis : matrix.as_map()) {
      if (axis.key != "include" && axis.key != "exclude") add_axis(axis);
    }
  }

  int64_t size() const { return names_.empty() ? 0 : size_; }
  const std::vector<std::string>& names() const { return names_; }

  Params params(int64_t number) const {
    Params params(names_.size());
    for (size_t axis = names_.size(); axis-- > 0;) {
      params[axis] = {names_[axis], values_[axis][number % values_[axis].size()]};
      number /= std::ssize(values_[axis]);
    }
    return params;
  }

  /// Axes that the product lacks do not narrow the match.
  void for_each_match(const Pattern& pattern, const std::function<void(int64_t)>& visit,
                      size_t axis = 0, int64_t prefix = 0) const {
    if (names_.empty()) return;
    if (axis == names_.size()) return visit(prefix);
    const int64_t count = std::ssize(values_[axis]);
    const auto wanted = pattern.find(names_[axis]);
    if (wanted == pattern.end()) {
      for (int64_t digit = 0; digit < count; ++digit) {
        for_each_match(pattern, visit, axis + 1, prefix * count + digit);
      }
      return;
    }
    for (const std::string& value : wanted->second) {
      const auto digit = digits_[axis].find(value);
      if (digit == digits_[axis].end()) continue;
      for_each_match(pattern, visit, axis + 1, prefix * count + digit->second);
    }
  }

 private:
  void add_axis(const YamlNode& axis) {
    names_.push_back(axis.key);
    auto& values = values_.emplace_back();
    auto& digits = digits_.emplace_back();
    for (const YamlNode& item : axis.as_list()) {
      values.push_back(axis_value(item));
      if (digits.emplace(values.back(), digits.size()).second) continue;
      throw Refusal("bad-matrix", "{}: axis \"{}\" has the value \"{}\" twice", item.where(),
                    axis.key, values.back());
    }
    if (values.empty()) {
      throw Refusal("bad-matrix", "{}: axis \"{}\" is empty, and so is the matrix", axis.where(),
                    axis.key);
    }
    size_ *= std::ssize(values);
    if (size_ > most_cases) {
      throw Refusal("bad-matrix", "{}: with axis \"{}\" the matrix has {} cases; the limit is {}",
                    axis.where(), axis.key, with_commas(size_), with_commas(most_cases));
    }
  }

  std::vector<std::string> names_;
  std::vector<std::vector<std::string>> values_;
  std::vector<std::unordered_map<std::string, int64_t>> digits_;
  int64_t size_ = 1;
};

/// The items under `key`, in the matrix and beside it.
std::vector<const YamlNode*> entries_of(const YamlNode& root, const YamlNode& matrix,
                                        std::string_view key) {
  std::vector<const YamlNode*> entries;
  for (const YamlNode* list : {matrix.find(key), root.find(key)}) {
    if (list == nullptr) continue;
    for (const YamlNode& entry : list->as_list()) entries.push_back(&entry);
  }
  return entries;
}

void assign(Params& params, const std::string& axis, const std::string& value) {
  const auto known = std::ranges::find(params, axis, &Params::value_type::first);
  if (known == params.end()) {
    params.emplace_back(axis, value);
  } else {
    known->second = value;
  }
}

/// An entry extends each case of the product whose own values it leaves alone. If there is none, it
/// becomes a case. An excluded case is one without parameters.
void include_entries(Matrix& matrix, const Product& product,
                     const std::vector<const YamlNode*>& entries) {
  std::unordered_set<std::string> added;
  for (const YamlNode* entry : entries) {
    Params own;
    Pattern pattern;
    for (const YamlNode& value : entry->as_map()) {
      own.emplace_back(value.key, axis_value(value));
      pattern[value.key] = {own.back().second};
      if (std::ranges::count(matrix.axes, value.key) == 0) matrix.axes.push_back(value.key);
    }
    bool extended = false;
    product.for_each_match(pattern, [&](int64_t number) {
      if (matrix.cases[number].empty()) return;
      for (const auto& [axis, value] : own) assign(matrix.cases[number], axis, value);
      extended = true;
    });
    if (extended) continue;
    if (!added.insert(reports::key_of(own)).second) {
      throw Refusal("bad-matrix", "{}: this case is included twice", entry->where());
    }
    std::ranges::sort(
        own, {}, [&](const auto& param) { return std::ranges::find(matrix.axes, param.first); });
    matrix.cases.push_back(std::move(own));
  }
}

/// Replaces each `${NAME}` in `text` by what `lookup` gives.
std::string expanded(const YamlNode& node, std::string_view text,
                     const std::function<std::string(const std::string&)>& lookup) {
  std::string result;
  for (size_t start = text.find("${"); start != std::string_view::npos; start = text.find("${")) {
    const size_t end = text.find('}', start);
    if (end == std::string_view::npos) {
      throw Refusal("bad-value", "{}: \"${{\" is never closed", node.where());
    }
    result += text.substr(0, start);
    result += lookup(std::string(trimmed(text.substr(start + 2, end - start - 2))));
    text.remove_prefix(end + 1);
  }
  return result += text;
}

}  // namespace

bool matches(const Pattern& pattern, const Params& params) {
  return std::ranges::all_of(pattern, [&](const auto& wanted) {
    const std::string* value = reports::value_of(params, wanted.first);
    return value != nullptr && std::ranges::count(wanted.second, *value) > 0;
  });
}

Pattern pattern_of(const YamlNode& map, const std::vector<std::string>& axes) {
  map.allow_keys(axes);
  Pattern pattern;
  for (const YamlNode& axis : map.as_map()) {
    std::vector<std::string>& values = pattern[axis.key];
    for (const YamlNode& value : axis.as_list()) values.push_back(axis_value(value));
    if (axis.is_null()) values.emplace_back();
  }
  return pattern;
}

Matrix expand_matrix(const YamlNode& root) {
  const YamlNode absent{.file = root.file, .line = root.line};
  const YamlNode& node = root.find("matrix") != nullptr ? root.at("matrix") : absent;
  const Product product(node);
  Matrix matrix{product.names(), std::vector<Params>(product.size())};
  for (int64_t number = 0; number < product.size(); ++number) {
    matrix.cases[number] = product.params(number);
  }
  for (const YamlNode* entry : entries_of(root, node, "exclude")) {
    product.for_each_match(pattern_of(*entry, product.names()),
                           [&](int64_t number) { matrix.cases[number].clear(); });
  }
  include_entries(matrix, product, entries_of(root, node, "include"));
  std::erase(matrix.cases, Params());
  if (matrix.cases.empty()) {
    throw Refusal("bad-matrix", "{}: the matrix is empty: it has no cases", node.where());
  }
  if (std::ssize(matrix.cases) > most_cases) {
    throw Refusal("bad-matrix", "{}: the matrix has {} cases; the limit is {}", node.where(),
                  with_commas(std::ssize(matrix.cases)), with_commas(most_cases));
  }
  return matrix;
}

void check_references(const YamlNode& node, const std::vector<std::string>& axes) {
  const auto check = [&](const std::string& name) -> std::string {
    if (std::ranges::count(axes, name) > 0) return "";
    throw Refusal("unknown-axis", "{}: ${{{}}} is not an axis{}", node.where(), name,
                  suggestion(name, axes));
  };
  expanded(node, node.key, check);
  expanded(node, node.text, check);
  for (const YamlNode& child : node.children) check_references(child, axes);
}

YamlNode substituted(YamlNode node, const Params& params) {
  const auto lookup = [&](const std::string& name) {
    const std::string* value = reports::value_of(params, name);
    return value == nullptr ? "" : *value;
  };
  node.key = expanded(node, node.key, lookup);
  node.text = expanded(node, node.text, lookup);
  for (YamlNode& child : node.children) child = substituted(std::move(child), params);
  return node;
}

}  // namespace slipway::sweeps
