// The nodes and edges that recording and adding give, and what they refuse.
#include "fixture.hpp"
#include "support/files.hpp"

#include <random>
#include <thread>
#include <unordered_set>

#include <malloc.h>
#include <unistd.h>

namespace {

auto touch(sycl::buffer<int>& buffer, bool writes) {
  return [&buffer, writes](handler& group) {
    if (writes)
      sycl::accessor{buffer, group, sycl::read_write};
    else
      sycl::accessor{buffer, group, sycl::read_only};
  };
}

template <char Letter> struct quoted_name;

} // namespace

TEST_CASE_METHOD(graph_fixture, "recording runs nothing, and gives each command its type") {
  record(queue, [&] {
    CHECK(queue.ext_oneapi_get_state() == graphs::queue_state::recording);
    CHECK(queue.ext_oneapi_get_graph() == graph);
    queue.ext_oneapi_submit_barrier();
    queue.memset(values, 1, sizeof(int));
    queue.fill(values + 1, 7, 1);
    queue.memcpy(values + 2, values + 1, sizeof(int));
    queue.prefetch(values, sizeof(int));
    queue.mem_advise(values, sizeof(int), 0);
    queue.submit([&](handler& group) { group.host_task([this] { values[3] = values[2] + 1; }); });
    CHECK(node::get_node_from_event(queue.submit(append_digit(5, 3))) == graph.get_nodes().back());
    queue.submit([](handler&) {});
    CHECK(queue.ext_oneapi_empty());
  });
  CHECK(queue.ext_oneapi_get_state() == graphs::queue_state::executing);
  const auto executable = graph.finalize();
  queue.wait();
  CHECK(std::count(values, values + count, 0) == count);

  std::vector<node_type> types;
  for (const node& each : graph.get_nodes()) types.push_back(each.get_type());
  CHECK(types == std::vector{node_type::ext_oneapi_barrier, node_type::memset, node_type::memfill,
                             node_type::memcpy, node_type::prefetch, node_type::memadvise,
                             node_type::host_task, node_type::kernel, node_type::empty});
  replay(executable);
  CHECK(std::vector(values, values + 4) == std::vector{0x01010101, 7, 7, 85});
}

TEST_CASE_METHOD(graph_fixture, "buffers order writers, but not readers") {
  sycl::buffer<int> buffer{count};
  const bool recorded = GENERATE(true, false);
  if (recorded) graph.begin_recording(unordered);
  for (const bool writes : {true, false, false, true, true}) {
    if (recorded)
      unordered.submit(touch(buffer, writes));
    else
      graph.add(touch(buffer, writes));
  }
  CHECK(edges() == "0>1 0>2 1>3 2>3 3>4");
}

TEST_CASE_METHOD(graph_fixture, "an in-order queue chains across recordings of one graph only") {
  gate earlier_work(queue);
  record(queue, [&] { queue.submit(append_digit(1)); });
  graphs::command_graph other{queue};
  other.begin_recording(queue);
  queue.submit(append_digit(9));
  other.end_recording(queue);
  record(queue, [&] { queue.submit(append_digit(2)); });
  CHECK(edges() == "0>1");
  CHECK(other.get_root_nodes().size() == 1);

  unordered.ext_oneapi_graph(graph.finalize()).wait();
  CHECK(values[0] == 12);
}

TEST_CASE_METHOD(graph_fixture, "a barrier orders the commands of its own queue") {
  graph.begin_recording({unordered, queue});
  const sycl::event first = unordered.submit(append_digit(1));
  unordered.submit(append_digit(1, 1));
  const sycl::event elsewhere = queue.submit(append_digit(1, 2));
  unordered.submit([&](handler& group) { group.depends_on(first); });
  unordered.ext_oneapi_submit_barrier();
  unordered.submit(append_digit(2));
  unordered.ext_oneapi_submit_barrier({elsewhere});
  unordered.submit(append_digit(2, 2));
  queue.submit(append_digit(1, 3));
  CHECK(edges() == "0>3 1>4 2>6 2>8 3>4 4>5 4>6 6>7");
}

TEST_CASE_METHOD(graph_fixture, "recording spreads through events, and ends with the graph") {
  record(queue, [&] {
    unordered.fill(values, 4, 1, queue.submit(append_digit(1)));
    CHECK(unordered.ext_oneapi_get_graph() == graph);
  });
  CHECK(edges() == "0>1");
  CHECK(unordered.ext_oneapi_get_state() == graphs::queue_state::executing);

  graphs::command_graph{queue}.begin_recording(queue);
  queue.submit(append_digit(3)).wait();
  CHECK(values[0] == 3);
}

TEST_CASE_METHOD(graph_fixture, "explicit edges may lead backwards, and finalize takes a snapshot") {
  CHECK(graph.empty());
  replay(graph.finalize());
  const node last = graph.add(append_digit(2));
  const node first = graph.add(append_digit(1));
  graph.make_edge(first, last);
  graph.make_edge(first, last);
  const auto earlier = graph.finalize();
  graph.add(append_digit(7, 1), depends_on(first));
  graph.add(append_digit(3), graphs::property::node::depends_on_all_leaves{});
  CHECK(edges() == "0>3 1>0 1>2 2>3");
  CHECK(graph.get_root_nodes() == std::vector{first});
  CHECK(std::unordered_set<node>{first, last, last.get_predecessors().front()}.size() == 2);

  replay(earlier);
  replay(graph.finalize());
  CHECK(values[0] == 12123);
}

TEST_CASE_METHOD(graph_fixture, "a refused call leaves the graph as it was") {
  const sycl::context other_context{queue.get_device()};
  sycl::queue foreign{other_context, queue.get_device()};
  graphs::command_graph other{queue};
  const node stranger = other.add();
  const node first = graph.add(append_digit(1));
  const node second = graph.add(append_digit(2), depends_on(first));
  const sycl::property::queue::in_order misplaced;
  const auto refused = [](const char* text, const std::function<void()>& action) {
    check_error(errc::invalid, text, action);
  };

  refused("property", [&] { graphs::command_graph{queue, {graphs::property::graph::updatable{}}}; });
  refused("property", [&] { graph.finalize(graphs::property::graph::no_cycle_check{}); });
  refused("property", [&] { graph.begin_recording(queue, misplaced); });
  refused("property", [&] { graph.add(misplaced); });
  check_error(errc::feature_not_supported, "native",
              [&] { graphs::command_graph{queue, {graphs::property::graph::enable_native_recording{}}}; });

  refused("another graph", [&] { graph.make_edge(stranger, first); });
  refused("another graph", [&] { graph.add(depends_on(first, stranger)); });
  refused("itself", [&] { graph.make_edge(first, first); });
  refused("cycle", [&] { graph.make_edge(second, first); });
  refused("barrier", [&] { graph.add([](handler& group) { group.ext_oneapi_barrier(); }); });
  refused("different contexts", [&] { graph.begin_recording({queue, foreign}); });
  refused("different contexts", [&] { foreign.ext_oneapi_graph(graph.finalize()); });
  refused("different contexts", [&] {
    graph.add([&](handler& group) { group.ext_oneapi_graph(graphs::command_graph{foreign}.finalize()); });
  });
  refused("not recording", [&] { queue.ext_oneapi_get_graph(); });
  refused("not of a command recorded", [&] { node::get_node_from_event(sycl::event{}); });
  refused("end in .dot", [&] { graph.print_graph("graph.txt"); });
  refused("No such file", [&] { graph.print_graph("missing/graph.dot"); });
  CHECK_THROWS_AS(graph.add([](handler&) { throw std::logic_error("the user's"); }), std::logic_error);

  graph.end_recording(queue);
  graph.begin_recording(queue);
  other.begin_recording(unordered);
  sycl::buffer<int> buffer{count};
  sycl::event recorded = unordered.submit(touch(buffer, true));
  refused("already recording", [&] { graph.begin_recording(queue); });
  refused("another graph", [&] { graph.end_recording({queue, unordered}); });
  refused("while a queue is recording", [&] { graph.add(append_digit(9)); });
  refused("while a queue is recording", [&] { graph.make_edge(first, second); });
  refused("recording", [&] { queue.wait(); });
  refused("another graph", [&] { queue.memset(values, 9, 1, recorded); });
  refused("different contexts", [&] { foreign.submit([&](handler& group) { group.depends_on(recorded); }); });
  refused("being recorded", [&] { sycl::host_accessor{buffer}; });
  refused("graph", [&] { recorded.wait(); });
  refused("graph", [&] { recorded.get_info<sycl::info::event::command_execution_status>(); });
  refused("graph", [&] { recorded.get_profiling_info<sycl::info::event_profiling::command_end>(); });
  graph.end_recording();
  other.end_recording();
  refused("recording has ended", [&] { queue.memset(values, 9, 1, recorded); });
  CHECK_NOTHROW(sycl::host_accessor{buffer});

  CHECK(graph.get_nodes() == std::vector{first, second});
  CHECK(edges() == "0>1");
  replay(graph.finalize());
  CHECK(values[0] == 12);
}

TEST_CASE_METHOD(graph_fixture, "finalize finds a cycle that no_cycle_check let through") {
  graphs::command_graph unchecked{queue, {graphs::property::graph::no_cycle_check{}}};
  const node first = unchecked.add();
  unchecked.make_edge(unchecked.add(depends_on(first)), first);
  check_error(errc::invalid, "cycle", [&] { unchecked.finalize(); });
}

TEST_CASE_METHOD(graph_fixture, "random edges are refused exactly when they would close a cycle") {
  std::mt19937 random(GENERATE(1U, 2U, 3U));
  std::vector<node> nodes;
  std::vector<std::uint64_t> reached; // from each node, itself included
  for (int attempt = 0; attempt < 400; ++attempt) {
    if (nodes.size() < 64 && attempt % 3 == 0) {
      reached.push_back(std::uint64_t{1} << nodes.size());
      nodes.push_back(graph.add());
    }
    const std::size_t from = random() % nodes.size(), to = random() % nodes.size();
    if ((reached[to] >> from & 1U) != 0) {
      CHECK_THROWS_AS(graph.make_edge(nodes[from], nodes[to]), sycl::exception);
      continue;
    }
    graph.make_edge(nodes[from], nodes[to]);
    for (std::uint64_t& each : reached)
      if ((each >> from & 1U) != 0) each |= reached[to];
  }
  graph.finalize();
}

TEST_CASE_METHOD(graph_fixture, "a chain keeps its order when thousands of nodes are put in at one place") {
  const node first = graph.add(), last = graph.add();
  std::vector<node> chain{first};
  while (chain.size() < 3000) {
    chain.push_back(graph.add());
    graph.make_edge(chain.end()[-2], chain.back());
    graph.make_edge(chain.back(), last);
  }
  for (std::size_t index = 1; index < chain.size(); ++index)
    check_error(errc::invalid, "cycle", [&] { graph.make_edge(chain[index], chain[index - 1]); });
}

TEST_CASE_METHOD(graph_fixture, "print_graph writes DOT with readable names") {
  const node first = graph.add(
      [&](handler& group) { group.parallel_for<quoted_name<'a'>>(sycl::range{3, 5}, [](sycl::id<2>) {}); });
  graph.add([&](handler& group) { group.memset(values, 0, 12); }, depends_on(first));
  const std::string path = "/tmp/sheaf_graph_" + std::to_string(::getpid()) + ".dot";
  graph.print_graph(path, true);
  const std::string text = test::read_file(path);
  ::unlink(path.c_str());
  for (const char* part : {"digraph dot {", "0: kernel\\n", "quoted_name<", "11quoted_nameI", "3 x 5 items",
                           "12 bytes", "n0 -> n1;\n"})
    CHECK_THAT(text, test::contains(part));
}

TEST_CASE_METHOD(graph_fixture, "threads may record to one graph and replay one executable") {
  const auto on_four_threads = [&](const std::function<void(sycl::queue&, std::size_t)>& action) {
    std::vector<std::thread> threads;
    for (std::size_t index = 0; index < 4; ++index)
      threads.emplace_back([&, index] {
        sycl::queue own = test::queue();
        action(own, index);
      });
    for (std::thread& each : threads) each.join();
  };
  on_four_threads([&](sycl::queue& own, std::size_t index) {
    graph.begin_recording(own);
    for (int i = 0; i < 25; ++i) own.single_task([cell = values + index] { ++*cell; });
    graph.end_recording(own);
  });
  CHECK(graph.get_root_nodes().size() == 4);
  const auto executable = graph.finalize();
  on_four_threads([&](sycl::queue& own, std::size_t) {
    for (int i = 0; i < 10; ++i) own.ext_oneapi_graph(executable);
    own.wait();
  });
  CHECK(std::vector(values, values + 4) == std::vector(4, 1000));
}

// Quadratic time or recursion would not let these end.
TEST_CASE_METHOD(graph_fixture, "large graphs of any shape build, run and go") {
  const auto increment = [cell = values](handler& group) { group.single_task([=] { ++*cell; }); };
  int expected = 0;
  std::optional<graphs::command_graph<graphs::graph_state::executable>> executable;
  SECTION("a chain, at under 1 KiB a node") {
    expected = 100'000;
    const auto heap_in_use = [] { return ::mallinfo2().uordblks + ::mallinfo2().hblkhd; };
    queue.submit(increment).wait();
    const std::size_t before = heap_in_use();
    record(queue, [&] {
      for (int i = 1; i < expected; ++i) queue.submit(increment);
    });
    CHECK(heap_in_use() <= before + std::size_t{1024} * expected);
    executable = graph.finalize();
    if (queue.get_device().is_cpu())
      CHECK(heap_in_use() <= before + std::size_t{1024} * expected); // a driver has its own needs
  }
  SECTION("a ladder of diamonds, wired from its end") {
    expected = 2000;
    node below = graph.add();
    for (int i = 0; i < expected; ++i) {
      const node top = graph.add(increment);
      for (int side = 0; side < 2; ++side) {
        const node middle = graph.add();
        graph.make_edge(middle, below);
        graph.make_edge(top, middle);
      }
      below = top;
    }
  }
  SECTION("barriers") {
    expected = 1000;
    record(unordered, [&] {
      for (int i = 0; i < expected; ++i) {
        unordered.submit(increment);
        unordered.ext_oneapi_submit_barrier();
      }
    });
    CHECK(graph.get_nodes().back().get_predecessors().size() == 1);
  }
  replay(executable ? *executable : graph.finalize());
  CHECK(values[0] == expected);
}
