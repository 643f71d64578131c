#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/group.hpp>
#include <sycl/nd_range.hpp>

namespace sycl {

namespace ext::oneapi::experimental {
template <int Dimensions> class root_group;
}

// Asks the device for positions when they are needed, so that none has to be kept across a barrier.
template <int Dimensions = 1> class nd_item : public detail::group_copies<nd_item<Dimensions>> {
public:
  static constexpr int dimensions = Dimensions;

  nd_item() = delete;

  id<Dimensions> get_global_id() const noexcept { return position() + offset_; }
  std::size_t get_global_id(int dimension) const noexcept { return get_global_id()[dimension]; }
  std::size_t get_global_linear_id() const noexcept {
    return detail::linear_index(position(), get_global_range());
  }
  id<Dimensions> get_local_id() const noexcept { return get_group().get_local_id(); }
  std::size_t get_local_id(int dimension) const noexcept { return get_local_id()[dimension]; }
  std::size_t get_local_linear_id() const noexcept { return get_group().get_local_linear_id(); }

  group<Dimensions> get_group() const noexcept { return detail::make_group<Dimensions>(); }
  sub_group get_sub_group() const noexcept { return detail::make_sub_group(); }
  ext::oneapi::experimental::root_group<Dimensions> ext_oneapi_get_root_group() const noexcept {
    return ext::oneapi::experimental::root_group<Dimensions>(*this);
  }
  std::size_t get_group(int dimension) const noexcept { return get_group()[dimension]; }
  std::size_t get_group_linear_id() const noexcept { return get_group().get_group_linear_id(); }

  range<Dimensions> get_group_range() const noexcept { return get_group().get_group_range(); }
  std::size_t get_group_range(int dimension) const noexcept { return get_group_range()[dimension]; }
  range<Dimensions> get_global_range() const noexcept { return get_group().get_global_range(); }
  std::size_t get_global_range(int dimension) const noexcept { return get_global_range()[dimension]; }
  range<Dimensions> get_local_range() const noexcept { return get_group().get_local_range(); }
  std::size_t get_local_range(int dimension) const noexcept { return get_local_range()[dimension]; }
  id<Dimensions> get_offset() const noexcept { return offset_; }
  nd_range<Dimensions> get_nd_range() const noexcept {
    return {get_global_range(), get_local_range(), offset_};
  }

  // From SYCL 1.2.1. A barrier orders every kind of memory within the group.
  void barrier(access::fence_space = access::fence_space::global_and_local) const noexcept {
    __sheaf_group_barrier();
  }

  friend bool operator==(const nd_item& lhs, const nd_item& rhs) noexcept {
    return lhs.offset_ == rhs.offset_;
  }
  friend bool operator!=(const nd_item& lhs, const nd_item& rhs) noexcept { return !(lhs == rhs); }

private:
  friend struct detail::item_factory;
  friend class detail::group_copies<nd_item>;
  explicit nd_item(const id<Dimensions>& offset) noexcept : offset_(offset) {}

  static constexpr bool is_cooperative() noexcept { return true; }
  static id<Dimensions> position() noexcept {
    return detail::from_axes<id<Dimensions>>([](unsigned axis) {
      return __sheaf_group_id(axis) * __sheaf_local_size(axis) + __sheaf_local_id(axis);
    });
  }

  id<Dimensions> offset_;
};

namespace detail {

// The running item of an nd_range kernel.
template <int Dimensions> nd_item<Dimensions> make_nd_item(const id<Dimensions>& offset = {}) noexcept {
  return item_factory::make<nd_item<Dimensions>>(offset);
}

} // namespace detail
} // namespace sycl

#include <sycl/detail/epilogue.hpp>
