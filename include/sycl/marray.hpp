#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/elementwise.hpp>
#include <sycl/half.hpp>

#include <cstddef>
#include <type_traits>

namespace sycl {

template <typename T, std::size_t N> class marray : public detail::operators::operand<marray<T, N>> {
  static_assert(N > 0, "an marray has at least one element");

  // How many elements a constructor's argument gives; too many if it is of the wrong type.
  template <typename Part>
  static constexpr std::size_t share =
      std::is_convertible_v<const Part&, T> ? 1
      : detail::is_marray_v<Part> && std::is_convertible_v<detail::element_t<Part>, T>
          ? detail::shape<Part>::size
          : N + 1;

public:
  using value_type = T;
  using reference = T&;
  using const_reference = const T&;
  using iterator = T*;
  using const_iterator = const T*;

  constexpr marray() = default;
  constexpr explicit marray(const T& value) {
    detail::for_each_index<N>([&](std::size_t index) { elements_[index] = value; });
  }
  template <typename... Parts, typename = std::enable_if_t<(share<Parts> + ... + 0) == N>>
  constexpr marray(const Parts&... parts) {
    detail::concatenate(elements_, parts...);
  }

  // A template, so that it loses to copy assignment but needs no second conversion.
  template <typename Scalar, std::enable_if_t<std::is_convertible_v<const Scalar&, T>, int> = 0>
  constexpr marray& operator=(const Scalar& value) {
    return *this = marray(static_cast<T>(value));
  }

  constexpr operator detail::scalar_if_single<T, N>() const { return elements_[0]; }

  static constexpr std::size_t size() noexcept { return N; }

  constexpr reference operator[](std::size_t index) { return elements_[index]; }
  constexpr const_reference operator[](std::size_t index) const { return elements_[index]; }

  constexpr iterator begin() { return elements_; }
  constexpr const_iterator begin() const { return elements_; }
  constexpr iterator end() { return elements_ + N; }
  constexpr const_iterator end() const { return elements_ + N; }

private:
  T elements_[N]{};
};

template <typename T, typename... Rest,
          typename = std::enable_if_t<!detail::is_marray_v<T> && (std::is_same_v<T, Rest> && ...)>>
marray(T, Rest...) -> marray<T, sizeof...(Rest) + 1>;

} // namespace sycl

#include <sycl/detail/epilogue.hpp>
