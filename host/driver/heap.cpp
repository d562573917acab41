#include "host/driver/heap.hpp"

#include <algorithm>
#include <utility>

#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/units.hpp"

namespace slipway::host {
namespace {

uint64_t footprint_of(uint32_t bytes) { return round_up(std::max(bytes, 1U), Heap::page_bytes); }

}  // namespace

Heap::Block& Heap::Block::operator=(Block&& other) noexcept {
  std::swap(gaps_, other.gaps_);
  std::swap(address_, other.address_);
  std::swap(bytes_, other.bytes_);
  return *this;
}

Heap::Block::~Block() {
  if (!gaps_) return;
  uint64_t end = address_ + footprint_of(bytes_);
  if (const auto next = gaps_->extract(end)) end = next.mapped();
  const auto after = gaps_->upper_bound(address_);
  if (after != gaps_->begin() && std::prev(after)->second == address_) {
    std::prev(after)->second = end;
  } else {
    gaps_->emplace(address_, end);
  }
}

Heap::Heap(uint32_t address, uint64_t bytes, std::string name, std::string kind)
    : gaps_(std::make_shared<Gaps>(Gaps{{address, address + bytes}})),
      name_(std::move(name)),
      kind_(std::move(kind)) {}

Heap::Block Heap::allocate(uint64_t bytes) {
  const auto gap = std::ranges::find_if(*gaps_, [&](const auto& range) {
    return bytes <= UINT32_MAX && footprint_of(bytes) <= range.second - range.first;
  });
  if (gap == gaps_->end()) {
    throw Refusal(kind_, "{} has no room for {}: {} of it is free", name_,
                  approximate_size(static_cast<double>(bytes)),
                  approximate_size(static_cast<double>(free_bytes())));
  }
  const auto [start, end] = *gap;
  gaps_->erase(gap);
  if (start + footprint_of(bytes) < end) gaps_->emplace(start + footprint_of(bytes), end);
  Block block;
  block.gaps_ = gaps_;
  block.address_ = start;
  block.bytes_ = bytes;
  return block;
}

uint64_t Heap::free_bytes() const {
  uint64_t total = 0;
  for (const auto& [start, end] : *gaps_) total += end - start;
  return total;
}

}  // namespace slipway::host
