#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/vec_interface.hpp>
#include <sycl/half.hpp>

#include <cstddef>
#include <type_traits>

namespace sycl {

struct elem {
  static constexpr int x = 0, y = 1, z = 2, w = 3;
  static constexpr int r = 0, g = 1, b = 2, a = 3;
  static constexpr int s0 = 0, s1 = 1, s2 = 2, s3 = 3, s4 = 4, s5 = 5, s6 = 6, s7 = 7;
  static constexpr int s8 = 8, s9 = 9, sA = 10, sB = 11, sC = 12, sD = 13, sE = 14, sF = 15;
};

namespace detail {

// A view of some elements of a Vec, which is const for a read-only view.
template <typename Vec, int... Indexes>
class swizzled_vec
    : public vec_interface<swizzled_vec<Vec, Indexes...>, typename Vec::element_type, sizeof...(Indexes)> {
  using element = typename Vec::element_type;
  using value = vec<element, sizeof...(Indexes)>;

  // A repeated index makes the sum carry.
  static constexpr bool is_writable =
      !std::is_const_v<Vec> && ((1U << Indexes) + ...) == ((1U << Indexes) | ...);

  // The undefined fourth of three elements is the third again.
  static constexpr int source_index(int position) {
    int source = 0;
    int current = 0;
    ((source = current++ <= position ? Indexes : source), ...);
    return source;
  }

public:
  constexpr explicit swizzled_vec(Vec& source) : source_(&source) {}
  swizzled_vec(const swizzled_vec&) = default;

  constexpr auto& operator[](int index) const { return (*source_)[source_index(index)]; }

  template <typename Other, std::enable_if_t<is_writable && operators::combines_with<value, Other>, int> = 0>
  constexpr const swizzled_vec& operator=(const Other& other) const {
    return assign(operators::as_value<value>(other));
  }
  // These two serve braced lists, and keep the assignment of a like view from rebinding this one.
  constexpr const swizzled_vec&
  operator=(const std::conditional_t<is_writable, value, not_a_scalar>& other) const {
    return assign(other);
  }
  constexpr const swizzled_vec& operator=(const swizzled_vec& other) const { return assign(other); }

private:
  friend class vec_interface<swizzled_vec, element, sizeof...(Indexes)>;

  template <int... Positions> constexpr auto view() const {
    return swizzled_vec<Vec, source_index(Positions)...>(*source_);
  }
  // By value, since the source may be another view of the same elements.
  constexpr const swizzled_vec& assign(value elements) const {
    static_assert(is_writable, "a swizzle of a const vec, or with a repeated element, cannot be assigned to");
    int position = 0;
    (((*source_)[Indexes] = elements[position++]), ...);
    return *this;
  }

  Vec* source_;
};

template <typename T, typename Part>
inline constexpr bool is_vec_part =
    (is_vec_v<Part> && std::is_same_v<element_t<Part>, T>) || std::is_convertible_v<const Part&, T>;

constexpr std::size_t vec_alignment(std::size_t bytes) { return bytes < 64 ? bytes : 64; }

} // namespace detail

template <typename T, int N>
class alignas(detail::vec_alignment(sizeof(T) * detail::padded_vec_size(N))) vec
    : public detail::vec_interface<vec<T, N>, T, N> {
  static_assert(detail::is_number_v<T> || std::is_same_v<T, std::byte>,
                "the elements of a vec are built-in numbers, half, bfloat16 or std::byte");

  // A lone number counts, so that braces convert it as they do several, with no narrowing.
  template <typename... Parts>
  static constexpr bool is_made_of =
      (sizeof...(Parts) > 1 || ((detail::is_vec_v<Parts> || detail::is_number_v<Parts>) || ...)) &&
      (detail::shape<Parts>::size + ... + 0) == N;

public:
  vec() = default;
  template <int M = N, std::enable_if_t<M == 1, int> = 0> constexpr vec(const T& value) : elements_{value} {}
  template <int M = N, std::enable_if_t<M != 1, int> = 0>
  constexpr explicit vec(const T& value) : elements_{} {
    detail::for_each_index<N>([&](std::size_t index) { elements_[index] = value; });
  }
  template <
      typename First, typename... Rest, typename = std::enable_if_t<is_made_of<First, Rest...>>,
      typename = std::enable_if_t<(detail::is_vec_part<T, First> && ... && detail::is_vec_part<T, Rest>)>>
  constexpr vec(const First& first, const Rest&... rest) : elements_{} {
    detail::concatenate(elements_, first, rest...);
  }

  template <typename Scalar, std::enable_if_t<std::is_convertible_v<const Scalar&, T>, int> = 0>
  constexpr vec& operator=(const Scalar& value) {
    return *this = vec(static_cast<T>(value));
  }

  constexpr T& operator[](int index) { return elements_[index]; }
  constexpr const T& operator[](int index) const { return elements_[index]; }

private:
  friend class detail::vec_interface<vec, T, N>;

  template <int... Indexes> constexpr auto view() { return detail::swizzled_vec<vec, Indexes...>(*this); }
  template <int... Indexes> constexpr auto view() const {
    return detail::swizzled_vec<const vec, Indexes...>(*this);
  }

  T elements_[detail::padded_vec_size(N)];
};

template <typename T, typename... Rest,
          typename = std::enable_if_t<!detail::is_vec_v<T> && (std::is_same_v<T, Rest> && ...)>>
vec(T, Rest...) -> vec<T, sizeof...(Rest) + 1>;
template <typename Vec, int... Indexes>
vec(detail::swizzled_vec<Vec, Indexes...>) -> vec<typename Vec::element_type, sizeof...(Indexes)>;

} // namespace sycl

#include <sycl/detail/epilogue.hpp>
