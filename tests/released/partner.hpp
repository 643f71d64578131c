// What a program and a library hand each other. Each side may have been built by another release.
#pragma once

#include <sycl/sycl.hpp>

namespace partner {

namespace graphs = sycl::ext::oneapi::experimental;

constexpr int count = 64;

// Both sides instantiate this, so the linker or the loader picks one side's host code for both.
inline sycl::event add(sycl::queue& queue, sycl::buffer<int>& values, int amount) {
  return queue.submit([&](sycl::handler& group) {
    const sycl::accessor all{values, group};
    group.parallel_for(count, [=](sycl::id<1> i) { all[i] += amount; });
  });
}

sycl::queue make_queue(const sycl::queue& like);
sycl::buffer<int> make_values(sycl::queue& queue); // 1, 2, 3...
void reverse(sycl::handler& group, sycl::accessor<int> values);
sycl::event sum(sycl::queue& queue, const int* values, int* total, const sycl::event& after);
graphs::node add_doubling(graphs::command_graph<graphs::graph_state::modifiable>& graph, int* value);
void refuse(sycl::queue& queue); // throws errc::nd_range

SYCL_EXTERNAL int next_ticket(); // 41, 42, 43...

} // namespace partner
