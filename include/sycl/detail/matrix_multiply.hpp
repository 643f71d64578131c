// Multiplies tiles: on tensor cores, by shuffles on a GPU without them, or through memory on the CPU.
#pragma once

#include <sycl/detail/matrix_builtins.hpp>
#include <sycl/detail/matrix_tile.hpp>
#include <sycl/half.hpp>

namespace sycl::detail {

// Adds to place j of line i of the sums the dot product of line i of one factor and line j of the other.
template <class T, class Tall, class Narrow, class Sum, class Sums> class tile_product {
  using tall_tile = tile<T, Tall>;
  using narrow_tile = tile<T, Narrow>;
  using sum_tile = tile<Sum, Sums>;
  // Integer sums wrap, as on tensor cores.
  using working = std::conditional_t<std::is_integral_v<T>, std::uint32_t,
                                     std::conditional_t<sizeof(T) == 8, double, float>>;
  using working_tile = tile<working, Sums>;
  static constexpr matrix_product kind =
      std::is_integral_v<T>       ? (std::is_signed_v<T> ? matrix_product::sint8 : matrix_product::uint8)
      : std::is_same_v<Sum, half> ? matrix_product::fp16_to_fp16
      : std::is_same_v<T, half>   ? matrix_product::fp16_to_fp32
      : std::is_same_v<T, float>  ? matrix_product::tf32
      : std::is_same_v<T, double> ? matrix_product::fp64
                                  : matrix_product::bf16;

public:
  static void add(sum_tile& sums, const tall_tile& tall, const narrow_tile& narrow) noexcept {
    if (__sheaf_has(kind < matrix_product::bf16 ? device_feature::matrix_units
                                                : device_feature::all_matrix_types))
      return add_on_tensor_cores(sums, tall, narrow);
    const working_tile product =
        __sheaf_has(device_feature::hardware_lanes) ? by_shuffles(tall, narrow) : by_leader(tall, narrow);
    sums.generate([&](unsigned element) {
      return static_cast<Sum>(static_cast<working>(sums.get(element)) + product.get(element));
    });
  }

private:
  // Tensor cores ignore the last 13 bits of a tf32.
  static working widened(T factor) noexcept {
    if constexpr (kind == matrix_product::tf32)
      return __builtin_bit_cast(float, __builtin_bit_cast(std::uint32_t, factor) & ~0x1fffU);
    else
      return static_cast<working>(factor);
  }

  template <unsigned Count, class Word> static matrix_words gathered(const Word* words) noexcept {
    typedef Word vector __attribute__((vector_size(16))); // NOLINT(modernize-use-using): g++ needs this form
    vector all{};
#pragma GCC unroll 4
    for (unsigned index = 0; index < Count; ++index) all[index] = words[index];
    return __builtin_bit_cast(matrix_words, all);
  }

  static void add_on_tensor_cores(sum_tile& sums, const tall_tile& tall, const narrow_tile& narrow) noexcept {
    // NOLINTNEXTLINE(modernize-use-using): as above
    typedef typename sum_tile::word vector __attribute__((vector_size(16)));
    constexpr unsigned tall_words = Tall::together * Tall::blocks_along;
    constexpr unsigned sum_words = Sums::together * Sums::run / sum_tile::packed;
#pragma GCC unroll 2
    for (unsigned step = 0; step < Sums::blocks / Sums::together; ++step) {
      auto* own = sums.words + step * sum_words;
      const auto added = __builtin_bit_cast(
          vector,
          __sheaf_matrix_multiply(
              kind, gathered<tall_words>(tall.words + step / Sums::blocks_along * tall_words),
              gathered<Narrow::blocks_along>(narrow.words + step % Sums::blocks_along * Narrow::blocks_along),
              gathered<sum_words>(own)));
#pragma GCC unroll 4
      for (unsigned index = 0; index < sum_words; ++index) own[index] = added[index];
    }
  }

  static working_tile by_shuffles(const tall_tile& tall, const narrow_tile& narrow) noexcept {
    const unsigned lane = __sheaf_lane_id();
    working_tile product{};
#pragma GCC unroll 1
    for (unsigned run = 0; run < 4; ++run) {
#pragma GCC unroll 2
      for (unsigned along = 0; along < Tall::blocks_along; ++along) {
        typename tall_tile::word lefts[Tall::blocks_across], rights[2 * Narrow::blocks_across];
#pragma GCC unroll 4
        for (unsigned across = 0; across < Tall::blocks_across; ++across)
          lefts[across] = detail::shuffle(shuffle_mode::index, whole_row,
                                          tall.words[Tall::block_at(across, along)], lane / 4 * 4 + run);
#pragma GCC unroll 4
        for (unsigned line = 0; line < 2 * Narrow::blocks_across; ++line)
          rights[line] =
              detail::shuffle(shuffle_mode::index, whole_row, narrow.words[Narrow::block_at(line / 2, along)],
                              (lane % 4 * 2 + line % 2) * 4 + run);
        product.generate([&](unsigned element) {
          const auto left = lefts[Sums::first_line(element / 2) / 8];
          const auto right = rights[Sums::first_place(element / 2) / 4 + element % 2];
          working sum = product.get(element);
#pragma GCC unroll 4
          for (unsigned part = 0; part < Tall::run; ++part)
            sum += widened(tall_tile::element_in(left, part)) * widened(tall_tile::element_in(right, part));
          return sum;
        });
      }
    }
    return product;
  }

  static working_tile by_leader(const tall_tile& tall, const narrow_tile& narrow) noexcept {
    const unsigned lane = __sheaf_lane_id();
    detail::write_slot(row_slot<tall_tile>(lane), tall);
    detail::write_slot(row_slot<narrow_tile, true>(lane), narrow);
    meet_whole_row();
    if (lane == 0) multiply_slots();
    meet_whole_row();
    return detail::read_slot(row_slot<working_tile>(lane));
  }

  // Calls `put(line, place, value)` for each element that the lanes have shown.
  template <class Shape, bool IsSecond, class Put> static void visit_slots(Put put) noexcept {
#pragma GCC unroll 1
    for (unsigned lane = 0; lane < lane_count; ++lane) {
      const auto shown = detail::read_slot(row_slot<tile<T, Shape>, IsSecond>(lane));
      for (unsigned element = 0; element < Shape::elements; ++element)
        put(Shape::line_of(lane, element), Shape::place_of(lane, element), widened(shown.get(element)));
    }
  }

  // A call, so that its arrays exist once and not for each item.
  __attribute__((noinline)) static void multiply_slots() noexcept {
    working lefts[Tall::lines][Tall::length], rights[Tall::length][Narrow::lines];
    working product[Tall::lines][Narrow::lines] = {};
    visit_slots<Tall, false>([&](unsigned line, unsigned place, working x) { lefts[line][place] = x; });
    visit_slots<Narrow, true>([&](unsigned line, unsigned place, working x) { rights[place][line] = x; });
#pragma GCC unroll 1
    for (unsigned line = 0; line < Tall::lines; ++line)
#pragma GCC unroll 1
      for (unsigned k = 0; k < Tall::length; ++k)
        for (unsigned place = 0; place < Narrow::lines; ++place)
          product[line][place] += lefts[line][k] * rights[k][place];
#pragma GCC unroll 1
    for (unsigned lane = 0; lane < lane_count; ++lane) {
      working_tile share;
      share.generate([&](unsigned element) {
        return product[Sums::line_of(lane, element)][Sums::place_of(lane, element)];
      });
      detail::write_slot(row_slot<working_tile>(lane), share);
    }
  }
};

// Sums that lie by columns are those of the transposed product, whose factors change places.
template <class Sum, class Sums, class T, class A, class B>
void add_product(tile<Sum, Sums>& sums, const tile<T, A>& a, const tile<T, B>& b) noexcept {
  if constexpr (Sums::by_columns)
    tile_product<T, B, A, Sum, Sums>::add(sums, b, a);
  else
    tile_product<T, A, B, Sum, Sums>::add(sums, a, b);
}

} // namespace sycl::detail
