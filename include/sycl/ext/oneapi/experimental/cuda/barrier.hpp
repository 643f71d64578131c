// sycl_ext_oneapi_cuda_async_barrier: a barrier in local memory at which items arrive first and wait later.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/async_builtins.hpp>
#include <sycl/detail/builtins.hpp>
#include <sycl/detail/kernel_failure.hpp>

namespace sycl::ext::oneapi::experimental::cuda {

class barrier {
  using step = sycl::detail::barrier_step;

public:
  using arrival_token = std::int64_t;

  barrier() = default;
  barrier(const barrier&) = delete;
  barrier& operator=(const barrier&) = delete;

  static constexpr std::uint64_t max() { return one_expected - 1; }

  void initialize(std::uint32_t expected_count) {
    if (!__sheaf_is_device() || __sheaf_space_of(this) != sycl::detail::pointer_space::local_memory)
      fail("it lies in the local memory of a kernel");
    if (expected_count == 0 || expected_count > max()) fail("the expected count is from 1 to 1048575");
    if (in_hardware())
      __sheaf_barrier_step(step::initialize, &state_, expected_count);
    else
      __atomic_store_n(shared_state(), expected_count * (one_expected + 1), __ATOMIC_RELAXED);
  }
  void invalidate() {
    if (in_hardware()) __sheaf_barrier_step(step::invalidate, &state_, 0);
  }

  arrival_token arrive() { return count_down<step::arrive>(1, 0); }
  arrival_token arrive_and_drop() { return count_down<step::drop>(1, 1); }
  arrival_token arrive_no_complete(std::int32_t count) {
    return count_down<step::arrive_no_complete>(count, 0);
  }
  arrival_token arrive_and_drop_no_complete(std::int32_t count) {
    return count_down<step::drop_no_complete>(count, count);
  }

  // Without the hardware, an item's copies are done by the time that it gets here.
  void arrive_copy_async() {
    if (in_hardware()) __sheaf_barrier_step(step::arrive_after_copies, &state_, 0);
  }
  void arrive_copy_async_no_inc() { count_down<step::arrive_after_copies_no_inc>(1, 0); }

  bool test_wait(arrival_token arrival) {
    const auto token = static_cast<std::uint64_t>(arrival);
    if (in_hardware()) return __sheaf_barrier_step(step::test, &state_, token) != 0;
    if (__atomic_load_n(shared_state(), __ATOMIC_ACQUIRE) / one_cycle != token) return true;
    __sheaf_yield();
    return false;
  }
  void wait(arrival_token arrival) {
    while (!test_wait(arrival)) {
    }
  }
  void arrive_and_wait() { wait(arrive()); }

private:
  // Without the hardware, the state has three fields: pending arrivals, expected arrivals, and the cycle.
  static constexpr std::uint64_t one_expected = std::uint64_t{1} << 20,
                                 one_cycle = one_expected * one_expected;

  static bool in_hardware() { return __sheaf_has(sycl::detail::device_feature::async_unit); }
  [[noreturn]] static void fail(const char* rule) { sycl::detail::fail_kernel("cuda::barrier", rule); }
  std::uint64_t* shared_state() {
    return static_cast<std::uint64_t*>(__sheaf_scoped(&state_, sycl::detail::atomic_scope::work_group));
  }

  // Nobody may arrive between the last of a cycle and its renewal, so these can be two operations.
  template <step Step> arrival_token count_down(std::uint64_t count, std::uint64_t dropped) {
    if (in_hardware()) return static_cast<arrival_token>(__sheaf_barrier_step(Step, &state_, count));
    const std::uint64_t before =
        __atomic_fetch_sub(shared_state(), count + dropped * one_expected, __ATOMIC_ACQ_REL);
    if (before % one_expected < count) fail("no more items arrive than it expects");
    if (before % one_expected == count)
      __atomic_fetch_add(shared_state(), one_cycle + before / one_expected % one_expected - dropped,
                         __ATOMIC_ACQ_REL);
    return static_cast<arrival_token>(before / one_cycle);
  }

  std::uint64_t state_;
};

} // namespace sycl::ext::oneapi::experimental::cuda

#include <sycl/detail/epilogue.hpp>
