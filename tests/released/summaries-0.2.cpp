// The source of summaries-0.2.o, whose images have summaries and fragments with every kind of hole.
#include <sycl/sycl.hpp>

int main() {
  namespace graphs = sycl::ext::oneapi::experimental;
  constexpr int side = 64, count = side * side;
  sycl::queue queue{sycl::property::queue::in_order{}};
  int* values = sycl::malloc_shared<int>(count + 1, queue);
  graphs::command_graph graph{queue};
  graph.begin_recording(queue);
  queue.parallel_for(sycl::range{side, side}, [=](sycl::item<2> item) {
    values[item.get_linear_id()] = static_cast<int>(item[0] + item.get_range(1));
  });
  queue.parallel_for(sycl::nd_range<1>{count, 1}, [=, used = count](sycl::nd_item<1> item) {
    const int i = static_cast<int>(item.get_global_id(0));
    if (i < used) values[i] += static_cast<int>(item.get_group_range(0));
  });
  queue.parallel_for(count, sycl::reduction(values + count, sycl::plus<>()),
                     [=](sycl::id<1> i, auto& sum) { sum += values[i]; });
  graph.end_recording();
  values[count] = 0;
  queue.ext_oneapi_graph(graph.finalize(graphs::property::graph::enable_fusion{})).wait();
  const bool is_right = values[count] == count * (side + count) + count * (side - 1) / 2;
  sycl::free(values, queue);
  return is_right ? 0 : 1;
}
