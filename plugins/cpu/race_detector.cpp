#include "cpu/race_detector.hpp"

#include <algorithm>
#include <utility>

namespace sheaf::plugin::cpu {
namespace {

constexpr std::uintptr_t word_size = 4;

bool conflict(std::uint32_t one, std::uint32_t other) {
  return ((one | other) & abi::debug_writes) != 0 && (one & other & abi::debug_is_atomic) == 0;
}

} // namespace

race_detector::clock race_detector::join(const clock& one, const clock& other) {
  if (!one || !other || one == other) return one ? one : other;
  auto joined = std::make_shared<std::vector<std::uint32_t>>(*one);
  std::ranges::transform(*one, *other, joined->begin(), [](auto a, auto b) { return std::max(a, b); });
  return joined;
}

race_detector::clock race_detector::release(std::uint32_t item) {
  has_clocks_ = true;
  item_clocks& own = items_[item];
  auto made = own.known ? std::make_shared<std::vector<std::uint32_t>>(*own.known)
                        : std::make_shared<std::vector<std::uint32_t>>(items_.size());
  (*made)[item] = own.time++;
  return made;
}

void race_detector::order_all() {
  if (std::exchange(has_clocks_, false)) std::ranges::fill(items_, item_clocks{});
  words_.clear();
  released_.clear();
}

void race_detector::order(std::span<const std::uint32_t> items) {
  has_clocks_ = true;
  clock common;
  for (const std::uint32_t item : items) common = join(common, items_[item].known);
  auto met = common ? std::make_shared<std::vector<std::uint32_t>>(*common)
                    : std::make_shared<std::vector<std::uint32_t>>(items_.size());
  for (const std::uint32_t item : items) {
    (*met)[item] = items_[item].time++;
    items_[item].known = met;
  }
}

void race_detector::note_fence(std::uint32_t item, bool acquires, bool releases) {
  item_clocks& own = items_[item];
  if (acquires) own.known = join(own.known, own.seen);
  if (releases) own.fenced = release(item);
}

void race_detector::before_atomic(const void* address, const access& made) {
  const auto found = released_.find(address);
  if (found == released_.end() || (made.kinds & abi::debug_reads) == 0) return;
  item_clocks& own = items_[made.item];
  clock& learnt = (made.kinds & abi::debug_acquires) != 0 ? own.known : own.seen;
  learnt = join(learnt, found->second);
}

void race_detector::after_atomic(const void* address, const access& made) {
  if ((made.kinds & abi::debug_writes) == 0) return;
  if (const clock offered =
          (made.kinds & abi::debug_releases) != 0 ? release(made.item) : items_[made.item].fenced)
    released_[address] = join(released_[address], offered);
}

bool race_detector::precedes(const record& earlier, std::uint32_t item) const {
  const clock& known = items_[item].known;
  return earlier.made.item == item || (known && (*known)[earlier.made.item] >= earlier.time);
}

// Of many unordered accesses of one kind, such as reads, the first and the latest are kept.
std::optional<race_detector::access> race_detector::note_in_word(std::vector<record>& records,
                                                                 const record& added) const {
  record* replaced = nullptr;
  bool has_first = false;
  for (record& earlier : records) {
    const bool is_ordered = precedes(earlier, added.made.item);
    if (!is_ordered && (earlier.bytes & added.bytes) != 0 && conflict(earlier.made.kinds, added.made.kinds))
      return earlier.made;
    if (replaced != nullptr || earlier.bytes != added.bytes || earlier.made.kinds != added.made.kinds)
      continue;
    if (is_ordered || has_first) replaced = &earlier;
    has_first = true;
  }
  if (replaced != nullptr)
    *replaced = added;
  else
    records.push_back(added);
  return std::nullopt;
}

std::optional<race_detector::access> race_detector::note_access(const void* address, std::size_t size,
                                                                const access& made) {
  const auto begin = reinterpret_cast<std::uintptr_t>(address);
  for (std::uintptr_t at = begin; at < begin + size;) {
    const std::uintptr_t count = std::min(word_size - at % word_size, begin + size - at);
    const auto bytes = static_cast<std::uint8_t>(((1U << count) - 1) << at % word_size);
    if (auto found = note_in_word(words_[at / word_size], {made, items_[made.item].time, bytes}))
      return found;
    at += count;
  }
  return std::nullopt;
}

} // namespace sheaf::plugin::cpu
