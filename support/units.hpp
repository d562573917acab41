#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Quantities as users write them: a number, then a unit in any letter case, with or without a
// space. A parser refuses anything else with kind "bad-value", in a message that starts with
// `where`, such as `my.yaml:7: l2.size`. A `format_` function loses nothing: its text parses back
// to the same value.

namespace slipway {

/// Bytes, from "4MB", "4 MiB", "1.5kb" or "512". Sizes are binary: 4MB is 4MiB.
int64_t parse_size(std::string_view text, std::string_view where);
std::string format_size(int64_t bytes);  ///< "4MiB"

/// Hertz, from "1.7GHz" or "800 MHz".
double parse_frequency(std::string_view text, std::string_view where);
std::string format_frequency(double hertz);  ///< "1.7GHz"

/// A data rate that keeps its time base, so that it stays right when the clock changes.
struct Rate {
  double bytes = 0;
  bool per_cycle = false;  ///< Otherwise per second.

  double bytes_per_cycle(double clock_hz) const { return per_cycle ? bytes : bytes / clock_hz; }
  bool operator==(const Rate&) const = default;
};

/// From "128GiB/s", "100 GB/s" (decimal), "100GBps" or "64 B/cycle".
Rate parse_rate(std::string_view text, std::string_view where);
std::string format_rate(Rate rate);

/// A length of time that keeps its time base, so that it stays right when the clock changes.
struct Duration {
  double amount = 0;
  bool in_cycles = true;  ///< Otherwise in nanoseconds.

  /// Rounded up to whole cycles.
  int64_t cycles(double clock_hz) const;
  bool operator==(const Duration&) const = default;
};

/// From "100ns", "1.5 us", "20 cycles" or "20". A bare number counts cycles.
Duration parse_duration(std::string_view text, std::string_view where);
std::string format_duration(Duration duration);

/// A size rounded for people to read: "11.83 MiB".
std::string approximate_size(double bytes);

}  // namespace slipway
