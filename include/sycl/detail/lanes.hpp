// Where an item sits in its sub-group, and shuffles of whole objects.
#pragma once

#include <sheaf/kernel.hpp>
#include <sycl/detail/builtins.hpp>

#include <cstddef>
#include <cstdint>

namespace sycl::detail {

inline constexpr std::uint32_t lane_count = sheaf::abi::sub_group_size;
inline constexpr std::uint32_t all_lanes = ~std::uint32_t{0};

inline std::uint32_t items_in_group() noexcept {
  return static_cast<std::uint32_t>(__sheaf_local_size(0) * __sheaf_local_size(1) * __sheaf_local_size(2));
}

inline std::uint32_t rank_in_group() noexcept {
  const std::size_t row = __sheaf_local_id(2) * __sheaf_local_size(1) + __sheaf_local_id(1);
  return static_cast<std::uint32_t>(row * __sheaf_local_size(0) + __sheaf_local_id(0));
}

inline std::uint32_t sub_group_rank() noexcept { return rank_in_group() / lane_count; }
inline std::uint32_t sub_groups_in_group() noexcept {
  return (items_in_group() + lane_count - 1) / lane_count;
}

// Only the last sub-group can be short.
inline std::uint32_t lanes_in_sub_group() noexcept {
  const std::uint32_t remaining = items_in_group() - sub_group_rank() * lane_count;
  return remaining < lane_count ? remaining : lane_count;
}

constexpr std::uint32_t first_lanes(std::uint32_t count) noexcept {
  return all_lanes >> (lane_count - count);
}

// Calls `function(lanes)` with the sub-group's size. A GPU checks a variable member mask on every use,
// so groups without a short sub-group get a copy of the code in which the size is a constant.
template <class Function> auto with_lanes(Function function) {
  if (__sheaf_has(device_feature::hardware_lanes) && __builtin_expect(items_in_group() % lane_count == 0, 1))
    return function(lane_count);
  return function(lanes_in_sub_group());
}

template <class T>
T shuffle(shuffle_mode mode, std::uint32_t lanes, T value, std::uint32_t operand) noexcept {
  std::uint32_t words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, static_cast<const void*>(&value), sizeof(T));
  for (std::uint32_t& word : words) word = __sheaf_shuffle(mode, first_lanes(lanes), word, operand);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

template <class T> T shuffle(shuffle_mode mode, const T& value, std::size_t operand) noexcept {
  return with_lanes([&](std::uint32_t lanes) {
    return detail::shuffle(mode, lanes, value, static_cast<std::uint32_t>(operand));
  });
}

} // namespace sycl::detail
