#pragma once

#include <string>
#include <string_view>

namespace slipway {

/// The contents of a text file as UTF-8 with "\n" line ends and no byte-order mark. Reads UTF-16
/// that starts with one. Refuses binary data with "not-text", naming `file`.
std::string decode_text(std::string_view contents, std::string_view file);

}  // namespace slipway
