// The source of partner-VERSION.o and libpartner-VERSION.so.
#include "partner.hpp"

namespace partner {
namespace {

graphs::device_global<int> last_ticket{40};

} // namespace

int next_ticket() { return ++last_ticket.get(); }

sycl::queue make_queue(const sycl::queue& like) {
  return sycl::queue{like.get_context(), like.get_device(), sycl::property::queue::in_order{}};
}

sycl::buffer<int> make_values(sycl::queue& queue) {
  sycl::buffer<int> values{count};
  queue.submit([&](sycl::handler& group) {
    const sycl::accessor all{values, group, sycl::write_only, sycl::no_init};
    group.parallel_for(count,
                       [=](sycl::item<1> item) { all[item] = static_cast<int>(item.get_linear_id()); });
  });
  add(queue, values, 1);
  return values;
}

void reverse(sycl::handler& group, sycl::accessor<int> values) {
  const sycl::local_accessor<int> tile{count, group};
  group.parallel_for(sycl::nd_range<1>{count, count}, [=](sycl::nd_item<1> item) {
    const std::size_t index = item.get_local_id(0);
    tile[index] = values[index];
    sycl::group_barrier(item.get_group());
    values[index] = tile[count - 1 - index];
  });
}

sycl::event sum(sycl::queue& queue, const int* values, int* total, const sycl::event& after) {
  return queue.parallel_for(sycl::range{count}, after, sycl::reduction(total, sycl::plus<>()),
                            [=](sycl::id<1> i, auto& partial) { partial += values[i]; });
}

graphs::node add_doubling(graphs::command_graph<graphs::graph_state::modifiable>& graph, int* value) {
  return graph.add([=](sycl::handler& group) { group.single_task([=] { *value *= 2; }); });
}

void refuse(sycl::queue& queue) {
  queue.parallel_for(sycl::nd_range<1>{10, 3}, [](sycl::nd_item<1>) {});
}

} // namespace partner
