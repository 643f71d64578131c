// Correct and faulty kernels for the tools of doc/debugging.md. The first argument names one, and a second
// one, "graph", runs it in a graph. The scripts find lines by their "@" marks.
#include <sycl/sycl.hpp>

#include <cassert>
#include <climits>
#include <cstdio>
#include <functional>
#include <map>
#include <string>

namespace {

constexpr std::size_t count = 128, width = 64;
const sycl::nd_range<1> groups{count, width};
using item = sycl::nd_item<1>;
using tile = sycl::local_accessor<int>;
using local_atomic = sycl::atomic_ref<int, sycl::memory_order::acq_rel, sycl::memory_scope::work_group>;

int twice(int value) {
  return 2 * value; // @twice
}

void scale(sycl::handler& commands, int* data, int factor) {
  commands.parallel_for<class scaling>(count, [=](sycl::id<1> index) {
    const int before = data[index];    // @scale_load
    const int doubled = twice(before); // @scale
    if (factor < 0)                    // @sign
      data[index] = 0;                 // @negative
    data[index] += doubled * factor;   // @store
#ifdef TEST_DEVICE_PARSE
#ifndef __SYCL_DEVICE_ONLY__
    if (factor > 0) data[index] = -1;
#endif
#endif
  });
}

void reverse(sycl::handler& commands, int* data, std::size_t shift, bool waits) {
  const tile first{width, commands}, second{width, commands};
  commands.parallel_for<class reversing>(groups, [=](item self) {
    const std::size_t own = self.get_local_id(0);
    const int kept = data[self.get_global_id(0)];
    first[own + shift] = second[own] = kept;          // @publish
    if (waits) sycl::group_barrier(self.get_group()); // @barrier
    const int other = first[width - 1 - own];         // @fetch
    data[self.get_global_id(0)] = other - kept;       // @difference
  });
}

void add_up(sycl::handler& commands, int* data, std::size_t slots) {
  commands.parallel_for_work_group<class adding>(
      sycl::range{2}, sycl::range{width}, [=](sycl::group<1> team) {
        int shared[width] = {};
        team.parallel_for_work_item([&](sycl::h_item<1> self) {
          const std::size_t own = self.get_local_id(0);
          shared[own % slots] = data[self.get_global_id(0)]; // @gather
        });
        int sum = 0;
        for (const int each : shared) sum += each;
        data[team.get_group_id(0) * width] = sum;
      });
}

void wait_for_all(item self) {
  sycl::group_barrier(self.get_group()); // @helper
}

void part_ways(sycl::handler& commands, int how) {
  commands.parallel_for<class parting>(groups, [=](item self) {
    const bool strays = self.get_global_id(0) == width + 5;
    if (how == 0 && strays) return;
    if (how == 1 && strays)
      wait_for_all(self); // @one_way
    else if (how < 2)
      wait_for_all(self); // @other_way
    else if (!strays)
      sycl::group_barrier(self.get_sub_group()); // @lanes
  });
}

// Everything here is ordered by something other than a barrier of the whole group.
void cooperate(sycl::handler& commands, int* data) {
  const tile lanes{width, commands}, lock{2, commands};
  const sycl::local_accessor<char> bytes{width, commands};
  commands.parallel_for<class cooperating>(groups, [=](item self) {
    const std::size_t own = self.get_local_id(0);
    if (own < 2) lock[own] = 0;
    sycl::group_barrier(self.get_group());
    bytes[own] = 1;
    lanes[own] = static_cast<int>(own);
    sycl::group_barrier(self.get_sub_group());
    const int neighbour = lanes[own ^ 1U];
    for (bool done = false; !done;)
      if (local_atomic(lock[0]).exchange(1) == 0) {
        lock[1] += neighbour;
        local_atomic(lock[0]).store(0);
        done = true;
      }
    const int most = sycl::reduce_over_group(self.get_group(), neighbour, sycl::maximum<>());
    data[self.get_global_id(0)] = lock[1] + sycl::group_broadcast(self.get_group(), most + bytes[0], 3);
  });
}

// A race, but one that works where lanes run in step.
void count_on_lockstep(sycl::handler& commands, int* data) {
  const tile lanes{width, commands};
  commands.parallel_for<class stepping>(groups, [=](item self) {
    lanes[self.get_local_id(0)] = data[self.get_global_id(0)];
    data[self.get_global_id(0)] = lanes[self.get_local_id(0) ^ 31U];
  });
}

void look_up(sycl::handler& commands, int* data, int index, int addend) {
  commands.single_task<class looking>([=] {
    assert(index >= 0);
    int table[4] = {1, 2, 3, 4};
    data[0] = table[index] + addend; // @table
  });
}

void mark(sycl::handler& commands, sycl::buffer<int, 2>& grid, std::size_t rows, std::size_t columns) {
  const sycl::accessor cells{grid, commands, sycl::write_only};
  commands.parallel_for<class marking>(sycl::range{rows, columns}, [=](sycl::id<2> index) {
    cells[index[0]][index[1]] = 1; // @cell
  });
}

} // namespace

int main(int arguments, char** words) try {
  sycl::queue queue{sycl::cpu_selector_v, [](const sycl::exception_list& errors) {
                      for (const std::exception_ptr& error : errors) std::rethrow_exception(error);
                    }};
  int* const data = sycl::malloc_shared<int>(count, queue);
  for (std::size_t i = 0; i < count; ++i) data[i] = static_cast<int>(i);
  int* const freed = sycl::malloc_device<int>(count, queue);
  sycl::free(freed, queue);
  sycl::buffer<int, 2> grid{sycl::range{4, 8}};

  using sycl::handler;
  const std::map<std::string, std::function<void(handler&)>> cases{
      {"scale", [&](handler& commands) { scale(commands, data, 3); }},
      {"reverse", [&](handler& commands) { reverse(commands, data, 0, true); }},
      {"add_up", [&](handler& commands) { add_up(commands, data, width); }},
      {"cooperate", [&](handler& commands) { cooperate(commands, data); }},
      {"lockstep", [&](handler& commands) { count_on_lockstep(commands, data); }},
      {"mark", [&](handler& commands) { mark(commands, grid, 4, 8); }},
      {"past_usm", [&](handler& commands) { scale(commands, data + 1, 3); }},
      {"after_free", [&](handler& commands) { scale(commands, freed, 3); }},
      {"null", [&](handler& commands) { look_up(commands, nullptr, 0, 0); }},
      {"past_buffer", [&](handler& commands) { mark(commands, grid, 5, 8); }},
      {"past_row", [&](handler& commands) { mark(commands, grid, 1, 9); }},
      {"past_local", [&](handler& commands) { reverse(commands, data, 1, true); }},
      {"past_private", [&](handler& commands) { look_up(commands, data, 4, 0); }},
      {"assertion", [&](handler& commands) { look_up(commands, data, -1, 0); }},
      {"overflow", [&](handler& commands) { look_up(commands, data, 0, INT_MAX); }},
      {"race", [&](handler& commands) { reverse(commands, data, 0, false); }},
      {"scope_race", [&](handler& commands) { add_up(commands, data, width - 1); }},
      {"early_return", [&](handler& commands) { part_ways(commands, 0); }},
      {"two_barriers", [&](handler& commands) { part_ways(commands, 1); }},
      {"some_lanes", [&](handler& commands) { part_ways(commands, 2); }},
  };
  if (arguments > 2) {
    namespace graphs = sycl::ext::oneapi::experimental;
    graphs::command_graph graph{queue, {graphs::property::graph::assume_buffer_outlives_graph{}}};
    graph.add(cases.at(words[1]));
    queue.ext_oneapi_graph(graph.finalize()).wait_and_throw();
  } else {
    queue.submit(cases.at(words[1])).wait_and_throw();
  }
  std::printf("results %d %d\n", data[0], data[count - 1]);
  sycl::free(data, queue);
} catch (const sycl::exception& error) {
  std::printf("%s\n", error.what());
  return 1;
}
