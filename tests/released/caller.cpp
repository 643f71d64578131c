// The source of the programs caller-VERSION.
#include "partner.hpp"

#include <cstdio>

namespace {

using partner::count;

int failures = 0;

void expect(bool holds, const char* what) {
  if (!holds) std::printf("FAIL: %s\n", what);
  failures += holds ? 0 : 1;
}

void share_a_buffer(sycl::queue& queue, int* values) {
  sycl::buffer<int> buffer = partner::make_values(queue);
  partner::add(queue, buffer, 100);
  queue.submit([&](sycl::handler& group) { partner::reverse(group, sycl::accessor{buffer, group}); });
  queue.submit(
      [&](sycl::handler& group) { group.copy(sycl::accessor{buffer, group, sycl::read_only}, values); });
  queue.wait_and_throw();
  expect(values[0] == 100 + count && sycl::host_accessor{buffer}[count - 1] == 101,
         "buffer, handler and accessor");
}

void share_events(sycl::queue& queue, int* values) {
  sycl::queue theirs = partner::make_queue(queue);
  int* const total = values + count;
  *total = 0;
  const sycl::event summed = partner::sum(theirs, values, total, queue.fill(values, 3, count));
  queue.parallel_for(sycl::range{count}, summed, sycl::reduction(total, sycl::plus<>()),
                     [=](sycl::id<1> i, auto& partial) { partial += 2 * values[i]; });
  queue.wait_and_throw();
  expect(theirs.is_in_order() && *total == 9 * count, "queue, events and reductions");
}

void share_a_graph(sycl::queue& queue, int* value) {
  partner::graphs::command_graph graph{queue};
  auto first = graph.add([=](sycl::handler& group) { group.single_task([=] { *value += 3; }); });
  auto second = partner::add_doubling(graph, value);
  graph.make_edge(first, second);
  auto step = graph.finalize();
  *value = 0;
  for (int run = 0; run < 3; ++run) queue.ext_oneapi_graph(step).wait_and_throw();
  expect(*value == 42, "graph");
}

void share_device_code(sycl::queue& queue, int* values) {
  for (int run = 0; run < 2; ++run)
    queue.single_task([=] { values[run] = partner::next_ticket(); }).wait_and_throw();
  expect(values[0] == 41 && values[1] == 42, "SYCL_EXTERNAL and device_global");
}

void share_an_error(sycl::queue& queue) {
  std::error_code caught;
  try {
    partner::refuse(queue);
  } catch (const sycl::exception& error) {
    caught = error.code();
  }
  expect(caught == sycl::errc::nd_range, "exception");
}

} // namespace

int main() {
  sycl::queue queue;
  int* const values = sycl::malloc_shared<int>(count + 1, queue);
  share_a_buffer(queue, values);
  share_events(queue, values);
  share_a_graph(queue, values);
  share_device_code(queue, values);
  share_an_error(queue);
  sycl::free(values, queue);
  return failures;
}
