// sycl::span is std::span where the standard library has one, and a class with its interface in C++17.
#pragma once
#include <sycl/detail/prologue.hpp>

#if __cplusplus >= 202002L
#include <span>

namespace sycl {
using std::as_bytes;
using std::as_writable_bytes;
using std::dynamic_extent;
using std::span;
} // namespace sycl

#else
#include <array>
#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

namespace sycl {

inline constexpr std::size_t dynamic_extent = static_cast<std::size_t>(-1);

template <typename T, std::size_t Extent = dynamic_extent> class span;

namespace detail {

template <std::size_t Extent> struct span_size {
  constexpr explicit span_size(std::size_t /*count*/) noexcept {}
  static constexpr std::size_t count = Extent;
};
template <> struct span_size<dynamic_extent> {
  constexpr explicit span_size(std::size_t elements) noexcept : count(elements) {}
  std::size_t count;
};

template <typename T> inline constexpr std::size_t extent_of = dynamic_extent;
template <typename T, std::size_t N> inline constexpr std::size_t extent_of<T[N]> = N;
template <typename T, std::size_t N> inline constexpr std::size_t extent_of<std::array<T, N>> = N;
template <typename T, std::size_t N> inline constexpr std::size_t extent_of<span<T, N>> = N;

template <typename Range>
inline constexpr std::size_t range_extent = extent_of<std::remove_cv_t<std::remove_reference_t<Range>>>;
template <typename Range>
using range_element = std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))>;

template <typename T> inline constexpr bool is_span = false;
template <typename T, std::size_t N> inline constexpr bool is_span<span<T, N>> = true;

// A temporary that owns its elements may only be viewed as constant.
template <typename Range, typename T, typename = decltype(std::size(std::declval<Range&>()))>
using if_viewable_as = std::enable_if_t<std::is_convertible_v<range_element<Range> (*)[], T (*)[]> &&
                                        (std::is_lvalue_reference_v<Range> || std::is_const_v<T> ||
                                         is_span<std::decay_t<Range>>)>;

constexpr std::size_t byte_extent(std::size_t extent, std::size_t element_size) {
  return extent == dynamic_extent ? extent : extent * element_size;
}

} // namespace detail

template <typename T, std::size_t Extent> class span : detail::span_size<Extent> {
  using size_base = detail::span_size<Extent>;

public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using pointer = T*;
  using const_pointer = const T*;
  using reference = T&;
  using const_reference = const T&;
  using iterator = T*;
  using reverse_iterator = std::reverse_iterator<iterator>;

  static constexpr size_type extent = Extent;

  template <size_type E = Extent, std::enable_if_t<E == 0 || E == dynamic_extent, int> = 0>
  constexpr span() noexcept : size_base(0) {}
  constexpr span(pointer first, size_type count) noexcept : size_base(count), data_(first) {}
  // A template, so that a literal 0 is a count.
  template <typename End, std::enable_if_t<std::is_convertible_v<End, const_pointer>, int> = 0>
  constexpr span(pointer first, End last) noexcept : span(first, static_cast<size_type>(last - first)) {}

  template <typename Range, typename = detail::if_viewable_as<Range, T>,
            std::enable_if_t<Extent == dynamic_extent || Extent == detail::range_extent<Range>, int> = 0>
  constexpr span(Range&& range) noexcept : span(std::data(range), std::size(range)) {}
  template <
      typename Range, typename = detail::if_viewable_as<Range, T>,
      std::enable_if_t<Extent != dynamic_extent && detail::range_extent<Range> == dynamic_extent, int> = 0>
  constexpr explicit span(Range&& range) : span(std::data(range), std::size(range)) {}

  constexpr size_type size() const noexcept { return this->count; }
  constexpr size_type size_bytes() const noexcept { return size() * sizeof(T); }
  [[nodiscard]] constexpr bool empty() const noexcept { return size() == 0; }

  constexpr pointer data() const noexcept { return data_; }
  constexpr reference operator[](size_type index) const { return data_[index]; }
  constexpr reference front() const { return data_[0]; }
  constexpr reference back() const { return data_[size() - 1]; }

  constexpr iterator begin() const noexcept { return data_; }
  constexpr iterator end() const noexcept { return data_ + size(); }
  constexpr reverse_iterator rbegin() const noexcept { return reverse_iterator(end()); }
  constexpr reverse_iterator rend() const noexcept { return reverse_iterator(begin()); }

  template <size_type Count> constexpr span<T, Count> first() const { return subspan<0, Count>(); }
  template <size_type Count> constexpr span<T, Count> last() const {
    static_assert(Count <= Extent, "the sub-span is longer than the span");
    return {end() - Count, Count};
  }
  template <size_type Offset, size_type Count = dynamic_extent> constexpr auto subspan() const {
    static_assert(Offset <= Extent && (Count == dynamic_extent || Count <= Extent - Offset),
                  "the sub-span reaches past the end of the span");
    constexpr size_type rest = Extent == dynamic_extent ? dynamic_extent : Extent - Offset;
    return span<T, Count == dynamic_extent ? rest : Count>(subspan(Offset, Count));
  }
  constexpr span<T> first(size_type count) const { return {data_, count}; }
  constexpr span<T> last(size_type count) const { return {end() - count, count}; }
  constexpr span<T> subspan(size_type offset, size_type count = dynamic_extent) const {
    return {data_ + offset, count == dynamic_extent ? size() - offset : count};
  }

private:
  pointer data_ = nullptr;
};

template <typename T, typename EndOrCount> span(T*, EndOrCount) -> span<T>;
template <typename Range> span(Range&&) -> span<detail::range_element<Range>, detail::range_extent<Range>>;

template <typename T, std::size_t N>
span<const std::byte, detail::byte_extent(N, sizeof(T))> as_bytes(span<T, N> view) noexcept {
  return {reinterpret_cast<const std::byte*>(view.data()), view.size_bytes()};
}
template <typename T, std::size_t N, std::enable_if_t<!std::is_const_v<T>, int> = 0>
span<std::byte, detail::byte_extent(N, sizeof(T))> as_writable_bytes(span<T, N> view) noexcept {
  return {reinterpret_cast<std::byte*>(view.data()), view.size_bytes()};
}

} // namespace sycl
#endif

#include <sycl/detail/epilogue.hpp>
