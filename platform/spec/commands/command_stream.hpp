#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "platform/spec/commands/command.hpp"

// A stream is the little-endian 32-bit words that one queue fetches: commands, and loops of them.

namespace slipway::spec {

using Words = std::vector<uint32_t>;
using WordView = std::span<const uint32_t>;

/// Appends the binary form of `command`.
void encode(const Command& command, Words& stream);

/// The command that `words` hold. Throws Failure("bad-command") unless every field is valid in
/// itself; whether its addresses and semaphores exist is for the device to check.
Command decode(WordView words);
void decode(WordView words, Command& command);

/// The values of a queue's scalar registers.
using Scalars = std::array<int64_t, ScalarCommand::registers>;

/// Repeats the words that follow it, which may hold further loops.
struct Loop {
  /// In iteration i, adds increment * ((phase + step * i) % period) to one word of the body. A
  /// period of 0 never wraps, and walks through a tensor; one of 2 alternates between two buffers.
  struct Patch {
    enum class Form : uint8_t {
      compact,     ///< The period is below 15, the phase 0 and the step 1.
      cyclic,      ///< Any period but 0. The phase is a word, so an outer loop can patch it.
      saturating,  ///< Adds increment * min(i, period).
    };
    uint16_t word = 0;  ///< Below 4096.
    uint32_t period = 0;
    uint32_t increment = 0;
    Form form = Form::compact;
    uint32_t phase = 0;
    uint32_t step = 1;

    uint32_t in_iteration(uint32_t iteration) const;
    /// In the loop's header. The last is the phase, if it has one.
    size_t words() const;
  };
  /// Iteration i runs only if first + step * i is less than the scalar.
  struct Limit {
    static constexpr size_t first_word = 3;  ///< Where `first` is in the loop's header.
    uint8_t scalar = 0;
    int32_t first = 0;
    uint32_t step = 0;
  };
  static constexpr size_t max_depth = 8;
  static constexpr uint32_t longest_compact_period = 14;

  uint32_t count = 0;
  uint32_t body_words = 0;
  std::vector<Patch> patches;
  std::optional<Limit> limit;

  size_t header_words() const;
  uint32_t iterations(const Scalars& scalars) const;
};

/// Appends the loop's header. The caller appends the body.
void encode(const Loop& loop, Words& stream);

/// The loop whose header starts `words`, or nothing if a command does.
std::optional<Loop> loop_at(WordView words);

/// The length of the command, or of the loop with its body, that starts with this word.
size_t item_words(uint32_t first_word);

/// Runs the loops of a stream, giving one command at a time. Throws Failure("bad-command") for a
/// malformed stream.
class Sequencer {
 public:
  /// `stream` holds whole items, and outlives the sequencer.
  explicit Sequencer(WordView stream);

  /// `scalars` are the queue's, after the command that was given last.
  std::optional<Command> next(const Scalars& scalars = {});
  /// The same into a command whose memory is reused. Gives false at the end.
  bool next(const Scalars& scalars, Command& command);

  /// What a queue that runs loops in place goes through. It passes over a loop's patches before
  /// each iteration, and once more to undo them.
  struct Effort {
    int64_t words = 0;  ///< Of commands, and of loops' headers.
    int64_t patches = 0;
  };
  /// Since this was last called.
  Effort take_effort();

 private:
  struct Frame {
    Loop loop;
    int64_t header_words = 0;
    WordView body;  ///< As the enclosing level gives it.
    Words patched;
    WordView rest;  ///< What this iteration has yet to run.
    uint32_t iteration = 0;
  };
  void begin_iteration(Frame& frame);
  void count_pass(const Frame& frame);

  WordView rest_;
  std::vector<Frame> frames_;
  Effort effort_;
};

/// What the compiler gives the queues to run.
struct Program {
  struct Stream {
    uint32_t queue = 0;
    Words words;
  };
  std::vector<Stream> streams;  ///< None is empty. They are started in this order.
};

}  // namespace slipway::spec
