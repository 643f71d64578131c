// The kernels that are measured, in standard SYCL with no annotations. cuda_kernels.cu has their twins.
#pragma once

#include "fusion_items.hpp"
#include "shapes.hpp"

#include <sycl/sycl.hpp>

#include <cmath>

namespace bench::with_sycl {

using std::size_t;

template <class T> void copy(sycl::queue& queue, T* out, const T* a, size_t n) {
  queue.parallel_for(sycl::range{n}, [=](sycl::id<1> i) { out[i] = a[i]; });
}

template <class T> void triad(sycl::queue& queue, T* out, const T* a, const T* b, size_t n) {
  queue.parallel_for(sycl::range{n}, [=](sycl::id<1> i) { out[i] = a[i] + T(0.4) * b[i]; });
}

template <class T> void dot(sycl::queue& queue, T* out, const T* a, const T* b, size_t n) {
  const auto sum = sycl::reduction(out, sycl::plus<T>{}, sycl::property::reduction::initialize_to_identity{});
  queue.parallel_for(sycl::range{n}, sum, [=](sycl::id<1> i, auto& total) { total += a[i] * b[i]; });
}

template <class T> void stencil(sycl::queue& queue, T* out, const T* a, size_t n) {
  queue.parallel_for(sycl::range{n, n}, [=](sycl::id<2> at) {
    const size_t y = at[0], x = at[1], i = y * n + x;
    const bool is_edge = x == 0 || y == 0 || x == n - 1 || y == n - 1;
    out[i] = is_edge ? a[i] : T(0.2) * (a[i] + a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
  });
}

template <class T> void transcendentals(sycl::queue& queue, T* out, const T* a, size_t n) {
  queue.parallel_for(sycl::range{n}, [=](sycl::id<1> i) {
    T x = a[i];
    for (int round = 0; round < 16; ++round) x = sycl::sin(x) + sycl::exp(-x * x);
    out[i] = x;
  });
}

template <class T> void matmul(sycl::queue& queue, T* out, const T* a, const T* b, int n) {
  constexpr size_t tile = matmul_tile;
  queue.submit([&](sycl::handler& handler) {
    const sycl::local_accessor<T> left{tile * tile, handler}, right{tile * tile, handler};
    const sycl::range<2> size(n, n);
    handler.parallel_for(sycl::nd_range<2>{size, {tile, tile}}, [=](sycl::nd_item<2> item) {
      const int y = item.get_local_id(0), x = item.get_local_id(1);
      const int row = item.get_global_id(0), column = item.get_global_id(1);
      T sum = 0;
      for (int start = 0; start < n; start += matmul_tile) {
        left[y * matmul_tile + x] = a[row * n + start + x];
        right[y * matmul_tile + x] = b[(start + y) * n + column];
        sycl::group_barrier(item.get_group());
        for (int k = 0; k < matmul_tile; ++k) sum += left[y * matmul_tile + k] * right[k * matmul_tile + x];
        sycl::group_barrier(item.get_group());
      }
      out[row * n + column] = sum;
    });
  });
}

template <class T> void transpose(sycl::queue& queue, T* out, const T* a, int n) {
  constexpr int tile = transpose_tile;
  queue.submit([&](sycl::handler& handler) {
    const sycl::local_accessor<T, 2> staged{sycl::range<2>(tile, tile + 1), handler};
    const sycl::nd_range<2> shape{sycl::range<2>(n / tile * transpose_rows, n),
                                  sycl::range<2>(transpose_rows, tile)};
    handler.parallel_for(shape, [=](sycl::nd_item<2> item) {
      const int y = item.get_local_id(0), x = item.get_local_id(1);
      const int top = item.get_group(0) * tile, left = item.get_group(1) * tile;
      for (int down = 0; down < tile; down += transpose_rows)
        staged[y + down][x] = a[(top + y + down) * n + left + x];
      sycl::group_barrier(item.get_group());
      for (int down = 0; down < tile; down += transpose_rows)
        out[(left + y + down) * n + top + x] = staged[x][y + down];
    });
  });
}

// Runs `body(item, local)` in groups of group_size, with `count` elements of local memory.
template <class Local, class Body> void in_groups(sycl::queue& queue, size_t n, size_t count, Body body) {
  queue.submit([&](sycl::handler& handler) {
    const sycl::local_accessor<Local> local{count, handler};
    handler.parallel_for(sycl::nd_range<1>{n, group_size}, [=](sycl::nd_item<1> item) { body(item, local); });
  });
}

// Each group's own prefix sums.
template <class T> void scan(sycl::queue& queue, T* out, const T* a, size_t n) {
  in_groups<T>(queue, n, group_size, [=](sycl::nd_item<1> item, const auto& sums) {
    const int t = item.get_local_id(0), i = item.get_global_id(0);
    T sum = a[i];
    for (int reach = 1; reach < group_size; reach *= 2) {
      sums[t] = sum;
      sycl::group_barrier(item.get_group());
      if (t >= reach) sum += sums[t - reach];
      sycl::group_barrier(item.get_group());
    }
    out[i] = sum;
  });
}

// Each group's own sum.
template <class T> void tree_reduction(sycl::queue& queue, T* out, const T* a, size_t n) {
  in_groups<T>(queue, n, group_size, [=](sycl::nd_item<1> item, const auto& sums) {
    const int t = item.get_local_id(0);
    sums[t] = a[item.get_global_id(0)];
    for (int half = group_size / 2; half > 0; half /= 2) {
      sycl::group_barrier(item.get_group());
      if (t < half) sums[t] += sums[t + half];
    }
    if (t == 0) out[item.get_group(0)] = sums[0];
  });
}

template <class T> void histogram(sycl::queue& queue, unsigned* out, const T* a, int n) {
  using sycl::memory_scope, sycl::access::address_space;
  constexpr auto relaxed = sycl::memory_order::relaxed;
  using local_counter =
      sycl::atomic_ref<unsigned, relaxed, memory_scope::work_group, address_space::local_space>;
  using global_counter =
      sycl::atomic_ref<unsigned, relaxed, memory_scope::device, address_space::global_space>;
  constexpr int items = histogram_groups * group_size;
  queue.memset(out, 0, histogram_bins * sizeof(unsigned));
  in_groups<unsigned>(queue, items, histogram_bins, [=](sycl::nd_item<1> item, const auto& bins) {
    const int t = item.get_local_id(0);
    bins[t] = 0;
    sycl::group_barrier(item.get_group());
    for (int i = item.get_global_id(0); i < n; i += items) ++local_counter{bins[int(a[i] * histogram_bins)]};
    sycl::group_barrier(item.get_group());
    global_counter{out[t]} += bins[t];
  });
}

// A body is x, y, z and its mass. Gives the size of the acceleration of each.
template <class T> void n_body(sycl::queue& queue, T* out, const T* a, int n) {
  using body = sycl::vec<T, 4>;
  const auto* bodies = reinterpret_cast<const body*>(a);
  in_groups<body>(queue, n, group_size, [=](sycl::nd_item<1> item, const auto& tile) {
    const int t = item.get_local_id(0), i = item.get_global_id(0);
    const body self = bodies[i];
    T x = 0, y = 0, z = 0;
    for (int start = 0; start < n; start += group_size) {
      tile[t] = bodies[start + t];
      sycl::group_barrier(item.get_group());
      for (int k = 0; k < group_size; ++k) {
        const body other = tile[k];
        const T dx = other.x() - self.x(), dy = other.y() - self.y(), dz = other.z() - self.z();
        const T inverse = sycl::rsqrt(dx * dx + dy * dy + dz * dz + T(0.01));
        const T pull = other.w() * inverse * inverse * inverse;
        x += dx * pull, y += dy * pull, z += dz * pull;
      }
      sycl::group_barrier(item.get_group());
    }
    out[i] = sycl::sqrt(x * x + y * y + z * z);
  });
}

// One group a row.
template <class T> void softmax(sycl::queue& queue, T* out, const T* a, int n) {
  queue.parallel_for(sycl::nd_range<1>(size_t(n) * group_size, group_size), [=](sycl::nd_item<1> item) {
    const int t = item.get_local_id(0), row = item.get_group(0) * n;
    T largest = -INFINITY, sum = 0;
    for (int x = t; x < n; x += group_size) largest = sycl::fmax(largest, a[row + x]);
    largest = sycl::reduce_over_group(item.get_group(), largest, sycl::maximum<T>{});
    for (int x = t; x < n; x += group_size) sum += sycl::exp(a[row + x] - largest);
    sum = sycl::reduce_over_group(item.get_group(), sum, sycl::plus<T>{});
    for (int x = t; x < n; x += group_size) out[row + x] = sycl::exp(a[row + x] - largest) / sum;
  });
}

template <class T> void group_reduce(sycl::queue& queue, T* out, const T* a, size_t n) {
  queue.parallel_for(sycl::nd_range<1>{n, group_size}, [=](sycl::nd_item<1> item) {
    const T sum = sycl::reduce_over_group(item.get_group(), a[item.get_global_id(0)], sycl::plus<T>{});
    if (item.get_local_id(0) == 0) out[item.get_group(0)] = sum;
  });
}

template <class T> void group_scan(sycl::queue& queue, T* out, const T* a, size_t n) {
  queue.parallel_for(sycl::nd_range<1>{n, group_size}, [=](sycl::nd_item<1> item) {
    const size_t i = item.get_global_id(0);
    out[i] = sycl::inclusive_scan_over_group(item.get_group(), a[i], sycl::plus<T>{});
  });
}

inline void blend(sycl::queue& queue, float* out, const float* a, const float* b, size_t n) {
  queue.parallel_for(n, [=](sycl::id<1> i) { out[i] = blended(a[i], b[i]); });
}

// The kernel of the launch rows. It counts its runs.
struct bump {
  unsigned* counts;
  void operator()(sycl::id<1> i) const { ++counts[i]; }
};

// That of the graph rows, which measure graphs with nothing to fuse. A volatile access never is.
struct lone_bump {
  unsigned* counts;
  void operator()(sycl::id<1> i) const { counts[i] = static_cast<volatile unsigned&>(counts[i]) + 1; }
};

} // namespace bench::with_sycl
