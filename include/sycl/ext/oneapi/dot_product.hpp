// sycl_ext_oneapi_dot_accumulate: the dot product of four bytes with four others, plus a sum.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/bit_cast.hpp>
#include <sycl/vec.hpp>

#include <cstdint>

// On an NVIDIA GPU the compiler replaces it with an instruction.
extern "C" inline std::uint32_t __sheaf_math_dot_bytes(std::uint32_t a, std::uint32_t b, std::uint32_t sum,
                                                       bool a_is_signed, bool b_is_signed) {
  const auto low_byte = [](std::uint32_t word, bool is_signed) {
    return (word & 0xffU) - (is_signed ? (word & 0x80U) * 2 : 0);
  };
  for (unsigned shift = 0; shift < 32; shift += 8)
    sum += low_byte(a >> shift, a_is_signed) * low_byte(b >> shift, b_is_signed);
  return sum;
}

namespace sycl::ext::oneapi {

// The sum wraps.
#define SHEAF_DOT_ACC(A, B)                                                                                  \
  inline std::int32_t dot_acc(std::A##32_t a, std::B##32_t b, std::int32_t c) {                              \
    return static_cast<std::int32_t>(__sheaf_math_dot_bytes(                                                 \
        static_cast<std::uint32_t>(a), static_cast<std::uint32_t>(b), static_cast<std::uint32_t>(c),         \
        std::is_signed_v<std::A##32_t>, std::is_signed_v<std::B##32_t>));                                    \
  }                                                                                                          \
  template <int N, std::enable_if_t<N == 4, int> = 0>                                                        \
  std::int32_t dot_acc(vec<std::A##8_t, N> a, vec<std::B##8_t, N> b, std::int32_t c) {                       \
    return oneapi::dot_acc(sycl::bit_cast<std::A##32_t>(a), sycl::bit_cast<std::B##32_t>(b), c);             \
  }
SHEAF_DOT_ACC(int, int)
SHEAF_DOT_ACC(int, uint)
SHEAF_DOT_ACC(uint, int)
SHEAF_DOT_ACC(uint, uint)
#undef SHEAF_DOT_ACC

} // namespace sycl::ext::oneapi

#include <sycl/detail/epilogue.hpp>
