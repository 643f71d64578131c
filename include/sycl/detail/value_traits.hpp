// Declarations of the value types, for headers that name them without needing their definitions.
#pragma once

#include <cstddef>
#include <type_traits>

namespace sycl {

class half;
template <typename T, int N> class vec;
template <typename T, std::size_t N> class marray;

namespace ext::oneapi {
class bfloat16;
} // namespace ext::oneapi

namespace detail {

template <typename Vec, int... Indexes> class swizzled_vec;

// How a value is made of elements. `type` is the value itself, or the vec that a swizzle stands for;
// `with<U>` is the same shape made of U.
template <typename T> struct shape {
  using type = T;
  using element = T;
  template <typename U> using with = U;
  static constexpr std::size_t size = 1;
  static constexpr bool is_vec = false;
  static constexpr bool is_marray = false;
};
template <typename T, int N> struct shape<vec<T, N>> {
  using type = vec<T, N>;
  using element = T;
  template <typename U> using with = vec<U, N>;
  static constexpr std::size_t size = N;
  static constexpr bool is_vec = true;
  static constexpr bool is_marray = false;
};
template <typename T, std::size_t N> struct shape<marray<T, N>> {
  using type = marray<T, N>;
  using element = T;
  template <typename U> using with = marray<U, N>;
  static constexpr std::size_t size = N;
  static constexpr bool is_vec = false;
  static constexpr bool is_marray = true;
};
template <typename Vec, int... Indexes>
struct shape<swizzled_vec<Vec, Indexes...>>
    : shape<vec<typename shape<std::remove_const_t<Vec>>::element, sizeof...(Indexes)>> {};

template <typename T> using element_t = typename shape<T>::element;
template <typename T> inline constexpr bool is_vec_v = shape<T>::is_vec; // swizzles too
template <typename T> inline constexpr bool is_marray_v = shape<T>::is_marray;
template <typename T> inline constexpr bool has_elements_v = is_vec_v<T> || is_marray_v<T>;

template <typename T>
inline constexpr bool is_floating_v =
    std::is_floating_point_v<T> || std::is_same_v<T, half> || std::is_same_v<T, ext::oneapi::bfloat16>;
template <typename T> inline constexpr bool is_number_v = std::is_integral_v<T> || is_floating_v<T>;

} // namespace detail
} // namespace sycl
