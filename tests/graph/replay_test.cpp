// What running an executable does: order, buffers, host tasks, sub-graphs and memory.
#include "fixture.hpp"
#include "support/plugin_probe.hpp"

#include <numeric>

#include <malloc.h>
#include <unistd.h>

namespace {
constexpr sycl::specialization_id<int> factor{1};
constexpr auto device_memory = sycl::usm::alloc::device;
} // namespace

TEST_CASE_METHOD(graph_fixture, "host tasks run at each replay, and the event covers every branch") {
  const node root = graph.add(append_digit(1));
  const node task = graph.add(
      [&](handler& group) { group.host_task([this] { values[0] = values[0] * 10 + 2; }); }, depends_on(root));
  graph.add(append_digit(3), depends_on(task));
  int slow_runs = 0;
  graph.add([&](handler& group) { group.host_task([&] { ::usleep(20'000), ++slow_runs; }); });

  const auto executable = graph.finalize();
  unordered.ext_oneapi_graph(executable);
  unordered.ext_oneapi_graph(executable);
  queue.ext_oneapi_graph(executable).wait();
  CHECK(values[0] == 123123123);
  CHECK(slow_runs == 3);
}

TEST_CASE_METHOD(graph_fixture,
                 "a graph keeps its buffers alive, current and in order, and writes them back") {
  std::vector<int> host(count, 1);
  std::optional<graphs::command_graph<graphs::graph_state::executable>> executable;
  {
    sycl::buffer buffer{host};
    graphs::command_graph local{queue};
    const auto triple = [&](handler& group) {
      const sycl::accessor all{buffer, group};
      group.parallel_for(count, [=](sycl::id<1> i) { all[i] *= 3; });
    };
    local.add(triple);
    local.add([&](handler& group) {
      group.host_task([all = sycl::accessor{buffer, group, sycl::read_write_host_task}] { ++all[0]; });
    });
    local.add(triple);
    executable = local.finalize();

    gate busy(queue);
    queue.ext_oneapi_graph(*executable);
    unordered.submit(triple);
    busy.open();
    const sycl::host_accessor between{buffer};
    CHECK(between[0] == 36);
    between[1] = 2;
  }
  queue.ext_oneapi_graph(*executable);
  executable.reset();
  CHECK(std::vector(host.begin(), host.begin() + 3) == std::vector{327, 18, 243});
}

TEST_CASE_METHOD(graph_fixture,
                 "a buffer's first upload comes before its first replay, however busy the device") {
  constexpr int size = 1 << 20;
  const std::vector<int> ones(size, 1);
  sycl::buffer<int> buffer{ones.data(), size};
  graphs::command_graph local{queue};
  local.add([&](handler& group) {
    const sycl::accessor all{buffer, group};
    group.parallel_for(size, [=](sycl::id<1> i) { all[i] += 2; });
  });
  const auto executable = local.finalize();
  for (sycl::queue* each : {&queue, &unordered})
    each->single_task([cell = values + (each == &queue ? 0 : 1)] {
      unsigned state = *cell;
      for (unsigned i = 0; i < 5'000'000; ++i) state = state * state + i;
      *cell = static_cast<int>(state);
    });
  queue.ext_oneapi_graph(executable);
  unordered.ext_oneapi_graph(executable);
  const sycl::host_accessor result{buffer, sycl::read_only};
  CHECK(std::count(result.begin(), result.end(), 5) == size);
}

TEST_CASE_METHOD(graph_fixture, "boxes of buffers and 2-D USM are copied and filled exactly") {
  std::vector<int> input(24), output(8), middle(60, -1);
  std::iota(input.begin(), input.end(), 0);
  {
    sycl::buffer<int, 3> small{sycl::range{2, 3, 4}}, large{middle.data(), sycl::range{3, 4, 5}};
    sycl::buffer<int, 2> flat{sycl::range{3, 5}};
    graphs::command_graph local{queue};
    const sycl::range<3> box{2, 2, 2};
    local.add(
        [&](handler& group) { group.copy(input.data(), sycl::accessor{small, group, sycl::write_only}); });
    local.add([&](handler& group) {
      group.copy(sycl::accessor{small, group, box, sycl::id{0, 1, 2}, sycl::read_only},
                 sycl::accessor{large, group, box, sycl::id{1, 1, 3}, sycl::write_only});
    });
    local.add([&](handler& group) { group.update_host(sycl::accessor{large, group, sycl::read_only}); });
    local.add([&](handler& group) {
      group.copy(sycl::accessor{large, group, box, sycl::id{1, 1, 3}, sycl::read_only},
                 sycl::accessor{flat, group, sycl::range{2, 4}, sycl::id{1, 1}, sycl::write_only});
    });
    local.add([&](handler& group) {
      group.copy(sycl::accessor{flat, group, sycl::range{2, 4}, sycl::id{1, 1}, sycl::read_only},
                 output.data());
    });
    const node filled = local.add([&](handler& group) { group.ext_oneapi_fill2d(values, 4, 5, 2, 2); });
    local.add([&](handler& group) { group.ext_oneapi_copy2d(values, 4, values + 8, 3, 2, 2); },
              depends_on(filled));
    replay(local.finalize());
    CHECK(middle[28] == 6);
    CHECK(std::count(middle.begin(), middle.end(), -1) == 52);
  }
  CHECK(output == std::vector{6, 7, 10, 11, 18, 19, 22, 23});
  CHECK(std::vector(values, values + 14) == std::vector{5, 5, 0, 0, 5, 5, 0, 0, 5, 5, 0, 5, 5, 0});
}

TEST_CASE_METHOD(graph_fixture, "reductions and specialization constants replay, also side by side") {
  for (int index = 0; index < 4; ++index)
    graph.add([&](handler& group) {
      group.set_specialization_constant<factor>(index + 1);
      group.parallel_for(100'000, sycl::reduction(values + index, sycl::plus<>()),
                         [](sycl::id<1>, auto& sum, sycl::kernel_handler constants) {
                           sum += constants.get_specialization_constant<factor>();
                         });
    });
  replay(graph.finalize(), 3);
  CHECK(std::vector(values, values + 4) == std::vector{300'000, 600'000, 900'000, 1'200'000});
}

TEST_CASE_METHOD(graph_fixture, "on the CPU, a reduction is right again after a replay that faulted") {
  if (!queue.get_device().is_cpu()) return; // a fault takes a GPU away for good
  graph.add([&](handler& group) {
    group.parallel_for(
        100'000, sycl::reduction(values, sycl::plus<>(), sycl::property::reduction::initialize_to_identity{}),
        [faults = values + 1](sycl::id<1> i, auto& sum) {
          if (*faults != 0 && i == 99'999) __builtin_trap();
          sum += 1;
        });
  });
  const auto executable = graph.finalize();
  values[1] = 1;
  CHECK_THROWS_AS(replay(executable), sycl::exception);
  values[1] = 0;
  replay(executable);
  CHECK(values[0] == 100'000);
}

TEST_CASE_METHOD(graph_fixture, "a stream prints at each replay") {
  graph.add([&](handler& group) {
    const sycl::stream out(256, 64, group);
    group.single_task([=, cell = values] { out << "run " << ++*cell << sycl::endl; });
  });
  std::FILE* captured = std::tmpfile();
  (void)std::fflush(stdout);
  const int original = ::dup(STDOUT_FILENO);
  ::dup2(::fileno(captured), STDOUT_FILENO);
  replay(graph.finalize(), 2);
  (void)std::fflush(stdout);
  ::dup2(original, STDOUT_FILENO);
  ::close(original);
  std::array<char, 64> text{};
  CHECK(::pread(::fileno(captured), text.data(), text.size() - 1, 0) > 0);
  (void)std::fclose(captured);
  CHECK(text.data() == std::string("run 1\nrun 2\n"));
}

TEST_CASE_METHOD(graph_fixture, "a replay waits for ordinary events, and outlives its executable") {
  gate first(unordered);
  const sycl::event ordinary = unordered.fill(values, 4, 1, first.event);
  record(queue, [&] {
    queue.submit([&](handler& group) {
      group.depends_on(ordinary);
      append_digit(2)(group);
    });
  });
  sycl::event done = queue.ext_oneapi_graph(graph.finalize());
  CHECK(done.get_info<sycl::info::event::command_execution_status>() !=
        sycl::info::event_command_status::complete);
  first.open();
  done.wait();
  CHECK(values[0] == 42);
}

TEST_CASE_METHOD(graph_fixture,
                 "a destruction callback comes after all that could run the graph's commands") {
  enum holder { executable, run, parent, loop, updated };
  const holder last = GENERATE(executable, run, parent, loop, updated);
  std::promise<int> called;
  std::future<int> seen = called.get_future();
  std::optional<graphs::command_graph<graphs::graph_state::executable>> kept;
  std::optional<gate> closed;
  {
    graphs::command_graph<> own{queue};
    own.add(append_digit(4));
    const auto step = own.finalize();
    own.set_destruction_callback([](std::promise<int>& out, const int* cell) { out.set_value(*cell); },
                                 std::move(called), values);
    graphs::command_graph<> outer{queue};
    if (last == parent) outer.add([&](handler& group) { group.ext_oneapi_graph(step); });
    values[1] = 1;
    if (last == loop) outer.add([&](handler& group) { group.ext_sheaf_graph_if(step, values + 1); });
    if (last == updated) outer.add(append_digit(9));
    kept = last == executable || last == run ? step : outer.finalize(graphs::property::graph::updatable{});
    if (last == updated) kept->update(own);
  }
  const auto has_come = [&](int milliseconds) {
    return seen.wait_for(std::chrono::milliseconds(milliseconds)) == std::future_status::ready;
  };
  if (last == run) closed.emplace(queue);
  queue.ext_oneapi_graph(*kept);
  if (last == run) kept.reset();
  CHECK_FALSE(has_come(20));
  if (closed) closed->open();
  queue.wait_and_throw();
  kept.reset();
  REQUIRE(has_come(last == run ? 20'000 : 0));
  CHECK(seen.get() == 4);
}

TEST_CASE_METHOD(graph_fixture, "a parent owns its sub-graphs") {
  record(queue, [&] {
    graphs::command_graph child{queue};
    child.add(append_digit(2), depends_on(child.add(append_digit(1))));
    child.add(append_digit(7, 1));
    const auto executable = child.finalize();
    queue.ext_oneapi_graph(executable);
    queue.submit(append_digit(3));
    graphs::execute_graph(queue, executable);
    queue.ext_oneapi_graph(graphs::command_graph{queue}.finalize());
    queue.submit(append_digit(4));
    unordered.ext_oneapi_graph(executable).wait();
  });
  CHECK(graph.get_nodes().front().get_type() == node_type::subgraph);
  replay(graph.finalize());
  CHECK(std::vector(values, values + 2) == std::vector{12123124, 777});
}

TEST_CASE_METHOD(graph_fixture,
                 "a native command is captured where there are native graphs, and otherwise replayed") {
  int calls = 0;
  bool captured = false;
  graph.add([&](handler& group) {
    group.ext_codeplay_enqueue_native_command([&](const sycl::interop_handle& native) {
      ++calls;
      captured = native.ext_codeplay_has_graph();
    });
  });
  CHECK(graph.get_nodes().front().get_type() == node_type::native_command);
  replay(graph.finalize(), 3);
  CHECK(captured == queue.get_device().is_gpu());
  CHECK(calls == (captured ? 1 : 3));
}

TEST_CASE_METHOD(graph_fixture, "profiling spans the whole graph, if it was asked for") {
  namespace profile = sycl::info::event_profiling;
  sycl::queue timed{queue.get_device(), sycl::property::queue::enable_profiling{}};
  const node task = graph.add([](handler& group) { group.host_task([] { ::usleep(5000); }); },
                              depends_on(graph.add(append_digit(1))));
  graph.add(append_digit(2), depends_on(task));
  const sycl::event run = timed.ext_oneapi_graph(graph.finalize(graphs::property::graph::enable_profiling{}));
  CHECK(run.get_profiling_info<profile::command_end>() >=
        run.get_profiling_info<profile::command_start>() + 4'000'000);
  CHECK_THROWS_AS(timed.ext_oneapi_graph(graph.finalize()).get_profiling_info<profile::command_end>(),
                  sycl::exception);
  timed.wait();
}

TEST_CASE_METHOD(graph_fixture, "a graph owns its allocations, and reuses those that are sure to be free") {
  std::vector<void*> addresses;
  record(queue, [&] {
    for (int round = 1; round <= 2; ++round) {
      int* own = static_cast<int*>(graphs::async_malloc(queue, device_memory, 1024));
      queue.fill(own, round, 256);
      queue.copy(own + 255, values + round, 1);
      graphs::async_free(queue, own);
      addresses.push_back(own);
    }
    check_error(errc::invalid, "not a live async_malloc", [&] { graphs::async_free(queue, addresses[0]); });
    check_error(errc::invalid, "only device memory",
                [&] { graphs::async_malloc(queue, sycl::usm::alloc::host, 8); });
  });
  const graphs::memory_pool zeroed{queue, device_memory, graphs::properties{graphs::zero_init{}}};
  graph.add([&](handler& group) { addresses.push_back(graphs::async_malloc(group, device_memory, 1024)); });
  const node cleared = graph.add(
      [&](handler& group) { addresses.push_back(graphs::async_malloc_from_pool(group, 4, zeroed)); });
  graph.add(
      [&](handler& group) {
        group.single_task([runs = static_cast<int*>(addresses[3]), cell = values] { *cell = ++*runs; });
      },
      depends_on(cleared));
  CHECK(addresses[1] == addresses[0]);
  CHECK(addresses[2] != addresses[0]);
  CHECK(sycl::get_pointer_type(addresses[0], queue.get_context()) == device_memory);
  {
    auto executable = finalize_updatable();
    CHECK(executable.get_required_mem_size() == 2052);
    check_error(errc::invalid, "one executable at a time", [&] { graph.finalize(); });
    check_error(errc::invalid, "owns allocations", [&] { executable.update(graph); });
    check_error(errc::invalid, "async_malloc cannot be updated", [&] { executable.update(cleared); });
    check_error(errc::invalid, "owns allocations", [&] {
      graphs::command_graph{queue}.add([&](handler& group) { group.ext_oneapi_graph(executable); });
    });
    replay(executable, 5);
    CHECK(std::vector(values, values + 3) == std::vector{5, 1, 2});
  }
  replay(graph.finalize());
  CHECK(values[0] == 1);
}

TEST_CASE_METHOD(graph_fixture, "a pool reuses memory only when the order allows") {
  const graphs::memory_pool pool{queue, device_memory, graphs::properties{graphs::maximum_size{2048}}};
  gate busy(queue);
  void* first = graphs::async_malloc_from_pool(queue, 1024, pool);
  graphs::async_free(queue, first);
  void* elsewhere = graphs::async_malloc_from_pool(unordered, 1024, pool);
  CHECK(elsewhere != first);
  // A larger block would hide an overrun from AddressSanitizer.
  constexpr std::size_t fitting = __has_feature(address_sanitizer) ? 1024 : 1000;
  CHECK(graphs::async_malloc_from_pool(queue, fitting, pool) == first);
  CHECK(pool.get_used_size_current() == 2048);
  check_error(errc::memory_allocation, "at most 2048",
              [&] { graphs::async_malloc_from_pool(queue, 1, pool); });
  check_error(errc::invalid, "not a live async_malloc", [&] { graphs::async_free(queue, values); });
  graphs::async_free(queue, first);
  graphs::async_free(unordered, elsewhere);
  busy.open();
  queue.wait();
  unordered.wait();
  graphs::async_free(queue, graphs::async_malloc_from_pool(queue, 2048, pool));
  CHECK(pool.get_reserved_size_current() == 2048);
  CHECK(pool.get_used_size_current() == 0);

  check_error(errc::memory_allocation, "no room",
              [&] { graphs::async_malloc(queue, device_memory, std::size_t{1} << 60); });
  auto* shared = static_cast<int*>(graphs::async_malloc(queue, sycl::usm::alloc::shared, sizeof(int)));
  queue.fill(shared, 6, 1).wait();
  CHECK(*shared == 6);
  graphs::async_free(queue, shared);
}

TEST_CASE_METHOD(graph_fixture,
                 "a pool's maximum counts what is in use, whatever the sizes that were freed") {
  constexpr std::size_t most = 4096; // ints
  const graphs::memory_pool pool{queue, device_memory,
                                 graphs::properties{graphs::maximum_size{most * sizeof(int)}}};
  gate busy(queue);
  int round = 0;
  for (const std::vector<std::size_t>& counts : {std::vector{most},
                                                 std::vector(8, most / 8),
                                                 {most},
                                                 {most / 4 * 3, most / 4},
                                                 {most / 2, most / 2}}) {
    std::vector<int*> blocks;
    for (const std::size_t ints : counts) {
      blocks.push_back(static_cast<int*>(graphs::async_malloc_from_pool(queue, ints * sizeof(int), pool)));
      queue.fill(blocks.back(), static_cast<int>(blocks.size()), ints);
    }
    check_error(errc::memory_allocation, "at most 16384",
                [&] { graphs::async_malloc_from_pool(queue, 1, pool); });
    CHECK(pool.get_reserved_size_current() == most * sizeof(int));
    for (int* block : blocks) {
      queue.single_task([block, sum = values + round] { *sum += *block; });
      graphs::async_free(queue, block);
    }
    ++round;
  }
  busy.open();
  queue.wait_and_throw();
  CHECK(std::vector(values, values + 5) == std::vector{1, 36, 1, 3, 3});
}

TEST_CASE_METHOD(graph_fixture, "a large graph reuses its allocations, along a chain and across a barrier") {
  sycl::queue& source = GENERATE(false, true) ? queue : unordered;
  std::vector<void*> blocks(2000);
  record(source, [&] {
    for (int wave = 0; wave < 3; ++wave) {
      for (void*& block : blocks) block = graphs::async_malloc(source, device_memory, 64);
      source.ext_oneapi_submit_barrier();
      for (void* block : blocks) graphs::async_free(source, block);
      source.ext_oneapi_submit_barrier();
    }
  });
  CHECK(graph.finalize().get_required_mem_size() == 64 * blocks.size());
}

TEST_CASE_METHOD(graph_fixture, "finalizing and destroying in a loop leaves memory flat") {
  record(queue, [&] {
    for (int i = 0; i < 20; ++i)
      queue.parallel_for(1000, sycl::reduction(values, sycl::plus<>()),
                         [](sycl::id<1>, auto& sum) { sum += 1; });
  });
  const auto heap_after = [&](int rounds) {
    for (int i = 0; i < rounds; ++i) replay(graph.finalize());
    return ::mallinfo2().uordblks;
  };
  const std::size_t warm = heap_after(50);
  CHECK(heap_after(300) <= warm + 256 * 1024);
  CHECK(values[0] == 350 * 20 * 1000);
}

TEST_CASE_METHOD(graph_fixture, "whichever plugin call fails, the graph stays usable") {
  graphs::dynamic_parameter digit(1);
  const node kernel = graph.add([&](handler& group) {
    group.set_arg(1, digit);
    group.single_task([cell = values, value = 1] { *cell = value; });
  });
  const test::plugin_probe probe{queue.get_device()};
  for (int call = 1;; ++call) {
    auto executable = finalize_updatable();
    replay(executable);
    digit.update(call + 1);
    probe.fail_call(call);
    try {
      finalize_updatable();
      executable.update(kernel);
      replay(executable);
      CHECK_FALSE(probe.has_failed());
      break;
    } catch (const sycl::exception& error) {
      CHECK_THAT(error.what(), test::contains(probe.failure_text));
    }
    executable.update(kernel);
    replay(executable);
    CHECK(values[0] == call + 1);
  }
  probe.reset();
}
