#include "support/units.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>

#include "support/error.hpp"
#include "support/text.hpp"

namespace slipway {
namespace {

struct Unit {
  std::string_view name;
  double factor;
};

constexpr double kibi = 1024;
constexpr double mebi = kibi * kibi;
constexpr double gibi = mebi * kibi;
constexpr double tebi = gibi * kibi;

// Each table starts with the units that are printed, largest first.
constexpr auto size_units = std::to_array<Unit>({{"TiB", tebi},
                                                 {"GiB", gibi},
                                                 {"MiB", mebi},
                                                 {"KiB", kibi},
                                                 {"B", 1},
                                                 {"TB", tebi},
                                                 {"GB", gibi},
                                                 {"MB", mebi},
                                                 {"KB", kibi},
                                                 {"G", gibi},
                                                 {"M", mebi},
                                                 {"K", kibi},
                                                 {"bytes", 1},
                                                 {"", 1}});
constexpr auto frequency_units =
    std::to_array<Unit>({{"GHz", 1e9}, {"MHz", 1e6}, {"kHz", 1e3}, {"Hz", 1}});
constexpr auto per_second_units = std::to_array<Unit>({{"GiB/s", gibi},
                                                       {"GB/s", 1e9},
                                                       {"MiB/s", mebi},
                                                       {"MB/s", 1e6},
                                                       {"B/s", 1},
                                                       {"TiB/s", tebi},
                                                       {"TB/s", 1e12},
                                                       {"KiB/s", kibi},
                                                       {"kB/s", 1e3},
                                                       {"TiBps", tebi},
                                                       {"TBps", 1e12},
                                                       {"GiBps", gibi},
                                                       {"GBps", 1e9},
                                                       {"MiBps", mebi},
                                                       {"MBps", 1e6}});
constexpr auto per_cycle_units = std::to_array<Unit>({{"B/cycle", 1}, {"bytes/cycle", 1}});
constexpr auto time_units = std::to_array<Unit>(
    {{"ns", 1}, {"ps", 1e-3}, {"us", 1e3}, {"\u00b5s", 1e3}, {"ms", 1e6}, {"s", 1e9}});
constexpr auto cycle_units = std::to_array<Unit>({{"cycles", 1}, {"cycle", 1}, {"", 1}});

/// The value of `text` in base units, if it is a number from 0 up followed by one of `units`.
std::optional<double> quantity(std::string_view text, std::span<const Unit> units) {
  text = trimmed(text);
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || std::signbit(number)) return std::nullopt;
  std::string name = lower_case({end, text.end()});
  std::erase(name, ' ');
  for (const Unit& unit : units) {
    const double value = number * unit.factor;
    if (lower_case(unit.name) == name && std::isfinite(value)) return value;
  }
  return std::nullopt;
}

/// The shortest text, in one of `units`, that stands for exactly `value`.
std::string shortest_text(double value, std::span<const Unit> units) {
  std::string best;
  for (const Unit& unit : units) {
    const double number = value / unit.factor;
    if (number * unit.factor != value || (number < 1 && unit.factor > 1)) continue;
    const std::string text = fmt::format("{}{}", number, unit.name);
    if (best.empty() || text.size() < best.size()) best = text;
  }
  return best;
}

Refusal bad_quantity(std::string_view text, std::string_view where, std::string_view expected) {
  return {"bad-value", "{}: \"{}\" is not {}", where, text, expected};
}

}  // namespace

int64_t parse_size(std::string_view text, std::string_view where) {
  const auto bytes = quantity(text, size_units);
  if (!bytes || *bytes > 0x1p53) throw bad_quantity(text, where, "a size such as 256KB or 4MB");
  if (*bytes != std::floor(*bytes)) throw bad_quantity(text, where, "a whole number of bytes");
  return static_cast<int64_t>(*bytes);
}

std::string format_size(int64_t bytes) {
  for (const Unit& unit : std::span(size_units).first(4)) {
    const auto factor = static_cast<int64_t>(unit.factor);
    if (bytes != 0 && bytes % factor == 0) return fmt::format("{}{}", bytes / factor, unit.name);
  }
  return fmt::format("{}B", bytes);
}

double parse_frequency(std::string_view text, std::string_view where) {
  if (const auto hertz = quantity(text, frequency_units)) return *hertz;
  throw bad_quantity(text, where, "a frequency such as 1.7GHz or 800MHz");
}

std::string format_frequency(double hertz) { return shortest_text(hertz, frequency_units); }

Rate parse_rate(std::string_view text, std::string_view where) {
  if (const auto bytes = quantity(text, per_second_units)) return {*bytes, false};
  if (const auto bytes = quantity(text, per_cycle_units)) return {*bytes, true};
  throw bad_quantity(text, where, "a rate such as 128GiB/s, 100GB/s or 64B/cycle");
}

std::string format_rate(Rate rate) {
  if (rate.per_cycle) return fmt::format("{}B/cycle", rate.bytes);
  return shortest_text(rate.bytes, std::span(per_second_units).first(5));
}

int64_t Duration::cycles(double clock_hz) const {
  constexpr double rounding_slack = 1e-6;
  const double exact = in_cycles ? amount : amount * clock_hz / 1e9;
  return static_cast<int64_t>(std::ceil(std::fmin(exact, 0x1p62) - rounding_slack));
}

Duration parse_duration(std::string_view text, std::string_view where) {
  if (const auto cycles = quantity(text, cycle_units)) return {*cycles, true};
  if (const auto nanoseconds = quantity(text, time_units)) return {*nanoseconds, false};
  throw bad_quantity(text, where, "a time such as 100ns or 20 cycles");
}

std::string format_duration(Duration duration) {
  return fmt::format("{}{}", duration.amount, duration.in_cycles ? " cycles" : "ns");
}

std::string approximate_size(double bytes) {
  for (const Unit& unit : std::span(size_units).first(4)) {
    if (std::abs(bytes) >= unit.factor) {
      return fmt::format("{:.2f} {}", bytes / unit.factor, unit.name);
    }
  }
  return fmt::format("{:.0f} B", bytes);
}

}  // namespace slipway
