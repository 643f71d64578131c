#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/access.hpp>
#include <sycl/detail/lanes.hpp>
#include <sycl/id.hpp>
#include <sycl/memory_model.hpp>

namespace sycl {

// A run of consecutive items of a work-group: 32 or as many as the kernel requires, or what is left for the
// last run.
class sub_group {
public:
  using id_type = id<1>;
  using range_type = range<1>;
  using linear_id_type = std::uint32_t;
  static constexpr int dimensions = 1;
  static constexpr memory_scope fence_scope = memory_scope::sub_group;

  sub_group() = delete;

  id<1> get_group_id() const noexcept { return get_group_linear_id(); }
  id<1> get_local_id() const noexcept { return get_local_linear_id(); }
  range<1> get_local_range() const noexcept { return get_local_linear_range(); }
  range<1> get_group_range() const noexcept { return get_group_linear_range(); }
  range<1> get_max_local_range() const noexcept { return __sheaf_sub_group_width(); }
  std::uint32_t get_group_linear_id() const noexcept {
    return detail::sub_group_rank(__sheaf_sub_group_width());
  }
  std::uint32_t get_local_linear_id() const noexcept { return lanes().own(); }
  std::uint32_t get_group_linear_range() const noexcept {
    return detail::sub_groups_in_group(__sheaf_sub_group_width());
  }
  std::uint32_t get_local_linear_range() const noexcept { return lanes().count; }
  bool leader() const noexcept { return get_local_linear_id() == 0; }

  friend bool operator==(const sub_group&, const sub_group&) noexcept { return true; }
  friend bool operator!=(const sub_group&, const sub_group&) noexcept { return false; }

  // Spellings from before SYCL 2020.
  void barrier(access::fence_space = access::fence_space::global_and_local) const noexcept {
    detail::with_lanes(__sheaf_sub_group_width(),
                       [](detail::lane_set own) { __sheaf_sub_group_barrier(own.members()); });
  }
  template <class T> T shuffle(T value, id<1> lane) const noexcept {
    return detail::shuffle(detail::shuffle_mode::index, value, lane[0]);
  }
  template <class T> T shuffle_down(T value, std::uint32_t delta) const noexcept {
    return detail::shuffle(detail::shuffle_mode::down, value, delta);
  }
  template <class T> T shuffle_up(T value, std::uint32_t delta) const noexcept {
    return detail::shuffle(detail::shuffle_mode::up, value, delta);
  }
  template <class T> T shuffle_xor(T value, id<1> mask) const noexcept {
    return detail::shuffle(detail::shuffle_mode::butterfly, value, mask[0]);
  }

private:
  friend struct detail::item_factory;
  explicit sub_group(std::nullptr_t) noexcept {}

  static detail::lane_set lanes() noexcept { return detail::own_lanes(__sheaf_sub_group_width()); }
};

namespace ext::oneapi {
using sycl::sub_group;
}

namespace detail {
inline sub_group make_sub_group() noexcept { return item_factory::make<sub_group>(nullptr); }
} // namespace detail

} // namespace sycl

#include <sycl/detail/epilogue.hpp>
