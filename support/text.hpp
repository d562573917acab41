#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Small text functions. None depends on the locale.

namespace slipway {

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);

/// The parts between separators, empty ones included.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// All of `text` as a decimal integer ("010" is ten), or as a hexadecimal one after "0x".
std::optional<int64_t> parse_integer(std::string_view text);

/// All of `text` as a finite number, such as "1.5" or "2e-3".
std::optional<double> parse_real(std::string_view text);

/// "1,814,073,344".
std::string with_commas(int64_t value);

/// The end of a message about an unknown name: `; did you mean "l2.size"?` if a known name is
/// near, else `; use one of a, b, c`.
std::string suggestion(std::string_view unknown, const std::vector<std::string>& known);

}  // namespace slipway
