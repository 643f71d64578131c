// Keeps a value for each byte of a buffer, as runs of bytes that share one.
#pragma once

#include <cstddef>
#include <iterator>
#include <map>
#include <ranges>

namespace sheaf {

struct byte_range {
  std::size_t begin = 0, end = 0;

  std::size_t size() const noexcept { return end - begin; }
  auto operator<=>(const byte_range&) const = default;
};

// Every range that is given to it must lie within [0, size). While there is one run, nothing is allocated
// after the constructor.
template <typename Value> class range_map {
  using run_map = std::map<std::size_t, Value>; // by first byte; a run ends where the next begins

public:
  using run = typename run_map::value_type;

  explicit range_map(std::size_t size) : size_(size) { runs_.try_emplace(0); }

  // The only run, if the bytes are all of it; otherwise null. That is the usual case, and quicker than a
  // walk.
  Value* whole_run(byte_range bytes) noexcept {
    return runs_.size() == 1 && bytes.size() == size_ ? &runs_.begin()->second : nullptr;
  }

  // The runs that hold any of the bytes. The first and the last may hold others too.
  auto overlapping(byte_range bytes) const { return overlapping_in(runs_, bytes); }
  auto overlapping(byte_range bytes) { return overlapping_in(runs_, bytes); }

  // The runs that hold exactly the bytes, cut from larger ones where needed.
  auto isolate(byte_range bytes) {
    if (bytes.size() == 0) return std::ranges::subrange(runs_.end(), runs_.end());
    const auto first = cut_at(bytes.begin);
    return std::ranges::subrange(first, cut_at(bytes.end));
  }

  // Makes the bytes, of which there must be some, one run. The caller gives it its new value.
  Value& merge(byte_range bytes) {
    if (Value* only = whole_run(bytes)) return *only;
    const auto [first, last] = isolate(bytes);
    if (const auto second = std::next(first); second != last) runs_.erase(second, last);
    return first->second;
  }

private:
  static auto overlapping_in(auto& runs, byte_range bytes) {
    if (bytes.size() == 0) return std::ranges::subrange(runs.end(), runs.end());
    return std::ranges::subrange(std::prev(runs.upper_bound(bytes.begin)), runs.lower_bound(bytes.end));
  }

  typename run_map::iterator cut_at(std::size_t position) {
    if (position == 0) return runs_.begin();
    if (position == size_) return runs_.end();
    const auto next = runs_.upper_bound(position);
    const auto holder = std::prev(next);
    return holder->first == position ? holder : runs_.emplace_hint(next, position, holder->second);
  }

  run_map runs_;
  std::size_t size_;
};

} // namespace sheaf
