#pragma once

#include <string_view>

namespace slipway::zoo {

/// manifest.yaml, which the build embeds.
std::string_view manifest_text();

}  // namespace slipway::zoo
