#pragma once

#include <filesystem>

#include "reports/sweep/results.hpp"

namespace slipway::reports {

/// Here and now: from GitHub Actions' variables, or else the host's name and the commit that is
/// checked out in `folder`.
Origin current_origin(const std::filesystem::path& folder);

/// Refuses a name that is not in the system's time zone database.
void check_time_zone(const std::string& zone);

/// Labels and values for a heading, without the link: {"Commit", "4f4d66b"} and so on.
NamedValues describe(const Origin& origin);

/// The link to the CI run, if there is one and it is a plain web address.
std::string link_of(const Origin& origin);

}  // namespace slipway::reports
