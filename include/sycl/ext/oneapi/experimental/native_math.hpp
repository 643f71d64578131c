// sycl_ext_oneapi_native_math: the hardware's approximations of tanh, and of exp2 for half.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/builtin_arguments.hpp>

#include <cstdint>

// From sm_75 on, the compiler replaces each with one instruction. Halves go as their bits.
extern "C" {
inline float __sheaf_math_native_tanhf(float x) { return __builtin_tanhf(x); }
inline std::uint16_t __sheaf_math_native_tanhh(std::uint16_t x) {
  return __builtin_bit_cast(std::uint16_t, sycl::half(__builtin_tanhf(__builtin_bit_cast(sycl::half, x))));
}
inline std::uint16_t __sheaf_math_native_exp2h(std::uint16_t x) {
  return __builtin_bit_cast(std::uint16_t, sycl::half(__builtin_exp2f(__builtin_bit_cast(sycl::half, x))));
}
}

namespace sycl::ext::oneapi::experimental::native {

template <class T, class Element = sycl::detail::element_t<T>>
sycl::detail::alike_t<std::is_same_v<Element, half> || std::is_same_v<Element, float>, T> tanh(T x) noexcept {
  return sycl::detail::map<sycl::detail::value_t<T>>(
      [](Element each) {
        if constexpr (std::is_same_v<Element, float>)
          return __sheaf_math_native_tanhf(each);
        else
          return __builtin_bit_cast(half, __sheaf_math_native_tanhh(__builtin_bit_cast(std::uint16_t, each)));
      },
      x);
}

template <class T>
sycl::detail::alike_t<std::is_same_v<sycl::detail::element_t<T>, half>, T> exp2(T x) noexcept {
  return sycl::detail::map<sycl::detail::value_t<T>>(
      [](half each) {
        return __builtin_bit_cast(half, __sheaf_math_native_exp2h(__builtin_bit_cast(std::uint16_t, each)));
      },
      x);
}

} // namespace sycl::ext::oneapi::experimental::native

#include <sycl/detail/epilogue.hpp>
