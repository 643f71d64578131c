// Uses all that differs between versions of the plugin table. The plugin prints the queries that reach it.
#include <sycl/sycl.hpp>

#include <cstdio>

int main() {
  namespace graphs = sycl::ext::oneapi::experimental;
  const std::vector<sycl::device> devices = sycl::device::get_devices();
  const sycl::device& first = devices.at(0);
  std::printf("free=%d ", static_cast<int>(first.get_info<sycl::ext::intel::info::device::free_memory>()));
  std::printf("ecc=%d ", first.get_info<sycl::info::device::error_correction_support>() ? 1 : 0);
  first.ext_oneapi_enable_peer_access(devices.at(1));

  sycl::queue queue{first, sycl::property::queue::in_order{}};
  queue.submit([](sycl::handler& group) { group.host_task([](const sycl::interop_handle&) {}); }).wait();

  char* text = sycl::malloc_shared<char>(8, queue);
  const auto record = [&](char letter, const char* word) {
    graphs::command_graph graph{queue};
    graph.begin_recording(queue);
    queue.memset(text, 0, 8);
    queue.fill(text, letter, 7);
    queue.memcpy(text + 2, word, 3);
    graph.end_recording();
    return graph;
  };
  auto executable = record('-', "one").finalize(graphs::property::graph::updatable{});
  queue.ext_oneapi_graph(executable).wait_and_throw();
  std::printf("%s ", text);
  executable.update(record('+', "two"));
  queue.ext_oneapi_graph(executable).wait_and_throw();
  std::printf("%s", text);
  sycl::free(text, queue);
}
