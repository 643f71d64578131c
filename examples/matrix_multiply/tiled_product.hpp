// C = A * B on tensor cores, for square row-major matrices whose side is a multiple of 128.
#pragma once

#include <sycl/ext/oneapi/matrix/matrix.hpp>
#include <sycl/sycl.hpp>

namespace tiled {

// A work-group makes 128 x 128 of C, and each of its eight sub-groups 64 x 32, in matrices of 16 x 16.
constexpr int side = 128, depth = 32, items = 256, unit = 16, rows = 4, columns = 2;
// Copies move eight halves at a time. As many pad each row, so that rows start in different banks.
using chunk = sycl::uint4;
constexpr int chunk_size = 8, a_stride = depth + chunk_size, b_stride = side + chunk_size;
constexpr int chunks_each = side * depth / chunk_size / items;

inline sycl::event multiply(sycl::queue& queue, const sycl::half* a, const sycl::half* b, float* c, int n) {
  using namespace sycl::ext::oneapi::experimental::matrix;
  const std::size_t groups = n / side;
  return queue.submit([&](sycl::handler& handler) {
    // Two of each: one is filled while the other is multiplied.
    const sycl::local_accessor<sycl::half> a_tiles(2 * side * a_stride, handler);
    const sycl::local_accessor<sycl::half> b_tiles(2 * depth * b_stride, handler);
    const sycl::nd_range<2> space{{groups, groups * items}, {1, items}};
    handler.parallel_for(space, [=](sycl::nd_item<2> item) [[sycl::reqd_work_group_size(1, items)]] {
      const sycl::sub_group lanes = item.get_sub_group();
      const int rank = item.get_local_id(1);
      const int top = item.get_group(0) * side, left = item.get_group(1) * side;
      const int own_top = rank / 32 / 4 * rows * unit, own_left = rank / 32 % 4 * columns * unit;
      const auto a_tile = a_tiles.get_multi_ptr<sycl::access::decorated::no>();
      const auto b_tile = b_tiles.get_multi_ptr<sycl::access::decorated::no>();

      chunk next_a[chunks_each], next_b[chunks_each];
      const auto fetch = [&](int k) {
        for (int i = 0; i < chunks_each; ++i) {
          const int at = (i * items + rank) * chunk_size;
          next_a[i] = *reinterpret_cast<const chunk*>(a + std::size_t(top + at / depth) * n + k + at % depth);
          next_b[i] = *reinterpret_cast<const chunk*>(b + std::size_t(k + at / side) * n + left + at % side);
        }
      };
      const auto put = [&](int half) {
        for (int i = 0; i < chunks_each; ++i) {
          const int at = (i * items + rank) * chunk_size;
          *reinterpret_cast<chunk*>(&a_tile[(half * side + at / depth) * a_stride + at % depth]) = next_a[i];
          *reinterpret_cast<chunk*>(&b_tile[(half * depth + at / side) * b_stride + at % side]) = next_b[i];
        }
      };

      joint_matrix<sycl::sub_group, sycl::half, use::a, unit, unit, layout::row_major> from_a[rows];
      joint_matrix<sycl::sub_group, sycl::half, use::b, unit, unit, layout::row_major> from_b[columns];
      joint_matrix<sycl::sub_group, float, use::accumulator, unit, unit> sums[rows][columns];
      for (auto& row : sums)
        for (auto& sum : row) joint_matrix_fill(lanes, sum, 0);

      fetch(0);
      for (int k = 0, half = 0; k < n; k += depth, half ^= 1) {
        put(half);
        sycl::group_barrier(item.get_group());
        if (k + depth < n) fetch(k + depth);
        for (int step = 0; step < depth; step += unit) {
          for (int i = 0; i < rows; ++i)
            joint_matrix_load(lanes, from_a[i],
                              a_tile + ((half * side + own_top + i * unit) * a_stride + step), a_stride);
          for (int j = 0; j < columns; ++j)
            joint_matrix_load(lanes, from_b[j],
                              b_tile + ((half * depth + step) * b_stride + own_left + j * unit), b_stride);
          for (int i = 0; i < rows; ++i)
            for (int j = 0; j < columns; ++j)
              joint_matrix_mad(lanes, sums[i][j], from_a[i], from_b[j], sums[i][j]);
        }
      }

      const sycl::raw_global_ptr<float> corner(c + std::size_t(top + own_top) * n + left + own_left);
      for (int i = 0; i < rows; ++i)
        for (int j = 0; j < columns; ++j)
          joint_matrix_store(lanes, sums[i][j], corner + (i * unit * n + j * unit), n, layout::row_major);
    });
  });
}

} // namespace tiled
