// Sheaf on a GPU, beside hand-written CUDA in the same process.
#include "cuda_baselines.hpp"
#include "rows.hpp"

int main(int argc, char** argv) {
  using namespace bench;
  report table{argc, argv};
  sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::in_order{}};
  table.describe(queue.get_device().get_info<sycl::info::device::name>() + ", " +
                 queue.get_device().get_info<sycl::info::device::driver_version>());
  std::vector<native_launcher> natives{
      {"cuLaunchKernel", false, with_cuda::launch_bump, with_cuda::wait_through_driver}};
  if (with_cuda::can_start_early())
    natives.push_back(
        {"programmatic launch", true, with_cuda::launch_bump_early, with_cuda::wait_through_driver});
  add_gpu_kernel_rows(table, queue);
  add_form_rows(table, queue);
  add_gpu_memory_rows(table, queue);
  add_launch_rows(table, queue, natives);
  add_gpu_graph_rows(table, queue);
  add_gpu_fusion_rows(table, queue);
  add_growth_rows(table, queue);
  add_scaling_rows(table, queue);
  return table.finish();
}
