// The source of closures-0.1.o, which release 0.1 compiled. Its container records no layouts, so the runtime
// must still find these arguments by their sizes and values.
#include <sycl/sycl.hpp>

#include <cstdio>

namespace experimental = sycl::ext::oneapi::experimental;

class sum;

int main() {
  sycl::queue queue{sycl::property::queue::in_order{}};
  int* out = sycl::malloc_shared<int>(1, queue);
  const sycl::nd_range<1> one{1, 1};
  int cells[] = {100, 200};
  sycl::buffer first{&cells[0], sycl::range{1}}, second{&cells[1], sycl::range{1}};

  experimental::command_graph graph{queue};
  const sycl::accessor initial{first};
  experimental::dynamic_parameter source{graph, initial};
  experimental::dynamic_parameter amount{graph, 5};
  experimental::dynamic_local_accessor<int> tile{graph, 1};
  graph.add([&](sycl::handler& group) {
    group.require(source);
    group.set_args(amount, tile, source);
    group.parallel_for(one, [out, initial, tile, amount = 5](sycl::nd_item<1>) {
      *out = initial[0] + 10 * static_cast<int>(tile.get().size()) + amount;
    });
  });
  source.update(sycl::accessor{second});
  tile.update(3);
  amount.update(4);
  queue.ext_oneapi_graph(graph.finalize()).wait_and_throw();
  const int updated = *out;

  queue.submit([&](sycl::handler& group) {
    group.single_task<sum>(
        [small = char{0}, out, view = sycl::accessor{first, group}] { *out = view[0] + small; });
  });
  const auto bundle = sycl::get_kernel_bundle<sycl::bundle_state::executable>(queue.get_context());
  queue.submit([&](sycl::handler& group) {
    group.set_args(char{7}, out, sycl::accessor{second, group});
    group.single_task(bundle.get_kernel<sum>());
  });
  queue.wait_and_throw();
  std::printf("%d and %d\n", updated, *out);
  return updated == 234 && *out == 207 ? 0 : 1;
}
