// The source of program-VERSION.o. Each object has its release's inline code, struct layouts, enumerator
// values and images, so each step here passes some of them to today's library.
#include <sycl/sycl.hpp>

#include <cstdio>

namespace {

namespace experimental = sycl::ext::oneapi::experimental;

constexpr int count = 64;
constexpr sycl::specialization_id<int> factor{2};
experimental::device_global<int> stored{5};
int failures = 0;
#ifdef SYCL_EXT_ONEAPI_BINDLESS_IMAGES
constexpr bool has_images = true;
#else
constexpr bool has_images = false; // code of release 0.1 could not use any
#endif

void expect(bool holds, const char* what) {
  if (!holds) std::printf("FAIL: %s\n", what);
  failures += holds ? 0 : 1;
}

void use_buffers(sycl::queue& queue) {
  int cells[8][8] = {};
  {
    sycl::buffer grid{&cells[0][0], sycl::range{8, 8}};
    queue.submit([&](sycl::handler& group) {
      group.fill(sycl::accessor{grid, group, sycl::write_only, sycl::no_init}, 1);
    });
    queue.submit([&](sycl::handler& group) {
      const sycl::accessor corner{grid, group, sycl::range{2, 3}, sycl::id{6, 5}};
      group.parallel_for(corner.get_range(), [=](sycl::id<2> i) { corner[i] += 10; });
    });
    queue.submit([&](sycl::handler& group) {
      const sycl::accessor all{grid, group, sycl::read_write_host_task};
      group.host_task([=] { all[0][1] = all[7][7] + 1; });
    });
    expect(sycl::host_accessor{grid, sycl::read_only}[0][1] == 12, "host task and host accessor");
  }
  expect(cells[6][4] == 1 && cells[6][5] == 11, "ranged accessor and write-back");
}

void use_groups(sycl::queue& queue, int* values) {
  const sycl::event reversed = queue.submit([&](sycl::handler& group) {
    const sycl::local_accessor<int> tile{32, group};
    group.parallel_for(sycl::nd_range<1>{count, 32}, [=](sycl::nd_item<1> item) {
      tile[item.get_local_id(0)] = static_cast<int>(item.get_global_id(0));
      sycl::group_barrier(item.get_group());
      values[item.get_global_id(0)] = tile[31 - item.get_local_id(0)];
    });
  });
  const sycl::property_list from_zero{sycl::property::reduction::initialize_to_identity{}};
  queue.parallel_for(sycl::range{count}, reversed, sycl::reduction(values + count, sycl::plus<>(), from_zero),
                     [=](sycl::id<1> i, auto& sum) { sum += values[i]; });
  queue.wait_and_throw();
  expect(values[32] == 63 && values[count] == count * (count - 1) / 2, "local memory and reduction");

  queue.submit([&](sycl::handler& group) {
    group.parallel_for_work_group(sycl::range{2}, sycl::range{32}, [=](sycl::group<1> team) {
      team.parallel_for_work_item([&](sycl::h_item<1> item) { ++values[item.get_global_id(0)]; });
    });
  });
  queue.wait_and_throw();
  expect(values[0] == 32 && values[63] == 33, "hierarchical kernel");
}

void use_bundles(sycl::queue& queue, int* values) {
  auto input = sycl::get_kernel_bundle<sycl::bundle_state::input>(queue.get_context(),
                                                                  {sycl::get_kernel_id<class scale>()});
  input.set_specialization_constant<factor>(3);
  queue.submit([&](sycl::handler& group) {
    group.use_kernel_bundle(sycl::build(input));
    group.single_task<class scale>([=](sycl::kernel_handler constants) {
      stored.get() *= constants.get_specialization_constant<factor>();
    });
  });
  queue.copy(stored, values).wait_and_throw();
  expect(values[0] == 15, "bundle, specialization constant and device_global");
}

void use_graphs(sycl::queue& queue, int* values) {
  experimental::command_graph graph{queue};
  graph.begin_recording(queue);
  queue.memset(values, 0, sizeof(int));
  graph.end_recording();
  experimental::dynamic_parameter amount{graph, 5};
  const experimental::node added = graph.add(
      [&](sycl::handler& group) {
        group.set_args(values, amount);
        group.single_task([values, amount = 5] { *values += amount; });
      },
      experimental::property::node::depends_on{graph.get_nodes().front()});
  auto replay = graph.finalize(experimental::property::graph::updatable{});
  amount.update(7);
  replay.update(added);
  queue.ext_oneapi_graph(replay).wait_and_throw();
  expect(values[0] == 7 && added.get_type() == experimental::node_type::kernel, "graph and update");
}

void use_queries_and_errors(sycl::queue& queue, int* values) {
  const sycl::device device = queue.get_device();
  expect(queue.is_in_order() && device.has(sycl::aspect::fp64) &&
             device.has(sycl::aspect::image) == has_images &&
             device.get_info<sycl::info::device::max_work_group_size>() == 1024 &&
             device.get_info<sycl::info::device::sub_group_sizes>() == std::vector<std::size_t>{32} &&
             sycl::get_pointer_type(values, queue.get_context()) == sycl::usm::alloc::shared,
         "queries");
  std::error_code caught;
  try {
    sycl::free(values + 1, queue);
  } catch (const sycl::exception& error) {
    caught = error.code();
  }
  expect(caught == sycl::errc::invalid, "exception");

  std::size_t delivered = 0;
  sycl::queue other{device, [&](const sycl::exception_list& errors) { delivered += errors.size(); }};
  other.submit(
      [](sycl::handler& group) { group.host_task([] { throw sycl::exception{sycl::errc::event}; }); });
  other.wait_and_throw();
  expect(delivered == 1, "asynchronous handler");
}

} // namespace

int main() {
  sycl::queue queue{sycl::property::queue::in_order{}};
  int* const values = sycl::malloc_shared<int>(count + 1, queue);
  use_buffers(queue);
  use_groups(queue, values);
  use_bundles(queue, values);
  use_graphs(queue, values);
  use_queries_and_errors(queue, values);
  sycl::free(values, queue);
  return failures;
}
