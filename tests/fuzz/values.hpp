// The types and plain functions that random kernels are made of. Every expression is a u32 without side
// effects or undefined cases, and floating point is used only where both sides must round alike.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace fuzz {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
using u128 = unsigned __int128;
using i128 = __int128;

template <class T, int Count, int Alignment = alignof(T)> struct alignas(Alignment) record {
  T at[Count];
};

// get() reduces a value of any type to a u32, and set() makes one from a u32.
template <class T> u32 get(const T& value) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<u32>(value);
  } else if constexpr (sizeof(T) == 8) {
    return u32(std::bit_cast<u64>(value) >> 32) + u32(std::bit_cast<u64>(value));
  } else {
    return u32(value);
  }
}
template <class T, int Count, int Alignment> u32 get(const record<T, Count, Alignment>& value) {
  return get(value.at[0]) + 3 * get(value.at[Count / 2]) + 5 * get(value.at[Count - 1]);
}

template <class T> void set(T& target, u32 value) {
  if constexpr (std::is_same_v<T, bool>)
    target = (value & 4) != 0;
  else if constexpr (std::is_same_v<T, u64>)
    target = value * 0x9e3779b97f4a7c15;
  else
    target = T(value);
}
template <class T, int Count, int Alignment> void set(record<T, Count, Alignment>& target, u32 value) {
  for (int k = 0; k < Count; ++k) set(target.at[k], value + u32(k));
}

template <class T> T make(u32 value) {
  T made;
  set(made, value);
  return made;
}

// Keeps something of the old value, so that a statement that runs too often or too seldom shows.
template <class T> void mix(T& target, u32 value) { set(target, get(target) * 5 + value); }

enum operation { sum, least, most, parity };

template <operation How, class T> T combine(T a, T b) {
  if constexpr (How == sum)
    return T(a + b);
  else if constexpr (How == parity)
    return T(a ^ b);
  else
    return (How == least ? b < a : a < b) ? b : a;
}

// Many of these can be added in any order, without overflow or rounding.
template <class T> T term(u32 value) {
  return std::is_unsigned_v<T> ? make<T>(value) : T(i32(value % 128) - 64);
}

inline constexpr record<u32, 7> constants{{2, 7, 1, 8, 0x80000000, 28, 0xfffffffe}};
inline constexpr u32 (*functions[])(u32, u32) = {combine<sum, u32>, combine<most, u32>, combine<parity, u32>};

inline u32 signed_quotient(u32 a, u32 b) { return u32(i32(a | 1) / i32(i8(b | 1))); }
inline u32 signed_remainder(u32 a, u32 b) { return u32(i64(i32(a)) * 77 % i16(b | 2)); }
inline u32 long_quotient(u32 a, u32 b) { return get(make<u64>(a) / (u64(b) + 1)); }
inline u32 high_product(u32 a, u32 b) { return u32(u128(make<u64>(a)) * make<u64>(b) >> 71); }
inline u32 saturated_sum(u32 a, u32 b) { return a + b < a ? ~0U : a + b; }
inline u32 real_quotient(u32 a, u32 b) { return get(float(a) / float(b | 1)); }
inline u32 real_root(u32 a) { return get(__builtin_sqrt(double(a))); }
inline u32 real_product(u32 a, u32 b) { return u32(float(a % 2048) * float(b % 2048) + 1.5F); }
template <class Real> u32 through_real(u32 a, u32 b) {
  const auto rounded = i128(Real(i128(i64(make<u64>(a))) * (i128(1) << b % 62) + b));
  return get(u64(rounded)) ^ get(u64(rounded >> 64));
}

} // namespace fuzz
