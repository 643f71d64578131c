// PTX's shfl.sync, on every device. The last argument is the instruction's own: a mask of the bits that
// number a run of lanes, above the last lane that may be read.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/lanes.hpp>

namespace sycl::detail {

template <shuffle_mode Mode, class T>
T masked_shuffle(std::uint32_t members, const T& value, std::uint32_t operand, std::uint32_t bounds) {
  constexpr std::uint32_t last = lane_count - 1;
  const std::uint32_t run = bounds >> 8 & last;
  // CUDA's own form, for runs of a power of two, is one instruction.
  if (__builtin_constant_p(bounds) && ((~run & last) & ((~run & last) + 1)) == 0 &&
      Mode != shuffle_mode::butterfly && (bounds & last) == (Mode == shuffle_mode::up ? 0 : last))
    return detail::shuffle_part(Mode, members, value, operand, lane_count - run);

  const auto lane = static_cast<int>(__sheaf_lane_id());
  const auto step = static_cast<int>(operand & last);
  const int first = lane & static_cast<int>(run);
  const int limit = first | static_cast<int>(bounds & last & ~run);
  const int source = Mode == shuffle_mode::up          ? lane - step
                     : Mode == shuffle_mode::down      ? lane + step
                     : Mode == shuffle_mode::butterfly ? lane ^ step
                                                       : first | (step & ~static_cast<int>(run));
  const bool exists = Mode == shuffle_mode::up ? source >= limit : source <= limit;
  return detail::shuffle_part(shuffle_mode::index, members, value,
                              static_cast<std::uint32_t>(exists ? source : lane), lane_count);
}

template <class T> T cuda_shfl_sync_idx_i32(std::uint32_t members, T value, std::uint32_t lane, int bounds) {
  return masked_shuffle<shuffle_mode::index>(members, value, lane, static_cast<std::uint32_t>(bounds));
}
template <class T> T cuda_shfl_sync_up_i32(std::uint32_t members, T value, std::uint32_t step, int bounds) {
  return masked_shuffle<shuffle_mode::up>(members, value, step, static_cast<std::uint32_t>(bounds));
}
template <class T> T cuda_shfl_sync_down_i32(std::uint32_t members, T value, std::uint32_t step, int bounds) {
  return masked_shuffle<shuffle_mode::down>(members, value, step, static_cast<std::uint32_t>(bounds));
}
template <class T> T cuda_shfl_sync_bfly_i32(std::uint32_t members, T value, std::uint32_t mask, int bounds) {
  return masked_shuffle<shuffle_mode::butterfly>(members, value, mask, static_cast<std::uint32_t>(bounds));
}

} // namespace sycl::detail

using sycl::detail::cuda_shfl_sync_bfly_i32;
using sycl::detail::cuda_shfl_sync_down_i32;
using sycl::detail::cuda_shfl_sync_idx_i32;
using sycl::detail::cuda_shfl_sync_up_i32;

#include <sycl/detail/epilogue.hpp>
