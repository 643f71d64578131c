// Does one of each thing that a trace shows; trace.sh reads the result.
#include <sycl/sycl.hpp>

#include <vector>

template <typename Element> class traced_kernel;

int main() {
  sycl::queue queue{sycl::property::queue::in_order{}};
  std::vector<int> host(1024, 1);
  {
    sycl::buffer buffer{host};
    const auto twice = [&](sycl::handler& group) {
      const sycl::accessor all{buffer, group};
      group.parallel_for<traced_kernel<int>>(all.size(), [=](sycl::id<1> i) { all[i] *= 2; });
    };
    queue.submit(twice);
    sycl::ext::oneapi::experimental::command_graph graph{queue};
    graph.add(twice);
    queue.ext_oneapi_graph(graph.finalize());
  }
  // Enough to fill the writer's buffer many times, and still running at exit.
  for (int i = 0; i < 3000; ++i) queue.single_task<class idle_kernel>([] {});
  return host.back() == 4 ? 0 : 1;
}
