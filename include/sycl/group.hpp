#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/device_event.hpp>
#include <sycl/id.hpp>
#include <sycl/sub_group.hpp>

namespace sycl {

namespace detail {
struct group_access;
} // namespace detail

template <int Dimensions = 1> class group : public detail::group_copies<group<Dimensions>> {
public:
  using id_type = id<Dimensions>;
  using range_type = range<Dimensions>;
  using linear_id_type = std::size_t;
  static constexpr int dimensions = Dimensions;
  static constexpr memory_scope fence_scope = memory_scope::work_group;

  group() = delete;

  id_type get_group_id() const noexcept { return index_; }
  std::size_t get_group_id(int dimension) const noexcept { return index_[dimension]; }
  std::size_t operator[](int dimension) const noexcept { return index_[dimension]; }
  id_type get_local_id() const noexcept {
    if (!is_cooperative_) return {};
    return detail::from_axes<id_type>([](unsigned axis) { return __sheaf_local_id(axis); });
  }
  std::size_t get_local_id(int dimension) const noexcept { return get_local_id()[dimension]; }
  range_type get_local_range() const noexcept { return size_; }
  std::size_t get_local_range(int dimension) const noexcept { return size_[dimension]; }
  range_type get_max_local_range() const noexcept { return size_; }
  range_type get_group_range() const noexcept { return count_; }
  std::size_t get_group_range(int dimension) const noexcept { return count_[dimension]; }
  std::size_t get_group_linear_id() const noexcept { return detail::linear_index(index_, count_); }
  std::size_t get_local_linear_id() const noexcept { return detail::linear_index(get_local_id(), size_); }
  std::size_t get_group_linear_range() const noexcept { return count_.size(); }
  std::size_t get_local_linear_range() const noexcept { return size_.size(); }
  bool leader() const noexcept { return get_local_linear_id() == 0; }

  // Defined in <sycl/h_item.hpp>.
  template <class Function> void parallel_for_work_item(const Function& function) const noexcept;
  template <class Function>
  void parallel_for_work_item(range_type logical_range, const Function& function) const noexcept;

  friend bool operator==(const group& lhs, const group& rhs) noexcept {
    return lhs.index_ == rhs.index_ && lhs.count_ == rhs.count_ && lhs.size_ == rhs.size_;
  }
  friend bool operator!=(const group& lhs, const group& rhs) noexcept { return !(lhs == rhs); }

  // Spellings from SYCL 1.2.1.
  id_type get_id() const noexcept { return index_; }
  std::size_t get_id(int dimension) const noexcept { return index_[dimension]; }
  std::size_t get_linear_id() const noexcept { return get_group_linear_id(); }
  range_type get_global_range() const noexcept { return count_ * size_; }
  std::size_t get_global_range(int dimension) const noexcept { return get_global_range()[dimension]; }

private:
  friend struct detail::item_factory;
  friend class detail::group_copies<group>;
  friend struct detail::group_access;
  group(const id_type& index, const range_type& count, const range_type& size, bool is_cooperative) noexcept
      : index_(index), count_(count), size_(size), is_cooperative_(is_cooperative) {}

  bool is_cooperative() const noexcept { return is_cooperative_; }

  id_type index_;
  range_type count_;
  range_type size_;
  bool is_cooperative_; // false in a hierarchical kernel
};

template <class T> struct is_group : std::false_type {};
template <int Dimensions> struct is_group<group<Dimensions>> : std::true_type {};
template <> struct is_group<sub_group> : std::true_type {};
template <class T> inline constexpr bool is_group_v = is_group<T>::value;

namespace detail {

template <class Group> using if_group = std::enable_if_t<is_group_v<std::decay_t<Group>>, int>;
template <class Group> inline constexpr bool is_sub_group = Group::fence_scope == memory_scope::sub_group;

// The base of the groups that are parts of a sub-group. `sheaf_lanes(group)` has their collectives.
struct subset_group_tag {};
template <class Group>
inline constexpr bool is_lane_subset =
    std::is_convertible_v<std::add_pointer_t<Group>, const subset_group_tag*>;

struct group_access {
  // Whether one thread stands for all the group's items, as in a hierarchical kernel.
  template <int Dimensions> static bool is_one_thread(const group<Dimensions>& team) noexcept {
    return !team.is_cooperative();
  }
  template <class Group> static bool is_one_thread(const Group&) noexcept { return false; }
};

// The running work-group of an nd_range kernel.
template <int Dimensions> group<Dimensions> make_group() noexcept {
  return item_factory::make<group<Dimensions>>(
      from_axes<id<Dimensions>>([](unsigned axis) { return __sheaf_group_id(axis); }),
      from_axes<range<Dimensions>>([](unsigned axis) { return __sheaf_group_count(axis); }),
      from_axes<range<Dimensions>>([](unsigned axis) { return __sheaf_local_size(axis); }), true);
}

} // namespace detail

template <class Group, detail::if_group<Group> = 0>
void group_barrier([[maybe_unused]] Group team, memory_scope fence_scope = Group::fence_scope) noexcept {
  const bool reaches_beyond_group = fence_scope > memory_scope::work_group;
  if (reaches_beyond_group) atomic_fence(memory_order::release, fence_scope);
  if constexpr (detail::is_lane_subset<Group>)
    sheaf_lanes(team).wait();
  else if constexpr (detail::is_sub_group<Group>)
    detail::make_sub_group().barrier();
  else if (!detail::group_access::is_one_thread(team))
    __sheaf_group_barrier();
  if (reaches_beyond_group) atomic_fence(memory_order::acquire, fence_scope);
}

} // namespace sycl

#include <sycl/detail/epilogue.hpp>
