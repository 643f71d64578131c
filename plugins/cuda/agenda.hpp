// Chores that a device's plugin leaves to the runtime's threads. Thread-safe.
#pragma once

#include "support/log.hpp"

#include <sheaf/plugin.hpp>

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>

namespace sheaf::plugin::cuda {

class agenda {
public:
  // Returns false to be called again later. One that throws is dropped: no chore is needed for a right
  // answer.
  using chore = std::function<bool()>;

  void add(abi::chore_kind kind, chore next) {
    const std::lock_guard lock{mutex_};
    list_of(kind).push_back(std::move(next));
    due_ |= kind;
  }

  std::uint32_t due() const { return due_.load(std::memory_order_relaxed); }

  // Tries the oldest, and returns whether that has ended.
  bool try_next(abi::chore_kind kind) {
    chore next = take(kind);
    try {
      if (!next || next()) return true;
    } catch (const std::exception& error) {
      log("a kernel stays as it is: {}", error.what());
      return true;
    }
    add(kind, std::move(next));
    return false;
  }

private:
  std::deque<chore>& list_of(abi::chore_kind kind) { return kind == abi::idle_chore ? idle_ : background_; }

  chore take(abi::chore_kind kind) {
    const std::lock_guard lock{mutex_};
    std::deque<chore>& list = list_of(kind);
    if (list.empty()) return {};
    chore oldest = std::move(list.front());
    list.pop_front();
    if (list.empty()) due_ &= ~kind;
    return oldest;
  }

  std::mutex mutex_;
  std::deque<chore> background_, idle_;
  std::atomic<std::uint32_t> due_ = 0;
};

} // namespace sheaf::plugin::cuda
