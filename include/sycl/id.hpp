#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/range.hpp>

namespace sycl {

template <int Dimensions = 1, bool WithOffset = true> class item;

template <int Dimensions = 1> class id : public detail::index_array<id<Dimensions>, Dimensions> {
  using base = detail::index_array<id, Dimensions>;
  template <class T>
  using if_scalar = std::enable_if_t<Dimensions == 1 && sizeof(T), detail::if_index_scalar<T>>;
  template <class T> using if_real = std::enable_if_t<Dimensions == 1 && std::is_floating_point_v<T>, int>;

public:
  constexpr id() noexcept : base() {}
  template <int D = Dimensions, std::enable_if_t<D == 1, int> = 0>
  constexpr id(std::size_t dim0) noexcept : base(dim0) {}
  template <int D = Dimensions, std::enable_if_t<D == 2, int> = 0>
  constexpr id(std::size_t dim0, std::size_t dim1) noexcept : base(dim0, dim1) {}
  template <int D = Dimensions, std::enable_if_t<D == 3, int> = 0>
  constexpr id(std::size_t dim0, std::size_t dim1, std::size_t dim2) noexcept : base(dim0, dim1, dim2) {}
  constexpr id(const range<Dimensions>& extent) noexcept : base() {
    for (int d = 0; d < Dimensions; ++d) (*this)[d] = extent[d];
  }
  template <bool WithOffset>
  constexpr id(const item<Dimensions, WithOffset>& position) noexcept : id(position.get_id()) {}

  constexpr operator detail::scalar_index<Dimensions>() const noexcept { return this->get(0); }

  // Without these, `index == 0` could convert either side.
  template <class T, if_scalar<T> = 0>
  friend constexpr bool operator==(const id& lhs, const T& rhs) noexcept {
    return lhs[0] == static_cast<std::size_t>(rhs);
  }
  template <class T, if_scalar<T> = 0>
  friend constexpr bool operator==(const T& lhs, const id& rhs) noexcept {
    return rhs[0] == static_cast<std::size_t>(lhs);
  }
  template <class T, if_scalar<T> = 0>
  friend constexpr bool operator!=(const id& lhs, const T& rhs) noexcept {
    return !(lhs == rhs);
  }
  template <class T, if_scalar<T> = 0>
  friend constexpr bool operator!=(const T& lhs, const id& rhs) noexcept {
    return !(rhs == lhs);
  }

  // Beside a floating-point value, as in `index * 0.5f`, a one-dimensional id is a plain number.
#define SHEAF_REAL_OPERATOR(op)                                                                              \
  template <class T, if_real<T> = 0> friend constexpr auto operator op(const id& lhs, T rhs) noexcept {      \
    return static_cast<T>(lhs[0]) op rhs;                                                                    \
  }                                                                                                          \
  template <class T, if_real<T> = 0> friend constexpr auto operator op(T lhs, const id& rhs) noexcept {      \
    return lhs op static_cast<T>(rhs[0]);                                                                    \
  }
  SHEAF_REAL_OPERATOR(+)
  SHEAF_REAL_OPERATOR(-)
  SHEAF_REAL_OPERATOR(*)
  SHEAF_REAL_OPERATOR(/)
  SHEAF_REAL_OPERATOR(<)
  SHEAF_REAL_OPERATOR(>)
  SHEAF_REAL_OPERATOR(<=)
  SHEAF_REAL_OPERATOR(>=)
  SHEAF_REAL_OPERATOR(==)
  SHEAF_REAL_OPERATOR(!=)
#undef SHEAF_REAL_OPERATOR
};

id(std::size_t) -> id<1>;
id(std::size_t, std::size_t) -> id<2>;
id(std::size_t, std::size_t, std::size_t) -> id<3>;

namespace detail {

template <int Dimensions>
constexpr std::size_t linear_index(const id<Dimensions>& index, const range<Dimensions>& extent) noexcept {
  std::size_t linear = index[0];
  for (int d = 1; d < Dimensions; ++d) linear = linear * extent[d] + index[d];
  return linear;
}

template <int Dimensions>
constexpr id<Dimensions> index_at(std::size_t linear, const range<Dimensions>& extent) noexcept {
  id<Dimensions> index;
  for (int d = Dimensions - 1; d > 0; --d) {
    index[d] = linear % extent[d];
    linear /= extent[d];
  }
  index[0] = linear;
  return index;
}

} // namespace detail
} // namespace sycl

#include <sycl/detail/epilogue.hpp>
