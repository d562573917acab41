#include "platform/queues/fetcher.hpp"

#include <algorithm>

#include "platform/checks/violation.hpp"
#include "support/arithmetic.hpp"

namespace slipway::platform {
namespace {

constexpr int64_t word_bytes = sizeof(uint32_t);
constexpr int64_t fetch_words = 256 / word_bytes;

}  // namespace

Fetcher::Fetcher(Machine& machine, Place queue) : machine_(machine) {
  const int cluster =
      queue.level == Level::local ? queue.index / machine.target.tiles_per_cluster() : queue.index;
  distance_ = 2 * machine.fabric.signal_latency(queue, {Level::l2, cluster});
}

void Fetcher::open(uint32_t address, uint32_t bytes) {
  if (machine_.memories.find(address, int64_t{address} + bytes) != Place{Level::external}) {
    throw Violation("out-of-range", address,
                    "has a stream of {} bytes at {:#x}, which is not in external memory", bytes,
                    address);
  }
  if (bytes % word_bytes != 0) {
    throw Violation("bad-command", address, "has a stream of {} bytes, not of whole words", bytes);
  }
  address_ = address;
  length_ = bytes / word_bytes;
  next_ = first_ = fetched_bytes_ = 0;
  words_.clear();
  arrivals_.clear();
}

std::optional<spec::WordView> Fetcher::next(int64_t& cycle) {
  if (next_ == length_) return std::nullopt;
  const int64_t start = next_;
  if ((start - first_) * word_bytes >= machine_.target.queue.buffer) {
    words_.erase(words_.begin(), words_.begin() + (start - first_));
    first_ = start;
  }
  await(start + 1, cycle);
  const auto length = static_cast<int64_t>(spec::item_words(words_[start - first_]));
  if (length == 0 || length > length_ - start) {
    throw Violation("bad-command", address_ + start * word_bytes,
                    "has a malformed command: its length is {} words, with {} left", length,
                    length_ - start);
  }
  next_ += length;
  await(next_, cycle);
  look_ahead(start, cycle);

  const spec::WordView item(&words_[start - first_], length);
  if (length * word_bytes > machine_.target.queue.buffer && spec::loop_at(item)) {
    throw Violation("bad-command", address_ + start * word_bytes,
                    "has a loop of {} bytes, but queue.buffer holds {}", length * word_bytes,
                    machine_.target.queue.buffer);
  }
  return item;
}

/// Asks for the following item, and for as much again as has been consumed, if they fit.
void Fetcher::look_ahead(int64_t item_start, int64_t cycle) {
  int64_t wanted = next_ + fetch_words + item_start;
  if (next_ < requested()) {
    wanted = std::max(wanted,
                      next_ + 1 + static_cast<int64_t>(spec::item_words(words_[next_ - first_])));
  }
  const int64_t room = item_start + machine_.target.queue.buffer / word_bytes;
  request_up_to(std::min(wanted, room / fetch_words * fetch_words), cycle);
}

void Fetcher::request_up_to(int64_t end, int64_t cycle) {
  end = std::min(round_up(end, fetch_words), length_);
  const int64_t begin = requested();
  if (begin >= end) return;
  words_.resize(end - first_);
  const std::span bytes(reinterpret_cast<uint8_t*>(&words_[begin - first_]),
                        (end - begin) * word_bytes);
  const int64_t latency = machine_.memories.read(address_ + begin * word_bytes, bytes) + distance_;
  fetched_bytes_ += std::ssize(bytes);
  const int64_t now = machine_.timeline.now();
  for (int64_t at = begin; at < end; at += fetch_words) {
    const int64_t words = std::min(fetch_words, end - at);
    const int64_t sent = machine_.fabric.book_fetch(now, std::max(now, cycle), words * word_bytes);
    arrivals_.push_back({at + words, sent + latency + machine_.jitter.delay()});
  }
}

void Fetcher::await(int64_t end, int64_t& cycle) {
  request_up_to(end, cycle);
  for (;; arrivals_.pop_front()) {
    cycle = std::max(cycle, arrivals_.front().cycle);
    if (arrivals_.front().end >= end) return;
  }
}

}  // namespace slipway::platform
