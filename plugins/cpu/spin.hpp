// Waiting without sleeping, for waits that are shorter than a wake-up.
#pragma once

#include <immintrin.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace sheaf::plugin::cpu {

inline constexpr std::size_t cache_line = 64;

// False if the time ran out. Yields now and then, in case the awaited thread needs this processor.
template <class Condition> bool spin_until(std::chrono::nanoseconds patience, const Condition& holds) {
  const auto poll = [&] {
    for (int attempt = 0; attempt < 64; ++attempt) {
      if (holds()) return true;
      _mm_pause();
    }
    return false;
  };
  if (poll()) return true;
  const auto start = std::chrono::steady_clock::now();
  while (std::chrono::steady_clock::now() - start < patience) {
    std::this_thread::yield();
    if (poll()) return true;
  }
  return false;
}

// The same for a thread that has work of its own, and so must keep its processor.
template <class Condition> bool spin_briefly(std::chrono::nanoseconds patience, const Condition& holds) {
  const auto start = std::chrono::steady_clock::now();
  while (!holds()) {
    if (std::chrono::steady_clock::now() - start >= patience) return false;
    _mm_pause();
  }
  return true;
}

class spin_lock {
public:
  void lock() {
    spin_until(std::chrono::nanoseconds::max(), [this] {
      return !held_.load(std::memory_order_relaxed) && !held_.exchange(true, std::memory_order_acquire);
    });
  }
  void unlock() { held_.store(false, std::memory_order_release); }

private:
  std::atomic<bool> held_{false};
};

} // namespace sheaf::plugin::cpu
