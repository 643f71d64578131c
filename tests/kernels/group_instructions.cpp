// Kernels whose PTX group_instructions.sh reads. Each is in an image of its own.
#include <sycl/sycl.hpp>

namespace {

using sycl::memory_order;
using sycl::memory_scope;

template <class Name, class T, class Function>
void transform(sycl::queue& queue, T* data, Function function) {
  queue.parallel_for<Name>(sycl::nd_range<1>(256, 256), [=](sycl::nd_item<1> item) {
    data[item.get_global_id(0)] = function(item, data[item.get_global_id(0)]);
  });
}

template <class Name, class Function> void launch_groups(sycl::queue& queue, Function function) {
  queue.submit([&](sycl::handler& handler) {
    handler.parallel_for_work_group<Name>(sycl::range(3, 3), sycl::range(16, 16), function);
  });
}

} // namespace

void launch(sycl::queue& queue, int* integers, float* floats) {
  transform<class shuffles>(queue, floats, [](auto item, float x) {
    const sycl::sub_group lanes = item.get_sub_group();
    return sycl::shift_group_left(lanes, x) + sycl::permute_group_by_xor(lanes, x, 4) +
           sycl::group_broadcast(lanes, x) + sycl::inclusive_scan_over_group(lanes, x, sycl::plus<>());
  });
  transform<class votes>(queue, integers, [](auto item, int x) {
    return sycl::any_of_group(item.get_sub_group(), x > 0) + sycl::all_of_group(item.get_group(), x > 1);
  });
  transform<class group_sum>(queue, integers, [](auto item, int x) {
    return sycl::reduce_over_group(item.get_group(), x, sycl::plus<>());
  });
  transform<class atomics>(queue, floats, [=](auto item, float x) {
    int& local = *sycl::ext::oneapi::group_local_memory<int>(item.get_group());
    sycl::atomic_ref<int, memory_order::relaxed, memory_scope::work_group>(local) += 1;
    sycl::atomic_ref<float, memory_order::relaxed, memory_scope::device>(floats[0]).fetch_sub(x);
    sycl::atomic_ref<float, memory_order::relaxed, memory_scope::device>(floats[1]).fetch_max(x);
    sycl::atomic_fence(memory_order::seq_cst, memory_scope::device);
    return sycl::atomic_ref<float, memory_order::acq_rel, memory_scope::system>(floats[2]).load();
  });
  transform<class read_only_load>(queue, floats, [=](auto, float x) {
    return x + sycl::ext::oneapi::experimental::cuda::ldg(floats + 999);
  });
  queue.submit([&](sycl::handler& handler) {
    const sycl::local_accessor<float, 2> tile({16, 16}, handler);
    handler.parallel_for<class transpose>(sycl::nd_range<2>({16, 16}, {16, 16}), [=](sycl::nd_item<2> item) {
      tile[item.get_local_id()] = floats[item.get_global_linear_id()];
      item.barrier();
      floats[item.get_global_linear_id()] = tile[item.get_local_id(1)][item.get_local_id(0)];
    });
  });
  launch_groups<class real_tile>(queue, [=](sycl::group<2> group) {
    float tile[16][16];
    sycl::private_memory<float, 2> kept(group);
    group.parallel_for_work_item([&](sycl::h_item<2> item) {
      tile[item.get_local_id(0)][item.get_local_id(1)] = kept(item) =
          floats[item.get_global().get_linear_id()];
    });
    group.parallel_for_work_item([&](sycl::h_item<2> item) {
      floats[item.get_global().get_linear_id()] =
          kept(item) + tile[item.get_local_id(1)][item.get_local_id(0)];
    });
  });
  launch_groups<class racing_items>(queue, [=](sycl::group<2> group) {
    group.parallel_for_work_item([&](sycl::h_item<2> item) {
      floats[group.get_group_linear_id()] += floats[99 + item.get_local_id(0)];
    });
  });
  queue.parallel_for<class dot_product>(
      256, sycl::reduction(floats, sycl::plus<>()),
      [=](sycl::id<1> i, auto& sum) { sum += floats[i + 1] * floats[i + 9]; });
}
