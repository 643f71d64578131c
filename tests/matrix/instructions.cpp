// The kernels of instructions.sh.
#include <sycl/ext/oneapi/experimental/annotated_ptr/annotated_ptr.hpp>
#include <sycl/ext/oneapi/experimental/cuda/barrier.hpp>
#include <sycl/ext/oneapi/matrix/matrix.hpp>
#include <sycl/sycl.hpp>

namespace oneapi = sycl::ext::oneapi::experimental;

template <class Name, class T> void launch_product(sycl::handler& handler, const T* in, float* out) {
  using namespace oneapi::matrix;
  const sycl::local_accessor<T> tile(256, handler);
  handler.parallel_for<Name>(sycl::nd_range<1>{32, 32}, [=](sycl::nd_item<1> item) {
    const sycl::sub_group lanes = item.get_sub_group();
    joint_matrix<sycl::sub_group, T, use::a, 16, 16, layout::row_major> a;
    joint_matrix<sycl::sub_group, T, use::b, 16, 16, layout::row_major> b;
    joint_matrix<sycl::sub_group, float, use::accumulator, 16, 16> sums;
    joint_matrix_fill(lanes, sums, 0);
    joint_matrix_load(lanes, a, sycl::raw_local_ptr<T>(tile), 16);
    joint_matrix_load(lanes, b, sycl::raw_global_ptr<const T>(in), 16);
    joint_matrix_mad(lanes, sums, a, b, sums);
    joint_matrix_copy(lanes, sums, a);
    joint_matrix_mad(lanes, sums, a, b, sums);
    joint_matrix_store(lanes, sums, sycl::raw_global_ptr<float>(out), 16, layout::row_major);
  });
}

template <class Name, bool Waits> void launch_copy(sycl::handler& handler, float* data, int count) {
  const sycl::local_accessor<float> tile(256, handler);
  handler.parallel_for<Name>(sycl::nd_range<1>{32, 32}, [=](sycl::nd_item<1> item) {
    sycl::device_event done = item.async_work_group_copy(sycl::raw_local_ptr<float>(tile),
                                                         sycl::raw_global_ptr<float>(data), count);
    if (Waits)
      done.wait();
    else
      sycl::group_barrier(item.get_group());
    data[item.get_local_id(0)] = tile[count / 2];
  });
}

void launch_all(sycl::handler& handler, sycl::half* halves, sycl::ext::oneapi::bfloat16* brains, float* data,
                int count) {
  launch_product<class half_product>(handler, halves, data);
  launch_product<class brain_product>(handler, brains, data);
  launch_copy<class awaited_copy, true>(handler, data, count);
  launch_copy<class unawaited_copy, false>(handler, data, count);

  const sycl::local_accessor<oneapi::cuda::barrier> gate(1, handler);
  handler.parallel_for<class split_barrier>(sycl::nd_range<1>{32, 32}, [=](sycl::nd_item<1> item) {
    if (item.get_group().leader()) gate[0].initialize(32);
    sycl::group_barrier(item.get_group());
    gate[0].arrive_and_wait();
  });

  const oneapi::annotated_ptr aligned{data, oneapi::alignment<16>};
  handler.single_task<class hints>([=] {
    oneapi::prefetch(data + count, oneapi::properties{oneapi::prefetch_hint_L2});
    const float* in = aligned.get();
    *halves = oneapi::native::exp2(
        oneapi::native::tanh(sycl::half(oneapi::native::tanh(in[0] + in[1] + in[2] + in[3]))));
  });
}
