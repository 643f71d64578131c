// The members that vec and its swizzles have in common.
#pragma once

#include <sycl/detail/elementwise.hpp>
#include <sycl/detail/rounding.hpp>
#include <sycl/multi_ptr.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace sycl::detail {

constexpr bool is_vec_size(std::size_t size) { return (size >= 1 && size <= 4) || size == 8 || size == 16; }
constexpr int padded_vec_size(int size) { return size == 3 ? 4 : size; }

// A namespace apart, lest argument-dependent lookup on a vec find all of detail.
namespace vectors {

// Derived has operator[] and an unchecked view<Indexes...>().
template <typename Derived, typename T, int N> class vec_interface : public operators::operand<Derived> {
  static_assert(is_vec_size(N), "a vec or swizzle has 1, 2, 3, 4, 8 or 16 elements");

  // half and bfloat16 already construct themselves from the implicit conversion to a built-in number.
  template <typename U>
  static constexpr bool needs_cast = N == 1 && !std::is_same_v<U, T> && !has_elements_v<U> &&
                                     !(std::is_class_v<U> && is_floating_v<U> && std::is_arithmetic_v<T>);

public:
  using element_type = T;
  using value_type = T;

  static constexpr std::size_t size() noexcept { return N; }
  static constexpr std::size_t byte_size() noexcept { return sizeof(T) * padded_vec_size(N); }
  static constexpr std::size_t get_count() noexcept { return size(); }
  static constexpr std::size_t get_size() noexcept { return byte_size(); }

  constexpr operator scalar_if_single<T, N>() const { return self()[0]; }
  template <typename U, typename = std::enable_if_t<needs_cast<U>>,
            typename = decltype(static_cast<U>(std::declval<T>()))>
  constexpr explicit operator U() const {
    return static_cast<U>(self()[0]);
  }

  template <typename To, rounding_mode Mode = rounding_mode::automatic> vec<To, N> convert() const {
    return detail::map<vec<To, N>>([](T element) { return detail::convert_number<To, Mode>(element); },
                                   self());
  }
  template <typename As> As as() const {
    static_assert(sizeof(As) == byte_size(), "as() needs a type of the same size");
    return __builtin_bit_cast(As, (vec<T, N>(self())));
  }

  // `offset` counts in units of N elements, and the memory need only be aligned for one element.
  void store(std::size_t offset, T* memory) const {
    detail::for_each_index<N>([&](std::size_t i) { memory[offset * N + i] = detail::element_at(self(), i); });
  }
  template <access::address_space Space, access::decorated Decorated>
  void store(std::size_t offset, multi_ptr<T, Space, Decorated> memory) const {
    store(offset, memory.get());
  }
  template <typename Accessor, typename = decltype(std::declval<Accessor>().get_range())>
  void store(std::size_t offset, const Accessor& memory) const {
    store(offset, memory.template get_multi_ptr<access::decorated::no>());
  }

  void load(std::size_t offset, const T* memory) { load_into(self(), offset, memory); }
  void load(std::size_t offset, const T* memory) const { load_into(self(), offset, memory); }
  template <access::address_space Space, access::decorated Decorated, typename Element>
  void load(std::size_t offset, multi_ptr<Element, Space, Decorated> memory) {
    load(offset, memory.get());
  }
  template <access::address_space Space, access::decorated Decorated, typename Element>
  void load(std::size_t offset, multi_ptr<Element, Space, Decorated> memory) const {
    load(offset, memory.get());
  }
  template <typename Accessor, typename = decltype(std::declval<Accessor>().get_range())>
  void load(std::size_t offset, const Accessor& memory) {
    load(offset, memory.template get_multi_ptr<access::decorated::no>());
  }

  template <int... Indexes> constexpr auto swizzle() { return checked_view<Indexes...>(self()); }
  template <int... Indexes> constexpr auto swizzle() const { return checked_view<Indexes...>(self()); }

#define SHEAF_VEC_MEMBER(name, ...)                                                                          \
  constexpr decltype(auto) name() { return __VA_ARGS__(self()); }                                            \
  constexpr decltype(auto) name() const { return __VA_ARGS__(self()); }
  SHEAF_VEC_MEMBER(x, at<0>)
  SHEAF_VEC_MEMBER(y, at<1>)
  SHEAF_VEC_MEMBER(z, at<2>)
  SHEAF_VEC_MEMBER(w, at<3>)
  SHEAF_VEC_MEMBER(r, at<0>)
  SHEAF_VEC_MEMBER(g, at<1>)
  SHEAF_VEC_MEMBER(b, at<2>)
  SHEAF_VEC_MEMBER(a, at<3>)
  SHEAF_VEC_MEMBER(s0, at<0>)
  SHEAF_VEC_MEMBER(s1, at<1>)
  SHEAF_VEC_MEMBER(s2, at<2>)
  SHEAF_VEC_MEMBER(s3, at<3>)
  SHEAF_VEC_MEMBER(s4, at<4>)
  SHEAF_VEC_MEMBER(s5, at<5>)
  SHEAF_VEC_MEMBER(s6, at<6>)
  SHEAF_VEC_MEMBER(s7, at<7>)
  SHEAF_VEC_MEMBER(s8, at<8>)
  SHEAF_VEC_MEMBER(s9, at<9>)
  SHEAF_VEC_MEMBER(sA, at<10>)
  SHEAF_VEC_MEMBER(sB, at<11>)
  SHEAF_VEC_MEMBER(sC, at<12>)
  SHEAF_VEC_MEMBER(sD, at<13>)
  SHEAF_VEC_MEMBER(sE, at<14>)
  SHEAF_VEC_MEMBER(sF, at<15>)
  SHEAF_VEC_MEMBER(lo, half_view<0, 1>)
  SHEAF_VEC_MEMBER(hi, half_view<(N + 1) / 2, 1>)
  SHEAF_VEC_MEMBER(even, half_view<0, 2>)
  SHEAF_VEC_MEMBER(odd, half_view<1, 2>)

#ifdef SYCL_SIMPLE_SWIZZLES
  // Each level declares the name that it is given and appends each of the four letters to it.
#define SHEAF_SWIZZLES_4(name, ...) SHEAF_VEC_MEMBER(name, checked_view<__VA_ARGS__>)
#define SHEAF_SWIZZLES_3(name, a, b, c, d, ...)                                                              \
  SHEAF_VEC_MEMBER(name, checked_view<__VA_ARGS__>)                                                          \
  SHEAF_SWIZZLES_4(name##a, __VA_ARGS__, 0)                                                                  \
  SHEAF_SWIZZLES_4(name##b, __VA_ARGS__, 1)                                                                  \
  SHEAF_SWIZZLES_4(name##c, __VA_ARGS__, 2)                                                                  \
  SHEAF_SWIZZLES_4(name##d, __VA_ARGS__, 3)
#define SHEAF_SWIZZLES_2(name, a, b, c, d, ...)                                                              \
  SHEAF_VEC_MEMBER(name, checked_view<__VA_ARGS__>)                                                          \
  SHEAF_SWIZZLES_3(name##a, a, b, c, d, __VA_ARGS__, 0)                                                      \
  SHEAF_SWIZZLES_3(name##b, a, b, c, d, __VA_ARGS__, 1)                                                      \
  SHEAF_SWIZZLES_3(name##c, a, b, c, d, __VA_ARGS__, 2)                                                      \
  SHEAF_SWIZZLES_3(name##d, a, b, c, d, __VA_ARGS__, 3)
#define SHEAF_SWIZZLES_1(name, a, b, c, d, index)                                                            \
  SHEAF_SWIZZLES_2(name##a, a, b, c, d, index, 0)                                                            \
  SHEAF_SWIZZLES_2(name##b, a, b, c, d, index, 1)                                                            \
  SHEAF_SWIZZLES_2(name##c, a, b, c, d, index, 2)                                                            \
  SHEAF_SWIZZLES_2(name##d, a, b, c, d, index, 3)
#define SHEAF_SWIZZLES(a, b, c, d)                                                                           \
  SHEAF_SWIZZLES_1(a, a, b, c, d, 0)                                                                         \
  SHEAF_SWIZZLES_1(b, a, b, c, d, 1)                                                                         \
  SHEAF_SWIZZLES_1(c, a, b, c, d, 2)                                                                         \
  SHEAF_SWIZZLES_1(d, a, b, c, d, 3)
  SHEAF_SWIZZLES(x, y, z, w)
  SHEAF_SWIZZLES(r, g, b, a)
#undef SHEAF_SWIZZLES
#undef SHEAF_SWIZZLES_1
#undef SHEAF_SWIZZLES_2
#undef SHEAF_SWIZZLES_3
#undef SHEAF_SWIZZLES_4
#endif
#undef SHEAF_VEC_MEMBER

private:
  constexpr Derived& self() { return static_cast<Derived&>(*this); }
  constexpr const Derived& self() const { return static_cast<const Derived&>(*this); }

  // Self carries the constness: a constant vec is read-only, and a constant swizzle is not.
  template <int Index, typename Self> static constexpr auto& at(Self& value) {
    static_assert(Index < N, "the vec has no such element");
    return value[Index];
  }
  template <int... Indexes, typename Self> static constexpr auto checked_view(Self& value) {
    static_assert(((Indexes >= 0 && Indexes < N) && ...), "the vec has no such element");
    return value.template view<Indexes...>();
  }
  template <int First, int Stride, typename Self> static constexpr auto half_view(Self& value) {
    static_assert(N > 1, "a vec of one element has no halves");
    return strided_view<First, Stride>(value, std::make_integer_sequence<int, (N + 1) / 2>());
  }
  template <int First, int Stride, typename Self, int... Steps>
  static constexpr auto strided_view(Self& value, std::integer_sequence<int, Steps...>) {
    return value.template view<(First + Stride * Steps)...>();
  }
  template <typename Self> static void load_into(Self& value, std::size_t offset, const T* memory) {
    vec<T, N> loaded{};
    detail::for_each_index<N>([&](std::size_t i) { loaded[static_cast<int>(i)] = memory[offset * N + i]; });
    value = loaded;
  }
};

} // namespace vectors
using vectors::vec_interface;

} // namespace sycl::detail
