#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace slipway::reports {

/// Whether `descriptor` is a terminal that may be given colour.
bool wants_colour(int descriptor);

/// Says on standard error what is going on: in one line with a bar on a terminal, and otherwise
/// in a plain line for each step.
class Progress {
 public:
  Progress();
  ~Progress() { clear(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// Starts a step: "[compile] resnet18 for npu-16k".
  void step(std::string_view stage, std::string_view detail);

  /// Moves the bar to `share`, from 0 to 1, and replaces its label if one is given. Without a
  /// terminal this prints a line now and then.
  void advance(double share, std::string_view label = {});

  /// A line that stays.
  void say(std::string_view line);

  /// Removes the bar.
  void clear();

  /// Every step and line so far, with its time.
  const std::string& log() const { return log_; }

 private:
  using Clock = std::chrono::steady_clock;

  void record(std::string_view line);
  void draw(std::string_view line);

  bool on_terminal_;
  bool drawn_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_printed_ = start_;
  std::string label_;
  std::string log_;
};

/// A bar of `width` characters, filled to `share`.
std::string bar_of(double share, int width);

}  // namespace slipway::reports
