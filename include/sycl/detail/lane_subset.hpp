// Collectives over some of a sub-group's lanes, while the others may be anywhere. Values are combined in the
// order of their lanes.
#pragma once

#include <sycl/detail/collectives.hpp>

namespace sycl::detail {

// With a `Size`, the members are an aligned run of so many lanes. With zero they may be any.
template <std::uint32_t Size> struct lane_subset {
  std::uint32_t members; // by their places in the row

  std::uint32_t size() const noexcept {
    return Size != 0 ? Size : static_cast<std::uint32_t>(__builtin_popcount(members));
  }
  std::uint32_t rank() const noexcept {
    if constexpr (Size != 0)
      return __sheaf_lane_id() % Size;
    else
      return static_cast<std::uint32_t>(__builtin_popcount(members & ((1U << __sheaf_lane_id()) - 1)));
  }

  void wait() const noexcept { __sheaf_part_barrier(members); }
  std::uint32_t ballot(bool vote) const noexcept { return __sheaf_part_ballot(members, vote) & members; }

  // `operand` counts members. A source that does not exist gives the caller's own value.
  template <class T> T shuffle(shuffle_mode mode, const T& x, std::uint32_t operand) const noexcept {
    if constexpr (Size != 0) {
      return detail::shuffle_part(mode, members, x,
                                  mode == shuffle_mode::butterfly && operand >= Size ? 0 : operand, Size);
    } else {
      const std::uint32_t source = mode == shuffle_mode::index  ? operand
                                   : mode == shuffle_mode::up   ? rank() - operand
                                   : mode == shuffle_mode::down ? rank() + operand
                                                                : rank() ^ operand;
      return detail::shuffle_part(shuffle_mode::index, members, x,
                                  source < size() ? lane_at(source) : __sheaf_lane_id(), lane_count);
    }
  }

  template <bool Inclusive, class T, class Op> T scan(T x, const Op& op) const {
    for (std::uint32_t distance = 1; distance < size(); distance *= 2) {
      const T earlier = shuffle(shuffle_mode::up, x, distance);
      if (rank() >= distance) x = static_cast<T>(op(earlier, x));
    }
    return Inclusive ? x : shuffle(shuffle_mode::up, x, 1);
  }

  template <class T, class Op> T reduce(T x, const Op& op) const {
    // The standard operators commute, so every lane of a run can work out the result for itself.
    if constexpr (Size != 0 && operation_of<Op, T>() != operation::other && is_number_v<T>) {
      for (std::uint32_t distance = 1; distance < Size; distance *= 2)
        x = static_cast<T>(op(x, shuffle(shuffle_mode::butterfly, x, distance)));
      return x;
    } else {
      return shuffle(shuffle_mode::index, scan<true>(x, op), size() - 1);
    }
  }

private:
  std::uint32_t lane_at(std::uint32_t wanted) const noexcept {
    if (wanted == 0) return static_cast<std::uint32_t>(__builtin_ctz(members));
    std::uint32_t lane = 0;
    for (std::uint32_t step = lane_count / 2; step != 0; step /= 2)
      if (static_cast<std::uint32_t>(__builtin_popcount(members & first_lanes(lane + step))) <= wanted)
        lane += step;
    return lane;
  }
};

// What all groups that a kernel makes for itself have in common.
template <std::uint32_t Size> class subset_group : public subset_group_tag {
public:
  using id_type = id<1>;
  using range_type = range<1>;
  using linear_id_type = std::uint32_t;
  static constexpr int dimensions = 1;
  static constexpr memory_scope fence_scope = memory_scope::sub_group;

  id_type get_group_id() const noexcept { return index_; }
  id_type get_local_id() const noexcept { return lanes_.rank(); }
  range_type get_group_range() const noexcept { return count_; }
  range_type get_local_range() const noexcept { return lanes_.size(); }
  std::uint32_t get_group_linear_id() const noexcept { return index_; }
  std::uint32_t get_local_linear_id() const noexcept { return lanes_.rank(); }
  std::uint32_t get_group_linear_range() const noexcept { return count_; }
  std::uint32_t get_local_linear_range() const noexcept { return lanes_.size(); }
  bool leader() const noexcept { return lanes_.rank() == 0; }

  friend lane_subset<Size> sheaf_lanes(const subset_group& group) noexcept { return group.lanes_; }

protected:
  subset_group(std::uint32_t members, std::uint32_t index, std::uint32_t count) noexcept
      : lanes_{members}, index_(index), count_(count) {}

private:
  lane_subset<Size> lanes_;
  std::uint32_t index_, count_; // among the parts of its parent
};

} // namespace sycl::detail
