// This file tests the device's macros, so its images come from parses of their own.
#include "support/modes.hpp"

#include <immintrin.h>

#include <mutex>
#include <stdexcept>

namespace {

enum parse { host_parse = 1, cpu_parse, gpu_parse };

parse which_parse() {
#if defined(__SYCL_DEVICE_ONLY__) && (defined(__NVPTX__) || defined(__AMDGCN__))
  return gpu_parse;
#elif defined(__SYCL_DEVICE_ONLY__)
  return cpu_parse;
#else
  return host_parse;
#endif
}

[[maybe_unused]] int lane_by_assembly() {
#ifdef __NVPTX__
  int lane = 0;
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane + 100 * __nvvm_read_ptx_sreg_ntid_x() + (__SYCL_CUDA_ARCH__ >= 700 ? 10000 : 0) +
         __nvvm_bitcast_f2i(0.0F);
#elif defined(__AMDGCN__)
  int lane = 0;
  asm volatile("v_mbcnt_lo_u32_b32 %0, -1, 0" : "=v"(lane));
  return lane + 100 * __builtin_amdgcn_workgroup_size_x() + (__AMDGCN_WAVEFRONT_SIZE >= 32 ? 10000 : 0);
#else
  throw std::logic_error("only for GPUs");
#endif
}

template <int Value> void store(sycl::queue& queue, int* out) {
  queue.single_task([=] { *out = Value; });
}

// Kernels that share a line, and whose order of emission a host-only function reverses.
#define DEFINE_OVERLOADS                                                                                     \
  inline void store_by_type(sycl::queue& queue, int* out, int) {                                             \
    queue.single_task([=] { *out = 1; });                                                                    \
  }                                                                                                          \
  inline void store_by_type(sycl::queue& queue, int* out, char) {                                            \
    queue.single_task([=] { *out = 2; });                                                                    \
  }
DEFINE_OVERLOADS

template <class Kernel> void launch(sycl::queue& queue, Kernel kernel) { queue.single_task(kernel); }
#define STORE(value) [=] { out[value] = value; }
#define STORE_BOTH(first, second)                                                                            \
  const auto earlier = STORE(first);                                                                         \
  const auto later = STORE(second)

thread_local int host_calls = 0;

} // namespace

#ifndef __SYCL_DEVICE_ONLY__
void store_on_host_only(sycl::queue& queue, int* out) { store_by_type(queue, out, 'c'); }
#endif

// Host code that no device could compile, of the kinds that clang emits even if nothing calls them.
struct host_service {
  virtual ~host_service() = default;
  virtual long double serve();
};
long double host_service::serve() {
  static std::once_flag once;
  std::call_once(once, [] { _mm_pause(); });
  asm volatile("" ::: "rax");
  return ++host_calls + _mm_movemask_ps(_mm_rcp_ps(_mm_set1_ps(1)));
}
template <class T> struct host_template {
  void wait() { _mm_mfence(); }
};
template struct host_template<int>;
[[gnu::used]] const long double first_service = host_service().serve();

// Device code in the same forms.
struct doubler {
  virtual ~doubler() = default;
  [[nodiscard]] virtual int twice(int value) const;
  static const int table[3];
};
int doubler::twice(int value) const { return 2 * value; }
const int doubler::table[3] = {5, 6, 7};
template <class T> T triple(T value) { return 3 * value; }
template int triple(int);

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
TEST_CASE("inline assembly reaches the GPU, and the CPU says why it cannot run that kernel") {
  sycl::queue queue = test::queue();
  auto values = test::make_shared_vector<int>(queue, 32);
  const auto launch = [&, out = values.data()] {
    queue.parallel_for(sycl::nd_range<1>{32, 32},
                       [=](sycl::nd_item<1> item) { out[item.get_global_id(0)] = lane_by_assembly(); });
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

sycl::ext::oneapi::experimental::device_global<int> for_gpus{1}, for_cpus{2};

TEST_CASE("a device global may be used by one device's branch alone") {
  sycl::queue queue = test::queue();
  auto seen = test::make_shared_vector<int>(queue, 1);
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.single_task(
        [out = seen.data()] { *out = which_parse() == gpu_parse ? for_gpus.get() : for_cpus.get(); });
  });
  CHECK(seen[0] == (queue.get_device().is_gpu() ? 1 : 2));
}

TEST_CASE("a struct with a long double has the host's layout") {
  struct account {
    char kind;
    long double balance;
    int visits;
  };
  sycl::queue queue = test::queue();
  auto accounts = test::make_shared_vector<account>(queue, 3);
  for (account& each : accounts) each = {'a', 0.1L, 5};
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.parallel_for(
        3, [all = accounts.data()](std::size_t index) { all[index].visits += which_parse() > 0; });
  });
  for (const account& each : accounts) CHECK((each.visits == 6 && each.balance == 0.1L));
}

TEST_CASE("kernels from one macro keep their own bodies") {
  sycl::queue queue = test::queue();
  auto values = test::make_shared_vector<int>(queue, 5);
  int* out = values.data();
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    store_by_type(queue, out, 0);
    store_by_type(queue, out + 1, 'c');
    STORE_BOTH(2, 3);
#ifdef __SYCL_DEVICE_ONLY__
    launch(queue, later), launch(queue, earlier);
#else
    launch(queue, earlier);
    queue.copy(out + 2, out + 4, 1); // before the other kernel could have written it
    launch(queue, later);
#endif
  });
  CHECK(std::vector(values.begin(), values.end()) == std::vector{1, 2, 2, 3, 2});
}

TEST_CASE("attributes, printf and definitions outside headers come through a device parse") {
  sycl::queue queue = test::queue();
  auto values = test::make_shared_vector<int>(queue, 32);
  const auto kernel =
      [out = values.data()](sycl::nd_item<1> item)
          [[sycl::reqd_sub_group_size(32)]] [[sycl::reqd_work_group_size(32)]] {
            [[clang::annotate("the user's own")]] const int id = static_cast<int>(item.get_local_id(0));
            out[id] = doubler().twice(triple(doubler::table[id % 3]));
            if (out[id] == 0)
              sycl::ext::oneapi::experimental::printf("%d %f\n", id, 0.5), __builtin_printf("%d\n", id);
          };
  test::run(GENERATE(test::eager, test::recorded), queue,
            [&] { queue.parallel_for(sycl::nd_range<1>{32, 32}, kernel); });
  for (int id = 0; id < 32; ++id) CHECK(values[id] == 6 * (5 + id % 3));
  test::check_error(sycl::errc::nd_range, "32",
                    [&] { queue.parallel_for(sycl::nd_range<1>{16, 16}, kernel); });
  CHECK(host_calls == 1);
}
