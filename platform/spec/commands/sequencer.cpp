#include <algorithm>
#include <utility>

#include "platform/spec/commands/command_stream.hpp"
#include "support/error.hpp"

namespace slipway::spec {

uint32_t Loop::Patch::in_iteration(uint32_t iteration) const {
  if (form == Form::saturating) return increment * std::min(iteration, period);
  if (period == 0) return increment * iteration;
  return increment * static_cast<uint32_t>((phase + uint64_t{step} * iteration) % period);
}

uint32_t Loop::iterations(const Scalars& scalars) const {
  if (!limit) return count;
  const int64_t room =
      std::clamp<int64_t>(scalars[limit->scalar], INT32_MIN, INT32_MAX) - limit->first;
  if (room <= 0) return 0;
  return limit->step == 0 ? count : std::min<int64_t>(count, (room - 1) / limit->step + 1);
}

Sequencer::Sequencer(WordView stream) : rest_(stream) {}

Sequencer::Effort Sequencer::take_effort() { return std::exchange(effort_, {}); }

void Sequencer::count_pass(const Frame& frame) {
  effort_.words += frame.header_words;
  effort_.patches += std::ssize(frame.loop.patches);
}

void Sequencer::begin_iteration(Frame& frame) {
  count_pass(frame);
  frame.patched.assign(frame.body.begin(), frame.body.end());
  for (const Loop::Patch& patch : frame.loop.patches) {
    frame.patched[patch.word] += patch.in_iteration(frame.iteration);
  }
  frame.rest = frame.patched;
}

std::optional<Command> Sequencer::next(const Scalars& scalars) {
  Command command;
  return next(scalars, command) ? std::optional(std::move(command)) : std::nullopt;
}

bool Sequencer::next(const Scalars& scalars, Command& command) {
  while (true) {
    while (!frames_.empty() && frames_.back().rest.empty()) {
      Frame& frame = frames_.back();
      if (++frame.iteration < frame.loop.count) {
        begin_iteration(frame);
      } else {
        count_pass(frame);
        frames_.pop_back();
      }
    }
    WordView& rest = frames_.empty() ? rest_ : frames_.back().rest;
    if (rest.empty()) return false;

    const size_t length = item_words(rest.front());
    if (length == 0 || length > rest.size()) {
      throw Failure("bad-command", "malformed command: its length is {} words, with {} left",
                    length, rest.size());
    }
    const WordView item = rest.first(length);
    rest = rest.subspan(length);
    std::optional<Loop> loop = loop_at(item);
    if (!loop) {
      decode(item, command);
      effort_.words += std::ssize(item);
      return true;
    }

    if (frames_.size() == Loop::max_depth) {
      throw Failure("bad-command", "malformed command: loops nest deeper than {}", Loop::max_depth);
    }
    loop->count = loop->iterations(scalars);
    if (loop->count == 0) continue;
    const WordView body = item.last(loop->body_words);
    frames_.push_back({.loop = std::move(*loop),
                       .header_words = std::ssize(item) - std::ssize(body),
                       .body = body});
    begin_iteration(frames_.back());
  }
}

}  // namespace slipway::spec
