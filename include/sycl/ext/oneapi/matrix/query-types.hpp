// The names of sycl_ext_oneapi_matrix, and the combinations of types and shapes that Sheaf multiplies.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/value_traits.hpp>

#include <cstddef>
#include <cstdint>

namespace sycl::ext::oneapi::experimental::matrix {

enum class use { a, b, accumulator };
enum class layout { row_major, col_major, ext_intel_packed, dynamic };

namespace precision {
class tf32;
} // namespace precision

template <class Group, class T, use Use, std::size_t Rows, std::size_t Cols, layout Layout = layout::dynamic>
struct joint_matrix;

// clang-format off
enum class matrix_type { bf16, fp16, tf32, fp32, fp64, sint8, sint16, sint32, sint64, uint8, uint16, uint32, uint64 };
// clang-format on

struct combination {
  std::size_t max_msize, max_nsize, max_ksize;
  std::size_t msize, nsize, ksize;
  matrix_type atype, btype, ctype, dtype;
};

} // namespace sycl::ext::oneapi::experimental::matrix

namespace sycl::detail::matrices {

using ext::oneapi::experimental::matrix::layout;
using ext::oneapi::experimental::matrix::matrix_type;
using ext::oneapi::experimental::matrix::use;
using ext::oneapi::experimental::matrix::precision::tf32;

template <class T, class... Types> constexpr matrix_type place_among() {
  int place = 0;
  static_cast<void>(((std::is_same_v<T, Types> || (++place, false)) || ...));
  return static_cast<matrix_type>(place);
}

// One past the last for a type that has no name.
template <class T>
inline constexpr matrix_type type_of =
    place_among<T, ext::oneapi::bfloat16, half, tf32, float, double, std::int8_t, std::int16_t, std::int32_t,
                std::int64_t, std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>();

struct product_form {
  matrix_type factors, c, d;
  std::size_t m, n, k;
  unsigned first_architecture; // of NVIDIA's
};

// The first of each type is its default.
#define SHEAF_THREE_SHAPES(factors, c, d, since)                                                             \
  {matrix_type::factors, matrix_type::c, matrix_type::d, 16, 16, 16, since},                                 \
      {matrix_type::factors, matrix_type::c, matrix_type::d, 8, 32, 16, since}, {                            \
    matrix_type::factors, matrix_type::c, matrix_type::d, 32, 8, 16, since                                   \
  }
inline constexpr product_form forms[] = {
    SHEAF_THREE_SHAPES(fp16, fp32, fp32, 70),
    SHEAF_THREE_SHAPES(fp16, fp16, fp16, 70),
    SHEAF_THREE_SHAPES(fp16, fp32, fp16, 70),
    SHEAF_THREE_SHAPES(fp16, fp16, fp32, 70),
    SHEAF_THREE_SHAPES(sint8, sint32, sint32, 72),
    SHEAF_THREE_SHAPES(uint8, sint32, sint32, 72),
    SHEAF_THREE_SHAPES(bf16, fp32, fp32, 80),
    {matrix_type::tf32, matrix_type::fp32, matrix_type::fp32, 16, 16, 8, 80},
    {matrix_type::fp64, matrix_type::fp64, matrix_type::fp64, 8, 8, 4, 80}};
#undef SHEAF_THREE_SHAPES

// All zeros if there is none. Sizes of zero ask for the default.
template <class A, class B, class C, class D>
constexpr product_form find_form(std::size_t m, std::size_t n, std::size_t k) {
  for (const product_form& form : forms)
    if (std::is_same_v<A, B> && form.factors == type_of<A> && form.c == type_of<C> && form.d == type_of<D> &&
        ((m | n | k) == 0 || (form.m == m && form.n == n && form.k == k)))
      return form;
  return {};
}

template <class T> constexpr bool has_matrix(use role, std::size_t rows, std::size_t cols, layout order) {
  if (role == use::accumulator ? order != layout::dynamic : order > layout::col_major) return false;
  for (const product_form& form : forms)
    if (type_of<T> == (role == use::accumulator ? form.c : form.factors) &&
        rows == (role == use::b ? form.k : form.m) && cols == (role == use::a ? form.k : form.n))
      return true;
  return false;
}

// Says what a kernel asked for, and what there is.
template <int = 0> class refusal {
public:
  template <class... Parts> constexpr explicit refusal(Parts... parts) {
    (append(parts), ...);
    append(
        ", which the device lacks. As M x N x K, it has 16x16x16, 8x32x16 and 32x8x16 for fp16 with sums of "
        "fp16 or fp32, bf16 with fp32, and sint8 or uint8 with sint32; 16x16x8 for tf32 with fp32; and 8x8x4 "
        "for fp64. A and B are row_major or col_major, and an accumulator is dynamic");
  }

  char text[512] = {};

private:
  constexpr void append(const char* words) {
    while (*words != '\0') text[size_++] = *words++;
  }
  constexpr void append(std::size_t number) {
    if (number >= 10) append(number / 10);
    text[size_++] = static_cast<char>('0' + number % 10);
  }
  constexpr void append(matrix_type type) {
    constexpr const char* names[] = {"bf16",   "fp16",   "tf32",   "fp32",        "fp64",
                                     "sint8",  "sint16", "sint32", "sint64",      "uint8",
                                     "uint16", "uint32", "uint64", "another type"};
    append(names[static_cast<int>(type)]);
  }
  constexpr void append(use role) { append(role == use::a ? "a" : role == use::b ? "b" : "accumulator"); }
  constexpr void append(layout order) {
    constexpr const char* names[] = {"row_major", "col_major", "ext_intel_packed", "dynamic"};
    append(names[static_cast<int>(order)]);
  }

  std::size_t size_ = 0;
};

} // namespace sycl::detail::matrices

#include <sycl/detail/epilogue.hpp>
