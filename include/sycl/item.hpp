#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/kernel_entry.hpp>
#include <sycl/id.hpp>

namespace sycl {

template <int Dimensions, bool WithOffset> class item {
public:
  static constexpr int dimensions = Dimensions;

  item() = delete;
  template <bool Offset = WithOffset, std::enable_if_t<Offset, int> = 0>
  item(const item<Dimensions, false>& other) noexcept : item(other.get_id(), other.get_range()) {}

  id<Dimensions> get_id() const noexcept { return index_ + offset_; }
  std::size_t get_id(int dimension) const noexcept { return index_[dimension] + offset_[dimension]; }
  std::size_t operator[](int dimension) const noexcept { return get_id(dimension); }
  range<Dimensions> get_range() const noexcept { return extent_; }
  std::size_t get_range(int dimension) const noexcept { return extent_[dimension]; }
  std::size_t get_linear_id() const noexcept { return detail::linear_index(index_, extent_); }
  id<Dimensions> get_offset() const noexcept { return offset_; }
  std::size_t get_offset(int dimension) const noexcept { return offset_[dimension]; }

  operator detail::scalar_index<Dimensions>() const noexcept { return get_id(0); }

  friend bool operator==(const item& lhs, const item& rhs) noexcept {
    return lhs.index_ == rhs.index_ && lhs.extent_ == rhs.extent_ && lhs.offset_ == rhs.offset_;
  }
  friend bool operator!=(const item& lhs, const item& rhs) noexcept { return !(lhs == rhs); }

private:
  friend struct detail::item_factory;
  item(const id<Dimensions>& index, const range<Dimensions>& extent,
       const id<Dimensions>& offset = {}) noexcept
      : index_(index), extent_(extent), offset_(offset) {}

  id<Dimensions> index_; // counted from the offset
  range<Dimensions> extent_;
  id<Dimensions> offset_;
};

namespace detail {

template <int Dimensions, bool WithOffset = true>
item<Dimensions, WithOffset> make_item(const range_point& point, const id<Dimensions>& offset = {}) noexcept {
  return item_factory::make<item<Dimensions, WithOffset>>(
      from_axes<id<Dimensions>>([&](unsigned axis) { return point.index[axis]; }),
      from_axes<range<Dimensions>>([&](unsigned axis) { return point.size[axis]; }), offset);
}

} // namespace detail
} // namespace sycl

#include <sycl/detail/epilogue.hpp>
