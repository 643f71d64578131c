// Where an item sits in its sub-group, and shuffles of whole objects.
//
// A device runs items in rows of `lane_count` lanes. A sub-group is a whole row, unless its kernel requires a
// narrower one; then a row holds several. So these functions take the `width` of the sub-groups that they
// speak of. A work-group's own collectives always work in whole rows.
#pragma once

#include <sheaf/kernel.hpp>
#include <sycl/detail/builtins.hpp>

#include <cstddef>
#include <cstdint>

namespace sycl::detail {

inline constexpr std::uint32_t lane_count = sheaf::abi::sub_group_size;

inline std::uint32_t items_in_group() noexcept {
  return static_cast<std::uint32_t>(__sheaf_local_size(0) * __sheaf_local_size(1) * __sheaf_local_size(2));
}

inline std::uint32_t rank_in_group() noexcept {
  const std::size_t row = __sheaf_local_id(2) * __sheaf_local_size(1) + __sheaf_local_id(1);
  return static_cast<std::uint32_t>(row * __sheaf_local_size(0) + __sheaf_local_id(0));
}

inline std::uint32_t sub_group_rank(std::uint32_t width) noexcept { return rank_in_group() / width; }
inline std::uint32_t sub_groups_in_group(std::uint32_t width) noexcept {
  return (items_in_group() + width - 1) / width;
}

constexpr std::uint32_t first_lanes(std::uint32_t count) noexcept {
  return ~std::uint32_t{0} >> (lane_count - count);
}

// The caller's sub-group.
struct lane_set {
  std::uint32_t width;
  std::uint32_t count; // less than the width only in the last sub-group

  std::uint32_t first() const noexcept { return width == lane_count ? 0 : __sheaf_lane_id() & ~(width - 1); }
  std::uint32_t own() const noexcept { return __sheaf_lane_id() - first(); }
  // A bit for each of its lanes, by their places in the row.
  std::uint32_t members() const noexcept { return first_lanes(count) << first(); }
};

inline constexpr lane_set whole_row{lane_count, lane_count};

inline lane_set own_lanes(std::uint32_t width) noexcept {
  const std::uint32_t remaining = items_in_group() - sub_group_rank(width) * width;
  return {width, __sheaf_has(device_feature::whole_rows) || remaining > width ? width : remaining};
}

// Calls `function` with the caller's lanes. A GPU checks a variable member mask on every use, so groups
// without a short sub-group get a copy of the code in which the count is a constant.
template <class Function> auto with_lanes(std::uint32_t width, Function function) {
  if (__sheaf_has(device_feature::hardware_lanes) && !__sheaf_has(device_feature::short_last_row) &&
      (__sheaf_has(device_feature::whole_rows) || __builtin_expect(items_in_group() % width == 0, 1)))
    return function(lane_set{width, width});
  return function(own_lanes(width));
}

// `IsPart` if the members are only some of their sub-group.
template <bool IsPart = true, class T>
T shuffle_part(shuffle_mode mode, std::uint32_t members, T value, std::uint32_t operand,
               std::uint32_t width) noexcept {
  std::uint32_t words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, static_cast<const void*>(&value), sizeof(T));
  for (std::uint32_t& word : words)
    if constexpr (IsPart)
      word = __sheaf_part_shuffle(mode, members, word, operand, width);
    else
      word = __sheaf_shuffle(mode, members, word, operand, width);
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

template <class T>
T shuffle(shuffle_mode mode, lane_set lanes, const T& value, std::uint32_t operand) noexcept {
  return detail::shuffle_part<false>(mode, lanes.members(), value, operand, lanes.width);
}

template <class T> T shuffle(shuffle_mode mode, const T& value, std::size_t operand) noexcept {
  return with_lanes(__sheaf_sub_group_width(), [&](lane_set lanes) {
    return detail::shuffle(mode, lanes, value, static_cast<std::uint32_t>(operand));
  });
}

} // namespace sycl::detail
