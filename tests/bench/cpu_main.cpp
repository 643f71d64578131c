// Sheaf on the CPU device, beside OpenMP in the same process.
#include "openmp_baselines.hpp"
#include "rows.hpp"

#include <cmath>

namespace bench {
namespace {

constexpr std::size_t elements = std::size_t{1} << 24;
constexpr int matrix = 512;

void add_cpu_kernel_rows(report& table, sycl::queue& queue) {
  const device_array<double> first{queue, elements}, second{queue, elements}, output{queue, elements};
  double *a = first.data(), *b = second.data(), *out = output.data();
  queue.parallel_for(sycl::range{elements}, [=](sycl::id<1> i) { a[i] = 1 + i % 7, b[i] = 1 + i % 13; })
      .wait();

  const auto add = [&](const std::string& name, double target, std::size_t outputs, auto ours, auto theirs) {
    const auto ours_and_wait = [&] {
      ours();
      queue.wait();
    };
    const auto result_of = [&](const auto& side) {
      output.set_bytes(0xff);
      side();
      return std::vector(out, out + outputs);
    };
    table.compare("kernel/" + name, target, after_warm_up(ours_and_wait), {{"OpenMP", after_warm_up(theirs)}},
                  [&] {
                    const std::vector<double> found = result_of(ours_and_wait), expected = result_of(theirs);
                    return std::equal(found.begin(), found.end(), expected.begin(),
                                      [](double x, double y) { return std::abs(x - y) <= 1e-12 * y; });
                  });
  };
  add(
      "triad", 1.15, elements, [&] { with_sycl::triad(queue, out, a, b, elements); },
      [&] { with_openmp::triad(out, a, b, elements); });
  add(
      "dot", 1.15, 1, [&] { with_sycl::dot(queue, out, a, b, elements); },
      [&] { with_openmp::dot(out, a, b, elements); });
  add(
      "nd_range matmul", no_target, std::size_t{matrix} * matrix,
      [&] { with_sycl::matmul(queue, out, a, b, matrix); }, [&] { with_openmp::matmul(out, a, b, matrix); });
  add(
      "nd_range matmul, blocked", no_target, std::size_t{matrix} * matrix,
      [&] { with_sycl::matmul(queue, out, a, b, matrix); },
      [&] { with_openmp::blocked_matmul(out, a, b, matrix); });
}

void add_cpu_fusion_row(report& table, sycl::queue& queue) {
  const device_array<float> first{queue, elements}, second{queue, elements}, output{queue, elements};
  float *a = first.data(), *b = second.data(), *out = output.data();
  queue.parallel_for(elements, [=](sycl::id<1> i) { a[i] = 1 + i % 7, b[i] = 1 + i % 13; });
  const auto submit = [&] {
    for (int stage = 0; stage < chain_stages; ++stage)
      with_sycl::blend(queue, out, stage == 0 ? a : out, b, elements);
  };
  sycl::ext::oneapi::experimental::command_graph recorded{queue};
  recorded.begin_recording(queue);
  submit();
  recorded.end_recording();
  const auto replay = [&, executable = recorded.finalize()] { queue.ext_oneapi_graph(executable).wait(); };
  const auto eager = [&] {
    submit();
    queue.wait();
  };
  table.compare("fusion/6 kernels, in place", 0.6, after_warm_up(replay), {{"eager", after_warm_up(eager)}},
                [&] {
                  eager();
                  const std::vector<float> expected = output.read();
                  output.set_bytes(0xff);
                  replay();
                  return output.read() == expected;
                });
}

} // namespace
} // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  report table{argc, argv};
  sycl::queue queue{sycl::cpu_selector_v, sycl::property::queue::in_order{}};
  table.describe(queue.get_device().get_info<sycl::info::device::name>() + ", " +
                 std::to_string(queue.get_device().get_info<sycl::info::device::max_compute_units>()) +
                 " threads");
  add_cpu_kernel_rows(table, queue);
  add_cpu_vector_rows(table, queue);
  add_cpu_fusion_row(table, queue);
  add_form_rows(table, queue);
  add_launch_rows(table, queue, {});
  add_growth_rows(table, queue);
  add_scaling_rows(table, queue);
  return table.finish();
}
