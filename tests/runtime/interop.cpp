// Memory, streams and events are shared with the CUDA runtime, on any thread.
#define SHEAF_KEEP_NATIVE_EVENTS
#include "runtime/fixtures.hpp"

#include <cuda_runtime_api.h>

namespace {

constexpr auto cuda = sycl::backend::ext_oneapi_cuda;

} // namespace

TEST_CASE("an in-order queue has one stream, which cudart can use on another thread") {
  sycl::queue queue = test::queue();
  auto* memory = sycl::malloc_device<char>(4, queue);
  const cudaStream_t stream = sycl::get_native<cuda>(queue);
  queue.memset(memory, 1, 4);
  CHECK(std::async(std::launch::async, [&] { return cudaMemsetAsync(memory, 2, 2, stream); }).get() ==
        cudaSuccess);
  std::array<char, 4> result{};
  queue.copy(memory, result.data(), 4).wait();
  CHECK(result == std::array<char, 4>{2, 2, 1, 1});
  CHECK(sycl::get_native<cuda>(queue) == stream);
  sycl::free(memory, queue);
}

TEST_CASE("native streams, events and memory can be adopted") {
  sycl::queue own = test::queue();
  cudaStream_t stream = nullptr;
  cudaEvent_t recorded = nullptr;
  void* memory = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  REQUIRE(cudaEventCreate(&recorded) == cudaSuccess);
  constexpr std::size_t size = 64 << 20;
  REQUIRE(cudaMalloc(&memory, size) == cudaSuccess);
  CHECK(sycl::get_pointer_type(memory, own.get_context()) == sycl::usm::alloc::device);
  {
    sycl::queue adopted = sycl::make_queue<cuda>(stream, own.get_context());
    CHECK(sycl::get_native<cuda>(adopted) == stream);
    const sycl::event first = own.memset(memory, 1, size);
    CHECK(cudaStreamWaitEvent(stream, sycl::get_native<cuda>(first)) == cudaSuccess);
    adopted.memset(memory, 2, size);
    CHECK(cudaEventRecord(recorded, stream) == cudaSuccess);
    char last = 0;
    own.copy(static_cast<char*>(memory) + size - 1, &last, 1,
             sycl::make_event<cuda>(recorded, own.get_context()))
        .wait();
    CHECK(last == 2);
    CHECK(sycl::get_native<cuda>(sycl::make_event<cuda>(recorded, own.get_context())) == recorded);
    CHECK(sycl::get_native<cuda>(sycl::detail::event_from_native(cuda, recorded, own.get_context())) !=
          recorded);
  }
  CHECK(cudaEventDestroy(recorded) == cudaSuccess);
  CHECK(cudaStreamDestroy(stream) == cudaSuccess);
  CHECK(cudaFree(memory) == cudaSuccess);
}

TEST_CASE("a native command that allocates in an updatable graph is refused with the reason") {
  sycl::queue queue = test::queue();
  sycl::ext::oneapi::experimental::command_graph graph{queue};
  graph.add([](sycl::handler& group) {
    group.ext_codeplay_enqueue_native_command([](const sycl::interop_handle& native) {
      void* memory = nullptr;
      CHECK(cudaMallocAsync(&memory, 64, native.get_native_queue()) == cudaSuccess);
      CHECK(cudaFreeAsync(memory, native.get_native_queue()) == cudaSuccess);
    });
  });
  test::check_error(sycl::errc::feature_not_supported, "cannot allocate or free",
                    [&] { graph.finalize(sycl::ext::oneapi::experimental::property::graph::updatable{}); });
}

TEST_CASE("inside a native command, its queue and no other gives the command's stream") {
  sycl::queue queue{test::device()};
  const sycl::queue other{test::device()};
  const cudaStream_t own_stream = sycl::get_native<cuda>(queue);
  const cudaStream_t other_stream = sycl::get_native<cuda>(other);
  std::atomic<int> right = 0;
  for (int i = 0; i < 8; ++i)
    queue.submit([&](sycl::handler& group) {
      group.ext_codeplay_enqueue_native_command([&](const sycl::interop_handle& native) {
        right += int(sycl::get_native<cuda>(queue) == native.get_native_queue<cuda>() &&
                     sycl::get_native<cuda>(other) == other_stream);
      });
    });
  queue.wait_and_throw();
  CHECK(right == 8);
  CHECK(sycl::get_native<cuda>(queue) == own_stream);
}

TEST_CASE("host tasks and native commands get a buffer's device memory") {
  sycl::queue queue{test::device()};
  const bool is_native_command = GENERATE(false, true);
  std::vector<char> data(4, 1);
  sycl::buffer buffer{data};
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor bytes{buffer, group, sycl::range{2}, sycl::id{2}};
    const auto set = [=](const sycl::interop_handle& native) {
      auto* start = reinterpret_cast<char*>(native.get_native_mem<cuda>(bytes));
      cudaMemsetAsync(start + 2, 7, 2, native.get_native_queue<cuda>());
    };
    is_native_command ? group.ext_codeplay_enqueue_native_command(set) : group.host_task(set);
  });
  CHECK(test::contents(buffer) == std::vector<char>{1, 1, 7, 7});
}

TEST_CASE("an adopted stream may be destroyed with its queue, while its work goes on") {
  sycl::queue own = test::queue();
  constexpr std::size_t size = 1 << 28;
  auto* memory = sycl::malloc_device<char>(size, own);
  cudaStream_t stream = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  sycl::event filled;
  {
    sycl::queue adopted = sycl::make_queue<cuda>(stream, own.get_context());
    for (int value = 1; value <= 100; ++value) filled = adopted.memset(memory, value, size);
  }
  CHECK(cudaStreamDestroy(stream) == cudaSuccess);
  char last = 0;
  own.copy(memory + size - 1, &last, 1, filled).wait_and_throw();
  CHECK(last == 100);
  sycl::free(memory, own);
}

TEST_CASE("another thread's capture neither disturbs Sheaf nor is spoilt by it") {
  namespace graphs = sycl::ext::oneapi::experimental;
  std::promise<void> begun, done;
  auto capturing = std::async(std::launch::async, [&begun, stop = done.get_future()] {
    cudaStream_t stream = nullptr;
    cudaGraph_t captured = nullptr;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    begun.set_value();
    stop.wait_for(std::chrono::seconds(30));
    return cudaStreamEndCapture(stream, &captured);
  });
  begun.get_future().wait();
  {
    sycl::queue queue{test::device(),
                      {sycl::property::queue::in_order{}, sycl::property::queue::enable_profiling{}}};
    std::vector<sycl::long3> data(1 << 20);
    sycl::buffer buffer{data};
    const sycl::event filled = queue.fill(buffer.get_access(), sycl::long3{1, 2, 3});
    while (!test::is_complete(filled)) std::this_thread::yield();
    CHECK(filled.get_profiling_info<sycl::info::event_profiling::command_end>() > 0);
    auto* pinned = sycl::malloc_host<char>(1 << 25, queue);
    graphs::command_graph graph{queue};
    graph.add([&](sycl::handler& group) { group.memset(pinned, 9, 1); });
    queue.ext_oneapi_graph(graph.finalize());
    queue.wait_and_throw();
    CHECK(pinned[0] == 9);
    CHECK(sycl::host_accessor{buffer}[12345].z() == 3);
    sycl::free(pinned, queue);
  }
  done.set_value();
  CHECK(capturing.get() == cudaSuccess);
}

TEST_CASE("a recorded command keeps the priority of its queue") {
  sycl::queue plain = test::queue();
  sycl::queue urgent{test::device(), sycl::ext::oneapi::property::queue::priority_high{}};
  sycl::ext::oneapi::experimental::command_graph graph{plain};
  graph.begin_recording({plain, urgent});
  std::array<int, 2> priorities{1, 1};
  for (const int index : {0, 1})
    (index == 0 ? plain : urgent).submit([&](sycl::handler& group) {
      group.ext_codeplay_enqueue_native_command([&, index](const sycl::interop_handle& native) {
        cudaStreamGetPriority(native.get_native_queue<cuda>(), &priorities.at(index));
      });
    });
  graph.end_recording();
  plain.ext_oneapi_graph(graph.finalize()).wait_and_throw();
  std::array<int, 2> least_and_greatest{};
  REQUIRE(cudaDeviceGetStreamPriorityRange(least_and_greatest.data(), &least_and_greatest[1]) == cudaSuccess);
  CHECK(priorities == least_and_greatest);
}
