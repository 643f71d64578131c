// The memory that the plugin has given out. Thread-safe.
#pragma once

#include "cuda/driver.hpp"

#include <map>
#include <mutex>
#include <shared_mutex>

namespace sheaf::plugin::cuda {

// The addresses that a pointer may be used for: [first, end). Empty if that is not known.
struct pointer_reach {
  bool is_apart_from(const pointer_reach& other) const {
    return first != end && other.first != other.end && (end <= other.first || other.end <= first);
  }

  CUdeviceptr first = 0, end = 0;
};

class allocations {
public:
  static allocations& instance() {
    static allocations& only = *new allocations; // static destructors still free memory
    return only;
  }

  // The user has `size` bytes at `given`, within what the driver allocated at `start`.
  void add(CUdeviceptr given, std::uint64_t size, CUdeviceptr start) {
    const std::lock_guard lock{mutex_};
    all_[given] = {given + size, start};
  }

  CUdeviceptr take_start(CUdeviceptr given) {
    const std::lock_guard lock{mutex_};
    const auto found = all_.extract(given);
    return found ? found.mapped().start : given;
  }

  // A pointer to the start of an allocation may also be the end of the one before.
  pointer_reach reach_of(CUdeviceptr pointer) const {
    const std::shared_lock lock{mutex_};
    auto found = all_.upper_bound(pointer);
    if (found == all_.begin() || (--found)->second.end < pointer) return {};
    const CUdeviceptr end = found->second.end;
    if (found != all_.begin() && std::prev(found)->second.end == pointer) --found;
    return {found->first, end};
  }

private:
  struct allocation {
    CUdeviceptr end, start;
  };

  mutable std::shared_mutex mutex_;
  std::map<CUdeviceptr, allocation> all_;
};

} // namespace sheaf::plugin::cuda
