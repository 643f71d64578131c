// The programs that bench_compile compiles. A twin is the same text with CUDA's spellings.
#pragma once

#include <string>

namespace bench {

inline constexpr const char* one_kernel = R"(
int main() {
  sycl::queue queue;
  int* values = sycl::malloc_host<int>(1024, queue);
  queue.parallel_for(sycl::range{1024}, [=](sycl::id<1> i) { values[i] = int(i); }).wait();
  return values[1023] != 1023;
}
)";

// Both sides print, so both have the C++ library's streams and containers.
inline constexpr const char* sycl_spellings = R"(#include <sycl/sycl.hpp>
#define DEVICE
#define ITEM sycl::ext::oneapi::this_work_item::get_nd_item<1>()
#define LOCAL_ID int(ITEM.get_local_id(0))
#define GROUP_ID int(ITEM.get_group(0))
#define BARRIER sycl::group_barrier(ITEM.get_group())
#define TILE(name, size) \
  float* name = *sycl::ext::oneapi::group_local_memory_for_overwrite<float[size]>(ITEM.get_group())
template <class Body> void launch(float* data) {
  static sycl::queue queue;
  queue.parallel_for(sycl::nd_range<1>(4096, 256), [=](sycl::nd_item<1>) { Body::run(data); });
}
)";
inline constexpr const char* cuda_spellings = R"(#include <iostream>
#include <vector>
#define DEVICE __device__
#define LOCAL_ID int(threadIdx.x)
#define GROUP_ID int(blockIdx.x)
#define BARRIER __syncthreads()
#define TILE(name, size) __shared__ float name[size]
template <class Body> __global__ void kernel(float* data) { Body::run(data); }
template <class Body> void launch(float* data) { kernel<Body><<<16, 256>>>(data); }
)";

// Twelve levels, each of which calls the next twice.
inline constexpr const char* call_tree = R"(
template <int Depth> DEVICE __attribute__((noinline)) float level(const float* table, float x) {
  if constexpr (Depth == 0) return x * table[int(x) & 255] + 1;
  else return level<Depth - 1>(table, x + Depth) * level<Depth - 1>(table + 1, x * 0.5f) - table[Depth];
}
struct walk {
  static DEVICE void run(float* data) { data[GROUP_ID * 256 + LOCAL_ID] = level<11>(data + 4096, LOCAL_ID); }
};
void start(float* data) { launch<walk>(data); std::cout << "started\n"; }
)";

// A matrix product in which each item keeps a block of sums in registers.
inline constexpr const char* unrolled_instances = R"(
template <int Number> struct product {
  static constexpr int rows = 2 + Number % 4, columns = 2 + Number / 4, depth = 16;
  static DEVICE void run(float* data) {
    TILE(left, 16 * rows * depth);
    TILE(right, 16 * columns * depth);
    float sums[rows][columns] = {};
    for (int step = 0; step < int(data[0]); ++step) {
#pragma unroll
      for (int i = 0; i < rows; ++i) left[i * 256 + LOCAL_ID] = data[(step + GROUP_ID + i) * 256 + LOCAL_ID];
#pragma unroll
      for (int j = 0; j < columns; ++j) right[j * 256 + LOCAL_ID] = data[(step * 9 + j) * 256 + LOCAL_ID];
      BARRIER;
#pragma unroll
      for (int k = 0; k < depth; ++k)
#pragma unroll
        for (int i = 0; i < rows; ++i)
#pragma unroll
          for (int j = 0; j < columns; ++j)
            sums[i][j] += left[(k * rows + i) * 16 + LOCAL_ID / 16] * right[(k * columns + j) * 16 + LOCAL_ID % 16];
      BARRIER;
    }
#pragma unroll
    for (int i = 0; i < rows * columns; ++i) data[(GROUP_ID * 64 + i) * 256 + LOCAL_ID] = sums[i / columns][i % columns];
  }
};
template <int... Number> void start(float* data, std::integer_sequence<int, Number...>) {
  (launch<product<Number>>(data), ...);
}
void start(float* data) { start(data, std::make_integer_sequence<int, 24>()); std::cout << "started\n"; }
)";

inline std::string including(const std::string& prefix, std::initializer_list<const char*> headers,
                             const std::string& suffix = "") {
  std::string text;
  for (const char* header : headers)
    text.append("#include <").append(prefix).append(header).append(suffix) += ">\n";
  return text;
}

} // namespace bench
