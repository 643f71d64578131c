#include "graph/fixture.hpp"
#include "support/files.hpp"
#include "support/fusion_watch.hpp"

#include <cstring>
#include <filesystem>
#include <numeric>
#include <thread>

#include <malloc.h>

namespace {

using graphs::property::graph::enable_fusion;
using test::fusion_watch;

struct fusion_fixture : graph_fixture {
  static constexpr std::size_t length = 40'000; // more than one work-group can run
  static constexpr std::size_t arrays = 6;

  fusion_fixture() { reset(); }
  fusion_fixture(const fusion_fixture&) = delete;
  ~fusion_fixture() { sycl::free(a, queue); }

  void reset() {
    std::vector<float> start(arrays * length);
    for (std::size_t i = 0; i < start.size(); ++i) start[i] = 0.1F + float(i * 7919 % 1013) / 997;
    queue.copy(start.data(), a, start.size()).wait();
  }

  std::vector<std::uint32_t> bits() {
    std::vector<std::uint32_t> all(arrays * length);
    queue.memcpy(all.data(), a, all.size() * sizeof(float)).wait_and_throw();
    return all;
  }

  // Checks that two replays leave the bits that two eager runs do. Gives the number of fused launches.
  template <class Submit> int fused_launches(Submit submit) {
    reset();
    submit();
    submit();
    const std::vector<std::uint32_t> expected = bits();
    reset();
    graph = graphs::command_graph<>{queue};
    record(queue, submit);
    fusion_watch::launches = 0;
    replay(graph.finalize(enable_fusion{}), 2);
    CHECK((bits() == expected));
    CHECK(fusion_watch::failures == 0);
    return fusion_watch::launches;
  }

  std::string picture() const {
    const auto path =
        std::filesystem::temp_directory_path() / ("fusion-" + std::to_string(getpid()) + ".dot");
    graph.print_graph(path);
    const std::string text = test::read_file(path);
    std::filesystem::remove(path);
    return text;
  }

  // Checks that the graph is one launch.
  template <class Submit> void check_fused(Submit submit) {
    CHECK(fused_launches(submit) == 1);
    CHECK_THAT(picture(), !test::contains("not fused"));
  }

  template <class Submit> void check_refused(const std::string& reason, Submit submit) {
    CHECK(fused_launches(submit) == 0);
    CHECK_THAT(picture(), test::contains(reason));
  }

  void blend(float* out, const float* in, std::size_t items = length, float share = 0.5F) {
    queue.parallel_for(items, [=](sycl::id<1> i) { out[i] = share * in[i] + 0.25F; });
  }

  fusion_watch watch{queue.get_device()};
  float* a = sycl::malloc_device<float>(arrays * length, queue);
  float *b = a + length, *c = b + length, *d = c + length, *e = d + length, *f = e + length;
};

} // namespace

TEST_CASE_METHOD(fusion_fixture, "what people write is fused") {
  SECTION("a product and a sum, which must not become one multiply-add") {
    check_fused([&, a = a, b = b, c = c] {
      queue.parallel_for(length, [=](sycl::id<1> i) { c[i] = a[i] * b[i]; });
      queue.parallel_for(length, [=](sycl::id<1> i) { a[i] = c[i] + b[i]; });
      queue.parallel_for(length, [=](sycl::id<1> i) { b[i] = a[i] * b[i] - c[i] * 0.3F + a[i] * a[i]; });
    });
  }
  SECTION("maths functions, tables and doubles") {
    check_fused([&, a = a, b = b, c = c] {
      queue.parallel_for(length, [=](sycl::id<1> i) { c[i] = sycl::sin(1e6F * a[i]) / sycl::sqrt(b[i]); });
      queue.parallel_for(length, [=](sycl::id<1> i) {
        static constexpr float table[] = {1.5F, 2.5F, 0.5F};
        a[i] = float(sycl::exp(double(c[i]) / 3)) * table[i % 3] + sycl::tanh(c[i]);
      });
    });
  }
  SECTION("ranges of one, two and three dimensions") {
    check_fused([&, a = a, b = b, c = c] {
      blend(b, a);
      queue.parallel_for(sycl::range{200, 200}, [=](sycl::id<2> i) { b[i[0] * 200 + i[1]] += float(i[0]); });
      queue.parallel_for(sycl::range{10, 40, 100}, [=](sycl::item<3> item) {
        c[item.get_linear_id()] = b[item.get_linear_id()] + float(item[1]);
      });
    });
  }
  SECTION("nd_ranges with a bounds test") {
    check_fused([&, a = a, b = b, c = c] {
      constexpr int used = length - 77;
      queue.parallel_for(sycl::nd_range<1>{40'192, 256}, [=](sycl::nd_item<1> item) {
        const int i = int(item.get_global_id(0));
        if (i < used) b[i] = 2 * a[i];
      });
      queue.parallel_for(sycl::nd_range<1>{40'064, 128}, [=](sycl::nd_item<1> item) {
        const int i = int(item.get_group(0) * item.get_local_range(0) + item.get_local_id(0));
        if (i >= used) return;
        c[i] = b[i] + 1;
      });
    });
  }
  SECTION("vectors and members of structs") {
    check_fused([&, pairs = reinterpret_cast<sycl::float2*>(a), c = c] {
      queue.parallel_for(length, [=](sycl::id<1> i) { pairs[i] = pairs[i] * 0.5F + 1; });
      queue.parallel_for(length, [=](sycl::id<1> i) { c[i] = pairs[i].x() - pairs[i].y(); });
    });
  }
  SECTION("fills and copies between kernels") {
    check_fused([&] {
      queue.fill(a, 3.0F, length);
      blend(b, a);
      queue.copy(b, c, length);
      queue.memset(b, 0, length * sizeof(float));
      blend(d, c);
    });
  }
  SECTION("a reduction at the end") {
    check_fused([&, b = b, c = c] {
      blend(b, a);
      queue.parallel_for(length, sycl::reduction(c, sycl::plus<>()),
                         [=](sycl::id<1> i, auto& sum) { sum += b[i] * b[i]; });
    });
  }
  SECTION("small independent kernels") {
    check_fused([&, c = c] {
      blend(a, a, 100);
      blend(b, b, 3000);
      queue.single_task([=] { *c += 1; });
    });
  }
  SECTION("short stencils, behind barriers of one work-group") {
    check_fused([&] {
      for (int step = 0; step < 10; ++step)
        queue.parallel_for(1000, [in = step % 2 == 0 ? a : b, out = step % 2 == 0 ? b : a](sycl::id<1> i) {
          out[i] = 0.5F * (in[(i + 999) % 1000] + in[(i + 1) % 1000]);
        });
    });
  }
}

TEST_CASE_METHOD(fusion_fixture, "kernels with accessors are fused, and their buffers stay current") {
  sycl::buffer<int, 2> first{sycl::range{150, 200}}, second{sycl::range{150, 200}};
  record(unordered, [&] {
    unordered.submit([&](handler& group) {
      group.parallel_for(first.get_range(),
                         [cells = sycl::accessor{first, group}](sycl::id<2> i) { cells[i] += int(i[1]); });
    });
    unordered.submit([&](handler& group) {
      const sycl::accessor in{first, group, sycl::read_only};
      const sycl::accessor out{second, group, sycl::write_only, sycl::no_init};
      group.parallel_for(first.get_range(), [=](sycl::id<2> i) { out[i] = 2 * in[i]; });
    });
  });
  const auto executable = graph.finalize(graphs::property::graph::require_fusion{});
  CHECK(fusion_watch::launches == 1);
  for (const int start : {5, 9}) {
    std::fill_n(&sycl::host_accessor{first}[0][0], first.size(), start);
    replay(executable, 2);
    CHECK(sycl::host_accessor{second}[149][199] == 2 * (start + 2 * 199));
  }
}

TEST_CASE_METHOD(fusion_fixture, "what is not proved safe stays apart, with its reason") {
  check_refused("touches what another item", [&] {
    blend(b, a);
    blend(d, b + 1);
  });
  check_refused("touches what another item", [&] {
    blend(d, b + 1);
    blend(b, a);
  });
  check_refused("not a linear function", [&, b = b, c = c] {
    blend(b, a);
    queue.parallel_for(length, [=](sycl::id<1> i) { c[i] = b[i * i % length]; });
  });
  check_refused("barrier", [&, b = b] {
    blend(b, a);
    queue.parallel_for(sycl::nd_range<1>{length, 64}, [=](sycl::nd_item<1> item) {
      b[item.get_global_id(0)] = sycl::group_broadcast(item.get_group(), b[item.get_global_id(0)]);
    });
  });
  check_refused("a reduction comes before it", [&, a = a, c = c] {
    queue.parallel_for(length, sycl::reduction(c, sycl::plus<>()),
                       [=](sycl::id<1> i, auto& sum) { sum += a[i]; });
    blend(d, e);
  });
}

TEST_CASE_METHOD(fusion_fixture, "memory of the graph's own is right until its last reader") {
  const bool is_read_later = GENERATE(false, true);
  CHECK(fused_launches([&] {
          auto* own = static_cast<float*>(
              graphs::async_malloc(queue, sycl::usm::alloc::device, length * sizeof(float)));
          blend(own, a);
          blend(b, own);
          if (is_read_later) blend(c, own + 1, length - 1);
          graphs::async_free(queue, own);
        }) == 1);
}

TEST_CASE_METHOD(fusion_fixture, "an update is proved again") {
  const auto chain = [&](const float* second_input, float share) {
    blend(b, a, length, share);
    blend(d, second_input);
  };
  const auto recorded = [&](const float* second_input, float share) {
    graph = graphs::command_graph<>{queue};
    record(queue, [&] { chain(second_input, share); });
    return graph;
  };
  auto executable = recorded(b, 1).finalize({graphs::property::graph::updatable{}, enable_fusion{}});
  for (const auto& [input, is_fused] :
       {std::pair{b, true}, {b + 1, false}, {e, true}, {b - 3, false}, {b, true}}) {
    reset();
    chain(input, 0.7F);
    const std::vector<std::uint32_t> expected = bits();
    reset();
    fusion_watch::launches = 0;
    executable.update(recorded(input, 0.7F));
    replay(executable);
    CHECK((bits() == expected));
    CHECK((fusion_watch::launches > 0) == is_fused);
  }
}

TEST_CASE_METHOD(fusion_fixture,
                 "a graph comes to run fused by itself, unless it is profiled or that fails") {
  record(queue, [&, values = values] {
    for (const int step : {1, 2}) queue.parallel_for(count, [=](sycl::id<1> i) { values[i] += step; });
  });
  int runs = 0;
  const auto replay_until = [&](const auto& executable, const std::atomic<int>& counter) {
    for (; counter == 0 && runs < 20'000; ++runs) {
      replay(executable);
      std::this_thread::sleep_for(std::chrono::milliseconds{1});
    }
    replay(executable, 2);
    runs += 2;
    CHECK(counter == 1);
  };
  SECTION("by itself") { replay_until(graph.finalize(), fusion_watch::launches); }
  SECTION("a failure") {
    fusion_watch::refuses_loads = true;
    replay_until(graph.finalize(), fusion_watch::failures);
  }
  SECTION("profiled") {
    replay(graph.finalize({graphs::property::graph::enable_profiling{}, enable_fusion{}}), runs = 3);
    CHECK(fusion_watch::launches == 0);
  }
  CHECK(std::count(values, values + count, 3 * runs) == count);
}

TEST_CASE_METHOD(fusion_fixture, "fused graphs that are made and destroyed leave no memory behind") {
  constexpr int rounds = 10'000;
  const auto make_and_run = [&](int times) {
    for (int round = 0; round < times; ++round) {
      graph = graphs::command_graph<>{queue};
      record(queue, [&] {
        blend(b + round, a, 100, float(round));
        blend(c, b + round, 100);
      });
      replay(graph.finalize(enable_fusion{}));
    }
    return std::int64_t(mallinfo2().uordblks);
  };
  const std::int64_t heap_before = make_and_run(200);
  const std::int64_t heap_after = make_and_run(rounds);
  CHECK(fusion_watch::launches == 200 + rounds);
  CHECK(heap_after - heap_before < 32 * rounds);
}
