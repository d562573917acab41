#include "platform/queues/fetcher.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "support/arithmetic.hpp"

namespace slipway::platform {
namespace {

constexpr int64_t word_bytes = sizeof(uint32_t);
constexpr int64_t fetch_words = 256 / word_bytes;

}  // namespace

void Fetcher::open(int64_t address, uint32_t bytes) {
  if (find_memory(target_, address, address + bytes) != Place{Level::external}) {
    throw Violation("out-of-range", address,
                    "has a stream of {} bytes at {:#x}, which is not in external memory", bytes,
                    address);
  }
  if (bytes % word_bytes != 0) {
    throw Violation("bad-command", address, "has a stream of {} bytes, not of whole words", bytes);
  }
  address_ = address;
  length_ = bytes / word_bytes;
  next_ = first_ = fetched_bytes_ = dram_accesses_ = dram_activations_ = 0;
  error_.reset();
  awaits_answer_ = false;
  words_.clear();
  arrivals_.clear();
}

std::optional<spec::WordView> Fetcher::next(int64_t& cycle) {
  if (next_ == length_) return std::nullopt;
  const int64_t start = next_;
  if ((start - first_) * word_bytes >= target_.queue.buffer) {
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
  if (length * word_bytes > target_.queue.buffer && spec::loop_at(item)) {
    throw Violation("bad-command", address_ + start * word_bytes,
                    "has a loop of {} bytes, but queue.buffer holds {}", length * word_bytes,
                    target_.queue.buffer);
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
  const int64_t room = item_start + target_.queue.buffer / word_bytes;
  request_up_to(std::min(wanted, room / fetch_words * fetch_words), cycle);
}

void Fetcher::request_up_to(int64_t end, int64_t cycle) {
  end = std::min(round_up(end, fetch_words), length_);
  const int64_t begin = requested();
  if (begin >= end) return;
  words_.resize(end - first_);
  const int64_t address = address_ + begin * word_bytes;
  const int64_t bytes = (end - begin) * word_bytes;
  fetched_bytes_ += bytes;
  const uint8_t* memory = port_.direct({{Level::external}, Extent(address, bytes)}, false);
  if (memory != nullptr) std::memcpy(&words_[begin - first_], memory, bytes);
  for (int64_t at = begin; at < end; at += fetch_words) {
    const int64_t words = std::min(fetch_words, end - at);
    Burst burst =
        port_.burst(Traffic::fetch, false, address_ + at * word_bytes, words * word_bytes);
    if (target_.queue.serial) {  // Each word takes a whole cycle of the memory.
      burst.bytes =
          std::max(burst.bytes, static_cast<double>(words) * target_.external.read_bandwidth);
    }
    burst.time.first = burst.time.last = std::max(burst.time.first, static_cast<double>(cycle));
    Arrival& arrival = arrivals_.emplace_back(Arrival{at + words});
    if (memory != nullptr) {
      port_.send(burst);
      arrive(burst, arrival);
    } else {
      workers_.start([this, burst, at, &arrival] { carry(burst, at, arrival); });
    }
  }
}

/// Reads the words from `begin` on, while the queue goes on with those before. If the job is
/// abandoned meanwhile, `send` ends this before it touches the buffer.
void Fetcher::carry(Burst burst, int64_t begin, Arrival& arrival) {
  std::array<uint8_t, fetch_words * word_bytes> bytes{};
  try {
    port_.send(burst, bytes.data());
    std::memcpy(&words_[begin - first_], bytes.data(), burst.end);
    arrive(burst, arrival);
  } catch (const Violation& violation) {
    if (!error_) error_ = violation;
  }
  if (std::exchange(awaits_answer_, false)) thread_.wake_at(0);
}

void Fetcher::arrive(const Burst& burst, Arrival& arrival) {
  arrival.cycle = whole_cycle(burst.time.last) + jitter_.delay();
  dram_accesses_ += burst.dram_accesses;
  dram_activations_ += burst.dram_activations;
}

void Fetcher::await(int64_t end, int64_t& cycle) {
  request_up_to(end, cycle);
  for (;; arrivals_.pop_front()) {
    const Arrival& arrival = arrivals_.front();
    while (!arrival.cycle) {
      if (error_) throw Violation(*error_);
      awaits_answer_ = true;
      thread_.sleep();
    }
    cycle = std::max(cycle, *arrival.cycle);
    if (arrival.end >= end) return;
  }
}

void Fetcher::take_activity(spec::Activity& activity) {
  activity.fetch_bytes = std::exchange(fetched_bytes_, 0);
  activity.external_read_bytes += activity.fetch_bytes;
  activity.dram_accesses += std::exchange(dram_accesses_, 0);
  activity.dram_activations += std::exchange(dram_activations_, 0);
}

}  // namespace slipway::platform
