// The builtins for work that goes on beside an item: copies, prefetches, and barriers in two halves.
#pragma once

#include <cstdint>

namespace sycl::detail {

// The members of cuda::barrier.
enum class barrier_step : std::uint32_t {
  initialize,
  invalidate,
  arrive,
  drop,
  arrive_no_complete,
  drop_no_complete,
  arrive_after_copies,
  arrive_after_copies_no_inc,
  test
};

} // namespace sycl::detail

extern "C" {

// Starts a copy from global to local memory. `size` is a constant 4, 8 or 16, to which both are aligned.
inline void __sheaf_start_copy(void* to, const void* from, std::uint32_t size) noexcept {
  __builtin_memcpy(to, from, size);
}
// Returns when all of the caller's own copies are done. It needs no feature.
inline void __sheaf_await_copies() noexcept {}

// `step` is a constant, `state` is in local memory, and `operand` is the step's count or token.
inline std::uint64_t __sheaf_barrier_step(sycl::detail::barrier_step /*step*/, void* /*state*/,
                                          std::uint64_t /*operand*/) noexcept {
  return 0;
}
// Where items run in turn, lets the others of the group run. Barriers go on waiting for the caller.
inline void __sheaf_yield() noexcept {}

// Only where there are hardware lanes. `is_far` is a constant, and chooses the cache that all groups share.
inline void __sheaf_prefetch(const void* /*address*/, bool /*is_far*/) noexcept {}
}
