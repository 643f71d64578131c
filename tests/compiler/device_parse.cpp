// This file tests the device's macros, so its images come from parses of their own.
#include "support/modes.hpp"

#include <stdexcept>

namespace {

enum parse { host_parse = 1, cpu_parse, gpu_parse };

parse which_parse() {
#if defined(__SYCL_DEVICE_ONLY__) && defined(__NVPTX__)
  return gpu_parse;
#elif defined(__SYCL_DEVICE_ONLY__)
  return cpu_parse;
#else
  return host_parse;
#endif
}

[[maybe_unused]] int lane_by_inline_ptx() {
#ifdef __NVPTX__
  int lane = 0;
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane + 100 * __nvvm_read_ptx_sreg_ntid_x() + (__SYCL_CUDA_ARCH__ >= 700 ? 10000 : 0) +
         __nvvm_bitcast_f2i(0.0F);
#else
  throw std::logic_error("only for NVIDIA GPUs");
#endif
}

template <int Value> void store(sycl::queue& queue, int* out) {
  queue.single_task([=] { *out = Value; });
}

} // namespace

sycl::ext::oneapi::experimental::device_global<int> parses_seen{100};
SYCL_EXTERNAL int exported_parse() { return which_parse(); }
[[clang::annotate("the user's own")]] int annotated_parse() { return which_parse(); }

TEST_CASE("each device sees its own branch, and a host-only lambda changes nothing") {
  sycl::queue queue = test::queue();
  const auto mode = GENERATE(test::eager, test::recorded);
  auto values = test::make_shared_vector<int>(queue, 4);
  int* out = values.data();
#ifndef __SYCL_DEVICE_ONLY__
  const auto host_only = [] { return which_parse(); };
  CHECK(host_only() == host_parse);
#endif
  test::run(mode, queue, [&] {
#ifndef __SYCL_DEVICE_ONLY__
    [&] { out[1] = -1; }();
#endif
    queue.single_task([=] { out[0] = which_parse(); });
    queue.single_task([=] { out[1] = 11; });
    store<12>(queue, out + 2);
    store<13>(queue, out + 3);
  });
  CHECK(values[0] == (queue.get_device().is_gpu() ? gpu_parse : cpu_parse));
  CHECK(std::vector<int>(values.begin() + 1, values.end()) == std::vector{11, 12, 13});
}

#ifdef TEST_HAS_GPU_IMAGES
TEST_CASE("inline PTX reaches the GPU, and the CPU says why it cannot run that kernel") {
  sycl::queue queue = test::queue();
  auto values = test::make_shared_vector<int>(queue, 32);
  const auto launch = [&, out = values.data()] {
    queue.parallel_for(sycl::nd_range<1>{32, 32},
                       [=](sycl::nd_item<1> item) { out[item.get_global_id(0)] = lane_by_inline_ptx(); });
  };
  if (queue.get_device().is_cpu()) {
    CHECK_THROWS_WITH(launch(), test::contains("'throw'"));
    return;
  }
  test::run(GENERATE(test::eager, test::recorded), queue, launch);
  for (int lane = 0; lane < 32; ++lane) CHECK(values[lane] == 13200 + lane);
}
#endif

TEST_CASE("device globals, exports and other annotations come through a device parse") {
  sycl::queue queue = test::queue();
  auto seen = test::make_shared_vector<int>(queue, 2);
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.single_task([out = seen.data()] {
      parses_seen = 10 * exported_parse() + annotated_parse();
      out[0] = which_parse();
    });
    queue.copy(parses_seen, &seen[1]);
  });
  CHECK(seen[0] != host_parse);
  CHECK(seen[1] == 11 * seen[0]);
}
