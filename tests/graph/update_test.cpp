// Dynamic parameters, ranges, dynamic command groups and whole-graph update.
#include "fixture.hpp"

#include <numeric>
#include <thread>

namespace {

class add_amount;

struct amount_adder {
  void operator()(sycl::id<1> i) const { cells[i] += amount; }

  int* cells;
  int amount;
};

} // namespace

TEST_CASE_METHOD(graph_fixture, "nodes that share a kernel each own their arguments") {
  graphs::dynamic_parameter target(graph, values);
  graphs::dynamic_parameter amount(graph, 5);
  const node first = graph.add([&](handler& group) {
    group.set_args(target, amount);
    group.parallel_for<add_amount>(2, amount_adder{values, 5});
  });
  const node second = graph.add([&](handler& group) {
    group.set_args(values + 4, amount);
    group.parallel_for<add_amount>(2, amount_adder{values + 4, 5});
  });
  auto executable = finalize_updatable();
  const auto untouched = graph.finalize();
  target.update(values + 2);
  amount.update(100);
  queue.ext_oneapi_graph(executable);
  executable.update(first);
  queue.ext_oneapi_graph(executable);
  executable.update({first, second, second});
  replay(executable);
  replay(untouched);
  CHECK(std::vector(values, values + 6) == std::vector{10, 10, 200, 200, 115, 115});
}

TEST_CASE_METHOD(graph_fixture, "an accessor can move to another buffer") {
  std::vector<int> first(4, 1), second(8, 10);
  {
    sycl::buffer first_buffer{first}, second_buffer{second};
    graphs::command_graph local{queue};
    const sycl::accessor initial{first_buffer};
    graphs::dynamic_parameter parameter(local, initial);
    const node kernel = local.add([&](handler& group) {
      group.require(parameter);
      group.set_arg(0, parameter);
      group.single_task([=] { initial[0] += static_cast<int>(initial.size()); });
    });
    auto executable = local.finalize(graphs::property::graph::updatable{});
    queue.ext_oneapi_graph(executable);
    parameter.update(sycl::accessor{second_buffer, sycl::range{3}, sycl::id{5}});
    executable.update(kernel);
    queue.ext_oneapi_graph(executable);
  }
  CHECK(first[0] == 5);
  CHECK(second[5] == 13);
}

TEST_CASE_METHOD(graph_fixture, "ranges and local memory can be resized") {
  graphs::dynamic_local_accessor<int> tile(graph, 4);
  graphs::dynamic_work_group_memory<int[]> spare(graph, 1);
  node kernel = graph.add([&](handler& group) {
    const graphs::work_group_memory<int> fixed(group);
    group.set_args(tile, spare);
    group.parallel_for(sycl::nd_range<1>{4, 4}, [=, cells = values](sycl::nd_item<1> item) {
      const auto own = tile.get();
      for (std::size_t i = item.get_local_id(0); i < own.size(); i += item.get_local_range(0)) own[i] = 1;
      sycl::group_barrier(item.get_group());
      if (!item.get_group().leader()) return;
      fixed = 1000;
      spare.get()[0] = 100'000;
      cells[item.get_group(0)] = std::accumulate(own.begin(), own.end(), 0) + fixed + spare.get()[0];
    });
  });
  auto executable = finalize_updatable();
  replay(executable);
  CHECK(values[0] == 101'004);

  tile.update(15'000);
  kernel.update_nd_range(sycl::nd_range<1>{64, 32});
  check_error(errc::memory_allocation, "local memory", [&] { tile.update(std::size_t{1} << 40); });
  check_error(errc::nd_range, "does not divide", [&] { kernel.update_nd_range(sycl::nd_range<1>{10, 4}); });
  check_error(errc::invalid, "1 dimensions", [&] { kernel.update_range(sycl::range{2, 2}); });
  check_error(errc::invalid, "from a kernel", [&] { tile.get(); });
  executable.update(kernel);
  replay(executable);
  CHECK(std::vector(values, values + 3) == std::vector{116'000, 116'000, 0});
}

TEST_CASE_METHOD(graph_fixture, "dynamic local memory needs no set_arg, and its copies are the same memory") {
  graphs::dynamic_local_accessor<int> tile(graph, 4);
  const graphs::dynamic_work_group_memory<int[]> other(graph, 1);
  const bool is_named = GENERATE(false, true);
  const auto launch = [&](handler& group) {
    group.parallel_for(
        sycl::nd_range<1>{1, 1}, [tile, again = tile, other, cells = values](sycl::nd_item<1>) {
          const auto copied = again; // NOLINT(performance-unnecessary-copy-initialization): on the device
          tile.get()[tile.get().size() - 1] = 7;
          other.get()[0] = 5;
          cells[0] = 1000 * static_cast<int>(copied.get().size()) +
                     10 * copied.get()[copied.get().size() - 1] + other.get()[0];
        });
  };
  const node kernel = graph.add([&](handler& group) {
    if (is_named) group.set_arg(2, other);
    launch(group);
  });
  auto executable = finalize_updatable();
  replay(executable);
  CHECK(values[0] == 4075);
  tile.update(9);
  executable.update(kernel);
  replay(executable);
  CHECK(values[0] == 9075);

  const auto same = tile; // NOLINT(performance-unnecessary-copy-initialization)
  CHECK((same == tile && same != graphs::dynamic_local_accessor<int>(graph, 9)));
  CHECK(std::hash<decltype(tile)>()(same) == std::hash<decltype(tile)>()(tile));
  check_error(errc::invalid, "command_graph::add", [&] { queue.submit(launch); });
  record(queue, [&] { check_error(errc::invalid, "command_graph::add", [&] { queue.submit(launch); }); });
}

TEST_CASE_METHOD(graph_fixture, "each alternative of a dynamic command group keeps its range") {
  graphs::dynamic_command_group alternatives(
      graph, {[&](handler& group) { group.parallel_for<add_amount>(0, amount_adder{values, 1}); },
              [&](handler& group) {
                group.parallel_for(sycl::range{2, 50}, sycl::reduction(values, sycl::plus<>()),
                                   [](sycl::id<2>, auto& sum) { sum += 1; });
              }});
  node kernel = graph.add(alternatives);
  auto executable = finalize_updatable();
  kernel.update_range(sycl::range{3});
  for (const std::size_t index : {0, 1, 0}) {
    alternatives.set_active_index(index);
    executable.update(kernel);
    queue.ext_oneapi_graph(executable);
  }
  queue.wait();
  CHECK(std::vector(values, values + 4) == std::vector{102, 2, 2, 0});
  alternatives.set_active_index(1);
  check_error(errc::invalid, "reductions", [&] { kernel.update_range(sycl::range{9, 9}); });
}

TEST_CASE_METHOD(graph_fixture, "nodes that updates switch off and on keep the others in order") {
  const auto slowly_append = [&](int digit, std::size_t items) {
    return [=, cell = values](handler& group) {
      const auto append = [=](auto) {
        unsigned delay = *cell;
        for (int step = 0; step < 20'000; ++step) delay = delay * delay + 1;
        *cell = *cell * 10 + digit + (delay == 0 ? 1 : 0); // a square plus one is never a multiple of four
      };
      digit % 2 == 0
          ? group.parallel_for(sycl::nd_range<1>{items, 1}, [=](sycl::nd_item<1> item) { append(item); })
          : group.parallel_for(sycl::range{items}, [=](sycl::id<1> item) { append(item); });
    };
  };
  const auto last = graphs::property::node::depends_on_all_leaves{};
  const bool starts_off = GENERATE(false, true);
  std::vector<node> kernels;
  for (int digit = 1; digit <= 4; ++digit)
    kernels.push_back(graph.add(slowly_append(digit, starts_off ? 0 : 1), last));
  const auto off_and_on = [&](auto command) {
    graphs::dynamic_command_group choices(
        graph, {[=](handler& group) { command(group, 0); }, [=](handler& group) { command(group, 1); }});
    choices.set_active_index(starts_off ? 0 : 1);
    return std::pair{choices, graph.add(choices, last)};
  };
  std::array others{
      off_and_on([&](handler& group, std::size_t ints) { group.copy(values, values + 1, ints); }),
      off_and_on([&](handler& group, std::size_t ints) { group.fill(values + 2, 7, ints); })};
  auto executable = finalize_updatable();
  for (const auto& [on, expected] :
       {std::pair{0b1001, 14}, {0b0110, 23}, {0, 0}, {0b1111, 1234}, {0b1101, 134}}) {
    for (std::size_t index = 0; index < kernels.size(); ++index) {
      kernels[index].update_nd_range(sycl::nd_range<1>{std::size_t(on >> index & 1), 1});
      executable.update(kernels[index]);
    }
    for (auto& [choices, member] : others) choices.set_active_index(on & 1), executable.update(member);
    std::fill_n(values, 3, 0);
    replay(executable);
    CHECK(std::vector(values, values + 3) == std::vector{expected, (on & 1) * expected, (on & 1) * 7});
  }
}

TEST_CASE_METHOD(graph_fixture, "a run that is held up keeps the values it was submitted with") {
  const auto record_round = [&](int digit, std::size_t copied) {
    graph = graphs::command_graph{queue};
    record(queue, [&] {
      queue.submit(append_digit(digit));
      queue.submit([&](handler& group) {
        group.host_task([this, digit] { values[0] = values[0] * 10 + digit + 1; });
      });
      queue.fill(values + 8, digit, 4);
      queue.copy(values + 8, values + 16 + digit, copied);
    });
  };
  record_round(1, 0);
  auto executable = finalize_updatable();
  queue.submit([](handler& group) {
    group.host_task([] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); });
  });
  queue.ext_oneapi_graph(executable);
  for (const int digit : {3, 5}) {
    record_round(digit, digit / 2);
    executable.update(graph);
    queue.ext_oneapi_graph(executable);
  }
  queue.wait();
  CHECK(values[0] == 123456);
  CHECK(std::vector(values + 17, values + 24) == std::vector{0, 0, 3, 0, 5, 5, 0});
}

TEST_CASE_METHOD(graph_fixture, "a refused update changes nothing") {
  const auto refused = [](const char* text, const std::function<void()>& action) {
    check_error(errc::invalid, text, action);
  };
  const auto clear = [&](handler& group) { group.memset(values + 1, 0, 4); };
  const auto other_kernel = [&](handler& group) {
    group.parallel_for<add_amount>(1, amount_adder{values, 1});
  };
  graphs::dynamic_parameter parameter(values);
  const node kernel = graph.add(append_digit(1));
  node other_node = graph.add(clear, depends_on(kernel));
  auto executable = finalize_updatable();

  const auto update_from = [&](const std::function<void(handler&)>& first,
                               const std::function<void(handler&)>& second, bool linked) {
    graphs::command_graph source{queue};
    const node from = source.add(first);
    const node to = source.add(second);
    if (linked) source.make_edge(from, to);
    executable.update(source);
  };
  refused("other edges", [&] { update_from(append_digit(9), clear, false); });
  refused("of type memset", [&] { update_from(append_digit(9), append_digit(9), true); });
  refused("runs kernel", [&] { update_from(other_kernel, clear, true); });
  refused("from one of 0", [&] { executable.update(graphs::command_graph{queue}); });
  refused("different contexts", [&] {
    executable.update(graphs::command_graph{sycl::context{queue.get_device()}, queue.get_device()});
  });
  refused("updatable", [&] { graph.finalize().update(kernel); });
  refused("updatable", [&] { graph.finalize().update(graph); });
  refused("not in the executable", [&] { executable.update(graphs::command_graph{queue}.add()); });
  refused("not in the executable", [&] { executable.update({kernel, graph.add()}); });
  refused("only a kernel has a range", [&] { other_node.update_range(sycl::range{1}); });

  refused("command_graph::add", [&] { queue.submit([&](handler& group) { group.set_arg(0, parameter); }); });
  refused("only a kernel",
          [&] { graph.add([&](handler& group) { group.set_arg(0, parameter), clear(group); }); });

  using alternatives = graphs::dynamic_command_group;
  sycl::buffer<int> buffer{count};
  const auto fill_buffer = [&](handler& group) { group.fill(sycl::accessor{buffer, group}, 0); };
  graphs::command_graph other{queue};
  other.add(fill_buffer);
  refused("at least one", [&] { alternatives(graph, {}); });
  refused("cannot mix", [&] { alternatives(graph, {append_digit(1), clear}); });
  refused("not the type empty", [&] { alternatives(graph, {[](handler&) {}}); });
  refused("has only 1", [&] { alternatives(graph, {clear}).set_active_index(1); });
  refused("another graph", [&] { graph.add(alternatives(other, {clear})); });
  refused("different dependencies", [&] {
    other.add(alternatives(other, {fill_buffer, [&](handler& group) { group.fill(values, 0, 1); }}));
  });
  CHECK(other.get_nodes().size() == 1);

  replay(executable);
  CHECK(values[0] == 1);
}
