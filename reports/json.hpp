#pragma once

// Converts records to and from JSON. A record type lists its fields once, for both directions:
//
//   void fields(TileRecord& tile, auto&& field) { field("name", tile.name); ... }
//
// This header is heavy: only the few sources that read or write JSON include it.

#include <nlohmann/json.hpp>

#include "reports/result.hpp"
#include "support/error.hpp"

namespace slipway::reports {

using Json = nlohmann::ordered_json;

/// The version of every JSON file that Slipway writes. Adding a field does not change it.
inline constexpr int json_format = 1;

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;
template <class T>
concept List = std::same_as<T, std::vector<typename T::value_type>>;
template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::same_as<T, std::string>;

/// A value that is written exactly as JSON would write a number or a boolean becomes one.
Json json_of_named(const NamedValues& values);
NamedValues named_of_json(const Json& json);

template <class T>
Json json_of(const T& value) {
  if constexpr (Scalar<T>) {
    return value;
  } else if constexpr (std::same_as<T, NamedValues>) {
    return json_of_named(value);
  } else if constexpr (Optional<T>) {
    return value ? json_of(*value) : Json();
  } else if constexpr (List<T>) {
    Json list = Json::array();
    for (const auto& item : value) list.push_back(json_of(item));
    return list;
  } else {
    Json object = Json::object();
    fields(const_cast<T&>(value),
           [&](const char* name, const auto& field) { object[name] = json_of(field); });
    return object;
  }
}

/// A field that is absent or null keeps its default, so that older files stay readable. A field
/// that is listed as a temporary is derived from the others, and is not read.
template <class T>
void read_json(const Json& json, T& value) {
  if (json.is_null()) return;
  if constexpr (Scalar<T>) {
    json.get_to(value);
  } else if constexpr (std::same_as<T, NamedValues>) {
    value = named_of_json(json);
  } else if constexpr (Optional<T>) {
    read_json(json, value.emplace());
  } else if constexpr (List<T>) {
    for (const Json& item : json.get_ref<const Json::array_t&>()) {
      read_json(item, value.emplace_back());
    }
  } else {
    const auto& object = json.get_ref<const Json::object_t&>();
    fields(value, [&]<class Field>(const char* name, Field&& field) {
      if constexpr (std::is_lvalue_reference_v<Field>) {
        if (const auto found = object.find(name); found != object.end()) {
          read_json(found->second, field);
        }
      }
    });
  }
}

/// Indented, with bytes that are not UTF-8 replaced.
std::string text_of_json(const Json& json);

/// Refuses text that is not JSON of a known format, or lacks the key that marks its kind of file.
Json parse_versioned(std::string_view text, const std::string& file, const char* marker);

template <class T>
T parse_record(std::string_view text, const std::string& file, const char* marker) {
  T record;
  try {
    read_json(parse_versioned(text, file, marker), record);
  } catch (const Json::exception& error) {
    throw Refusal("bad-result", "{}: is damaged: {}", file, error.what());
  }
  return record;
}

}  // namespace slipway::reports
