#include "reports/progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "reports/escape.hpp"

namespace slipway::reports {
namespace {

bool is_capable_terminal(int descriptor) {
  const char* kind = std::getenv("TERM");
  return ::isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

size_t terminal_width() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
}

void print_error_text(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

bool wants_colour(int descriptor) {
  const char* declined = std::getenv("NO_COLOR");
  return is_capable_terminal(descriptor) && (declined == nullptr || *declined == '\0');
}

std::string bar_of(double share, int width) {
  const auto filled = std::lround(std::clamp(share, 0.0, 1.0) * width);
  std::string bar;
  for (int cell = 0; cell < width; ++cell) bar += cell < filled ? "█" : "░";
  return bar;
}

Progress::Progress() : on_terminal_(is_capable_terminal(STDERR_FILENO)) {}

void Progress::step(std::string_view stage, std::string_view detail) {
  label_ = fmt::format("[{}] {}", stage, one_line(detail));
  if (!on_terminal_) return say(label_);
  record(label_);
  draw(label_);
}

void Progress::advance(double share, std::string_view label) {
  using namespace std::chrono_literals;
  if (!label.empty()) label_ = label;
  if (drawn_ || !on_terminal_) {
    if (Clock::now() - last_printed_ < (on_terminal_ ? 50ms : 15'000ms)) return;
  }
  last_printed_ = Clock::now();
  if (on_terminal_) {
    draw(fmt::format("{} {:3.0f}%  {}", bar_of(share, 24), 100 * share, label_));
  } else {
    print_error_text(fmt::format("{} ({:.0f}%)\n", label_, 100 * share));
  }
}

void Progress::say(std::string_view line) {
  clear();
  record(line);
  print_error_text(one_line(line) + "\n");
}

void Progress::clear() {
  if (std::exchange(drawn_, false)) print_error_text("\r\x1b[K");
}

void Progress::record(std::string_view line) {
  const std::chrono::duration<double> elapsed = Clock::now() - start_;
  log_ += fmt::format("{:8.3f} s  {}\n", elapsed.count(), one_line(line));
}

void Progress::draw(std::string_view line) {
  print_error_text("\r" + shortened(line, terminal_width() - 1) + "\x1b[K");
  drawn_ = true;
}

}  // namespace slipway::reports
