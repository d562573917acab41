#include "compiler/codegen/roll_loops.hpp"

#include <algorithm>

namespace slipway::compiler {
namespace {

constexpr size_t longest_body_items = 24;
/// A short loop that shrinks its commands this much is taken: it leaves the rest to an outer one.
constexpr double good_ratio = 0.25;
constexpr uint16_t alternating = 2;

/// A stream, cut into its commands and outermost loops.
class Items {
 public:
  explicit Items(spec::WordView words) : words_(words) {
    for (size_t start = 0; start < words.size(); start += spec::item_words(words[start])) {
      starts_.push_back(start);
    }
    starts_.push_back(words.size());
  }

  size_t size() const { return starts_.size() - 1; }
  spec::WordView words(size_t first, size_t count) const {
    return words_.subspan(starts_[first], starts_[first + count] - starts_[first]);
  }

  /// Whether two groups have items of the same kinds and lengths.
  bool alike(size_t first, size_t second, size_t count) const {
    if (second + count > size()) return false;
    for (size_t item = 0; item < count; ++item) {
      if (words_[starts_[first + item]] != words_[starts_[second + item]]) return false;
    }
    return true;
  }

 private:
  spec::WordView words_;
  std::vector<size_t> starts_;
};

bool gives_iteration(const spec::Loop& loop, spec::WordView body, spec::WordView iteration) {
  auto patch = loop.patches.begin();
  for (size_t word = 0; word < body.size(); ++word) {
    uint32_t expected = body[word];
    if (patch != loop.patches.end() && patch->word == word) {
      expected += patch->increment * (patch->period == 0 ? loop.count : loop.count % patch->period);
      ++patch;
    }
    if (iteration[word] != expected) return false;
  }
  return true;
}

/// The first two iterations of a loop whose body is `length` items from `first`.
spec::Loop start_of_loop(const Items& items, size_t first, size_t length) {
  const spec::WordView body = items.words(first, length);
  const spec::WordView second = items.words(first + length, length);
  const bool has_third = items.alike(first, first + 2 * length, length);
  spec::Loop loop{.count = 2, .body_words = static_cast<uint32_t>(body.size())};
  for (size_t word = 0; word < body.size(); ++word) {
    if (second[word] == body[word]) continue;
    const bool returns = has_third && items.words(first + 2 * length, length)[word] == body[word];
    loop.patches.push_back({static_cast<uint16_t>(word), returns ? alternating : uint16_t{0},
                            second[word] - body[word]});
  }
  return loop;
}

void extend_loop(const Items& items, size_t first, size_t length, spec::Loop& loop) {
  const spec::WordView body = items.words(first, length);
  while (items.alike(first, first + loop.count * length, length) &&
         gives_iteration(loop, body, items.words(first + loop.count * length, length))) {
    ++loop.count;
  }
}

size_t words_in(const spec::Loop& loop) { return loop.header_words() + loop.body_words; }

spec::Words roll_once(spec::WordView stream, size_t max_loop_words) {
  const Items items(stream);
  spec::Words rolled;
  for (size_t first = 0; first < items.size();) {
    spec::Loop best;
    size_t best_length = 1;
    double best_ratio = 1;  // Of the words after to the words before.
    for (size_t length = 1; length <= longest_body_items && best_ratio > good_ratio; ++length) {
      if (!items.alike(first, first + length, length)) continue;
      if (items.words(first, length).size() >= max_loop_words) break;
      spec::Loop loop = start_of_loop(items, first, length);
      if (words_in(loop) > max_loop_words) continue;
      extend_loop(items, first, length, loop);
      const double ratio = static_cast<double>(words_in(loop)) / loop.count / loop.body_words;
      if (ratio >= best_ratio) continue;
      best = std::move(loop);
      best_length = length;
      best_ratio = ratio;
    }
    if (best.count > 0) encode(best, rolled);
    const spec::WordView body = items.words(first, best_length);
    rolled.insert(rolled.end(), body.begin(), body.end());
    first += best_length * std::max(best.count, 1U);
  }
  return rolled;
}

}  // namespace

spec::Words roll_loops(spec::WordView flat, size_t max_loop_words) {
  constexpr size_t longest_item = 4096;  // Keeps a loop's patches within its header's field.
  spec::Words stream(flat.begin(), flat.end());
  for (size_t depth = 0; depth < spec::Loop::max_depth; ++depth) {
    spec::Words rolled = roll_once(stream, std::min(max_loop_words, longest_item));
    if (rolled.size() == stream.size()) break;
    stream = std::move(rolled);
  }
  return stream;
}

}  // namespace slipway::compiler
