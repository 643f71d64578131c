#include "graph/fixture.hpp"
#include "support/modes.hpp"

static_assert(SYCL_EXT_SHEAF_GRAPH_CONDITIONALS == 1);

namespace {

using executable = graphs::command_graph<graphs::graph_state::executable>;

struct conditional_fixture : graph_fixture {
  template <class Submit> executable graph_of(Submit submit, const sycl::property_list& properties = {}) {
    graph = graphs::command_graph<>{queue};
    record(queue, submit);
    return graph.finalize(properties);
  }

  // Adds `step` to the sum, and counts down.
  void add_round(int* counter, int step) {
    queue.parallel_for(8, [sums = sums, step](sycl::id<1> i) { sums[i] += step; });
    queue.single_task([=] { --*counter; });
  }

  int *rounds = values, *inner_rounds = values + 1, *sums = values + 8;
};

} // namespace

TEST_CASE_METHOD(conditional_fixture, "a loop or a branch reads its condition before each run of the body") {
  const auto mode = GENERATE(test::eager, test::recorded);
  const bool repeats = GENERATE(false, true);
  const bool is_fused = GENERATE(false, true);
  const int start = GENERATE(0, 1, 37);
  const executable body =
      graph_of([&] { add_round(rounds, 2); },
               is_fused ? graphs::property::graph::enable_fusion{} : sycl::property_list{});
  test::run(mode, queue, [&] {
    queue.fill(rounds, start, 1);
    repeats ? queue.ext_sheaf_graph_while(body, rounds) : queue.ext_sheaf_graph_if(body, rounds);
    queue.single_task([sums = sums] { sums[0] += 1000; });
  });
  const int runs = repeats ? start : std::min(start, 1);
  CHECK(*rounds == start - runs);
  CHECK(sums[0] == 1000 + 2 * runs);
  CHECK(sums[7] == 2 * runs);
}

TEST_CASE_METHOD(conditional_fixture, "any value but zero is true, in any kind of USM") {
  const auto kind = GENERATE(sycl::usm::alloc::device, sycl::usm::alloc::host, sycl::usm::alloc::shared);
  int* const condition = sycl::malloc<int>(1, queue, kind);
  const executable body = graph_of([&] { add_round(rounds, 1); });
  for (const int value : {0, -1, 256, INT_MIN}) {
    queue.fill(condition, value, 1);
    queue.ext_sheaf_graph_if(body, condition);
  }
  queue.wait_and_throw();
  CHECK(sums[0] == 3);
  sycl::free(condition, queue);
}

TEST_CASE_METHOD(conditional_fixture, "loops nest, and can be added as nodes") {
  const bool has_host_task = GENERATE(false, true);
  const bool is_fused = GENERATE(false, true);
  int host_calls = 0;
  const executable inner = graph_of([&] {
    add_round(inner_rounds, 1);
    if (has_host_task) queue.submit([&](handler& group) { group.host_task([&] { ++host_calls; }); });
  });
  const executable outer = graph_of([&] {
    queue.copy(rounds, inner_rounds, 1);
    queue.ext_sheaf_graph_while(inner, inner_rounds);
    queue.ext_sheaf_graph_if(inner, inner_rounds);
    add_round(rounds, 100);
  });
  graphs::command_graph whole{queue};
  const node first = whole.add([&](handler& group) { group.fill(rounds, 4, 1); });
  whole.add([&](handler& group) { group.ext_sheaf_graph_while(outer, rounds); }, depends_on{first});
  replay(whole.finalize(is_fused ? graphs::property::graph::enable_fusion{} : sycl::property_list{}), 3);
  CHECK(sums[3] == 3 * (400 + 4 + 3 + 2 + 1));
  CHECK(host_calls == (has_host_task ? 30 : 0));
}

TEST_CASE_METHOD(conditional_fixture, "a body may have branches, buffers and reductions") {
  const auto mode = GENERATE(test::eager, test::recorded);
  sycl::buffer<int> cells{sycl::range{5000}};
  std::fill_n(&sycl::host_accessor{cells}[0], cells.size(), 1);
  record(unordered, [&, rounds = rounds] {
    unordered.submit([&](handler& group) {
      group.parallel_for(cells.size(), [own = sycl::accessor{cells, group}](sycl::id<1> i) { own[i] *= 2; });
    });
    unordered.submit([&](handler& group) {
      group.parallel_for(
          cells.size(), sycl::reduction(sums, sycl::plus<>()),
          [own = sycl::accessor{cells, group, sycl::read_only}](sycl::id<1> i, auto& sum) { sum += own[i]; });
    });
    unordered.single_task([=] { --*rounds; });
  });
  const executable body = graph.finalize();
  *rounds = 3;
  test::run(mode, queue, [&] { queue.ext_sheaf_graph_while(body, rounds); });
  CHECK(sums[0] == 5000 * (2 + 4 + 8));
  CHECK(sycl::host_accessor{cells}[4999] == 8);
}

TEST_CASE_METHOD(conditional_fixture, "a loop runs its body as it was at the submission") {
  const auto recorded = [&](int step) {
    graph = graphs::command_graph<>{queue};
    record(queue, [&] { add_round(rounds, step); });
    return graph;
  };
  executable body = recorded(1).finalize(graphs::property::graph::updatable{});
  for (const int next_step : {10, 100}) {
    queue.fill(rounds, 3, 1);
    queue.ext_sheaf_graph_while(body, rounds);
    body.update(recorded(next_step));
  }
  queue.wait_and_throw();
  CHECK(sums[0] == 33);
}

TEST_CASE_METHOD(conditional_fixture, "an empty body does nothing") {
  const executable body = graph.finalize();
  *rounds = 1;
  queue.ext_sheaf_graph_if(body, rounds);
  queue.ext_sheaf_graph_while(body, inner_rounds);
  queue.submit(append_digit(2)).wait_and_throw();
  CHECK(*rounds == 12);
}

TEST_CASE_METHOD(conditional_fixture, "an error in a host task ends its loop") {
  const executable body = graph_of([&] {
    queue.submit(
        [](handler& group) { group.host_task([] { throw sycl::exception(errc::runtime, "out of luck"); }); });
  });
  *rounds = 1;
  queue.ext_sheaf_graph_while(body, rounds);
  check_error(errc::runtime, "out of luck", [&] { queue.wait_and_throw(); });
}

TEST_CASE_METHOD(conditional_fixture, "a condition that the device cannot read is refused") {
  const executable body = graph_of([&] { add_round(rounds, 1); });
  const int on_stack = 1;
  check_error(errc::invalid, "not in USM", [&] { queue.ext_sheaf_graph_while(body, &on_stack); });
  check_error(errc::invalid, "not in USM", [&] { queue.ext_sheaf_graph_if(body, nullptr); });
  const auto* odd = reinterpret_cast<const int*>(reinterpret_cast<const char*>(values) + 1);
  check_error(errc::invalid, "not aligned", [&] { queue.ext_sheaf_graph_if(body, odd); });
  graphs::command_graph outer{queue};
  check_error(errc::invalid, "not in USM",
              [&] { outer.add([&](handler& group) { group.ext_sheaf_graph_while(body, &on_stack); }); });
  CHECK(outer.get_nodes().empty());
}
