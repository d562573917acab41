#include "reports/sweep/origin.hpp"

#include <unistd.h>

#include <array>
#include <cstdlib>
#include <ctime>

#include "support/error.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace slipway::reports {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string commit_in(const std::filesystem::path& folder) {
  if (!find_program("git")) return "";
  const auto git = run_process({.arguments = {"git", "-C", folder, "rev-parse", "HEAD"}});
  return git.status.succeeded() ? std::string(trimmed(git.output)) : "";
}

/// The C library reads the zone from the environment, so this is not for use beside threads.
std::string time_in(int64_t unix_time, const std::string& zone) {
  const bool had_zone = std::getenv("TZ") != nullptr;
  const std::string own_zone = variable("TZ");
  ::setenv("TZ", zone.c_str(), 1);
  ::tzset();
  const std::time_t time = unix_time;
  std::tm parts{};
  std::array<char, 64> text{};
  if (::localtime_r(&time, &parts) != nullptr) {
    std::strftime(text.data(), text.size(), "%Y-%m-%d %H:%M:%S %Z", &parts);
  }
  had_zone ? ::setenv("TZ", own_zone.c_str(), 1) : ::unsetenv("TZ");
  ::tzset();
  return text.data();
}

}  // namespace

Origin current_origin(const std::filesystem::path& folder) {
  Origin origin{.workflow = variable("GITHUB_WORKFLOW"),
                .commit = variable("GITHUB_SHA"),
                .runner = variable("RUNNER_NAME"),
                .run_number = variable("GITHUB_RUN_NUMBER"),
                .attempt = variable("GITHUB_RUN_ATTEMPT"),
                .unix_time = std::time(nullptr)};
  if (origin.commit.empty()) origin.commit = commit_in(folder);
  if (origin.runner.empty()) origin.runner = host_name();
  const std::string server = variable("GITHUB_SERVER_URL");
  const std::string repository = variable("GITHUB_REPOSITORY");
  const std::string run = variable("GITHUB_RUN_ID");
  if (!server.empty() && !repository.empty() && !run.empty()) {
    origin.url = fmt::format("{}/{}/actions/runs/{}", server, repository, run);
  }
  return origin;
}

void check_time_zone(const std::string& zone) {
  const std::string folder = variable("TZDIR");
  const auto file = std::filesystem::path(folder.empty() ? "/usr/share/zoneinfo" : folder) / zone;
  std::error_code ignored;
  if (zone == "UTC" || is_regular_file(file, ignored)) return;
  throw Refusal("bad-value", "unknown time zone \"{}\"; use a name such as Europe/Brussels", zone);
}

NamedValues describe(const Origin& origin) {
  std::vector<std::string> times;
  times.reserve(origin.time_zones.size());
  for (const std::string& zone : origin.time_zones)
    times.push_back(time_in(origin.unix_time, zone));
  if (times.empty()) times.push_back(time_in(origin.unix_time, "UTC"));
  const std::string attempt = origin.attempt.empty() ? "" : ", attempt " + origin.attempt;
  NamedValues facts = {{"Workflow", origin.workflow},
                       {"Commit", origin.commit},
                       {"Runner", origin.runner},
                       {"Run", origin.run_number.empty() ? "" : origin.run_number + attempt},
                       {"Time", origin.unix_time == 0 ? "" : join(times, " / ")}};
  std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
  return facts;
}

std::string link_of(const Origin& origin) {
  const bool is_web = origin.url.starts_with("https://") || origin.url.starts_with("http://");
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~:/%";
  return is_web && origin.url.find_first_not_of(plain) == std::string::npos ? origin.url : "";
}

}  // namespace slipway::reports
