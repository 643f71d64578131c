// SYCL kernels beside their CUDA twins. Both read the same inputs, and their outputs must agree.
#include "cuda_baselines.hpp"
#include "rows.hpp"
#include "shaped_items.hpp"

#include <cmath>

namespace bench {
namespace {

// Every array is far larger than a card's cache.
constexpr std::size_t elements = std::size_t{1} << 27;
constexpr int side = 8192;
constexpr std::size_t square = std::size_t{side} * side;
constexpr int kernels_in_batch = 4;
constexpr float exact = 0, rounded = 1e-4F, summed = 2e-3F;

// Takes the output.
using kernel = std::function<void(float*)>;

struct twin {
  std::string name;
  kernel run;
};

class kernel_rows {
public:
  kernel_rows(report& table, sycl::queue& queue)
      : table_{table}, queue_{queue}, ours_{queue, elements}, theirs_{queue, elements} {}

  double add(const std::string& name, double target, std::size_t outputs, float tolerance, const kernel& ours,
             const std::vector<twin>& twins) {
    std::vector<baseline> baselines;
    for (const twin& other : twins)
      baselines.push_back(
          {other.name, batch_of(kernels_in_batch, [&] { other.run(ours_.data()); }, with_cuda::wait)});
    const sample timed = batch_of(kernels_in_batch, [&] { ours(ours_.data()); }, [&] { queue_.wait(); });
    return table_.compare("kernel/" + name, target, timed, baselines, [&] {
      // Different bytes at first, so that an output that neither side writes does not agree.
      ours_.set_bytes(0xff);
      ours(ours_.data());
      queue_.wait_and_throw();
      return std::all_of(twins.begin(), twins.end(), [&](const twin& other) {
        theirs_.set_bytes(0xfe);
        other.run(theirs_.data());
        return with_cuda::are_close(ours_.data(), theirs_.data(), outputs, tolerance);
      });
    });
  }

private:
  report& table_;
  sycl::queue& queue_;
  device_array<float> ours_, theirs_;
};

void add_range_rows(kernel_rows& rows, sycl::queue& queue, const float* a, const float* b) {
  const kernel copy = [&](float* out) { with_sycl::copy(queue, out, a, elements); };
  const kernel triad = [&](float* out) { with_sycl::triad(queue, out, a, b, elements); };
  rows.add("copy", 0.85, elements, exact, copy,
           {{"CUDA", [&](float* out) { with_cuda::copy(out, a, elements); }}});
  rows.add("copy, tuned", no_target, elements, exact, copy,
           {{"CUDA with float4", [&](float* out) { with_cuda::copy_tuned(out, a, elements); }}});
  rows.add("triad", 0.85, elements, rounded, triad,
           {{"CUDA", [&](float* out) { with_cuda::triad(out, a, b, elements); }}});
  rows.add("triad as an nd_range", 0.85, elements, rounded,
           [&](float* out) {
             queue.parallel_for(sycl::nd_range<1>{elements, group_size},
                                [=, count = static_cast<int>(elements)](sycl::nd_item<1> item) {
                                  if (const int i = static_cast<int>(item.get_global_id(0)); i < count)
                                    out[i] = a[i] + 0.4F * b[i];
                                });
           },
           {{"CUDA", [&](float* out) { with_cuda::triad(out, a, b, elements); }}});
  rows.add("triad, tuned", no_target, elements, rounded, triad,
           {{"CUDA with float4", [&](float* out) { with_cuda::triad_tuned(out, a, b, elements); }}});
  rows.add("stencil", 1.0, square, rounded, [&](float* out) { with_sycl::stencil(queue, out, a, side); },
           {{"CUDA", [&](float* out) { with_cuda::stencil(out, a, side); }}});
  rows.add("transcendentals", no_target, elements / 8, rounded,
           [&](float* out) { with_sycl::transcendentals(queue, out, a, elements / 8); },
           {{"CUDA", [&](float* out) { with_cuda::transcendentals(out, a, elements / 8); }}});
}

void add_collective_rows(kernel_rows& rows, sycl::queue& queue, const float* a, const float* b) {
  rows.add("dot", 1.03, 1, summed, [&](float* out) { with_sycl::dot(queue, out, a, b, elements); },
           {{"CUDA, ahead of CUB", [&](float* out) { with_cuda::dot(out, a, b, elements); }},
            {"CUB, ahead of CUDA", [&](float* out) { with_cuda::dot_by_cub(out, a, b, elements); }}});
  rows.add("group reduce", 1.10, square / group_size, rounded,
           [&](float* out) { with_sycl::group_reduce(queue, out, a, square); },
           {{"CUB", [&](float* out) { with_cuda::group_reduce_by_cub(out, a, square); }}});
  rows.add("group scan", 1.10, square, rounded,
           [&](float* out) { with_sycl::group_scan(queue, out, a, square); },
           {{"CUB", [&](float* out) { with_cuda::group_scan_by_cub(out, a, square); }}});
}

// Gives the geometric mean of the ratios; zero unless all rows ran.
double add_nd_range_rows(kernel_rows& rows, sycl::queue& queue, const float* a, const float* b) {
  constexpr int matrix = 2048, bodies = 65536;
  const auto as_counts = [](float* out) { return reinterpret_cast<unsigned*>(out); };
  double product = 1;
  int count = 0;
  const auto add = [&](const std::string& name, std::size_t outputs, float tolerance, const kernel& ours,
                       const kernel& theirs) {
    product *= rows.add("nd_range " + name, 1.10, outputs, tolerance, ours, {{"CUDA", theirs}});
    ++count;
  };
  add(
      "matmul", std::size_t{matrix} * matrix, rounded,
      [&](float* out) { with_sycl::matmul(queue, out, a, b, matrix); },
      [&](float* out) { with_cuda::matmul(out, a, b, matrix); });
  add(
      "transpose", square, exact, [&](float* out) { with_sycl::transpose(queue, out, a, side); },
      [&](float* out) { with_cuda::transpose(out, a, side); });
  add(
      "scan", square, exact, [&](float* out) { with_sycl::scan(queue, out, a, square); },
      [&](float* out) { with_cuda::scan(out, a, square); });
  add(
      "histogram", histogram_bins, exact,
      [&](float* out) { with_sycl::histogram(queue, as_counts(out), a, elements); },
      [&](float* out) { with_cuda::histogram(as_counts(out), a, elements); });
  add(
      "n-body", bodies, summed, [&](float* out) { with_sycl::n_body(queue, out, a, bodies); },
      [&](float* out) { with_cuda::n_body(out, a, bodies); });
  add(
      "softmax", square, rounded, [&](float* out) { with_sycl::softmax(queue, out, a, side); },
      [&](float* out) { with_cuda::softmax(out, a, side); });
  return std::pow(product, 1.0 / count);
}

struct sycl_side {
  static void take_minimum(unsigned* cell, unsigned value) {
    sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, sycl::memory_scope::device>{*cell}.fetch_min(
        value);
  }
  [[nodiscard]] float lane_sum(float value) const {
    return sycl::reduce_over_group(lanes, value, sycl::plus<>());
  }

  sycl::sub_group lanes;
};

template <item_shape Shape>
void add_shaped_row(kernel_rows& rows, sycl::queue& queue, const std::string& name, shaped_arguments with,
                    std::size_t outputs) {
  const auto with_output = [with](float* out) {
    return shaped_arguments{out, with.a, with.b, with.count, with.width, with.divisor};
  };
  const auto ours = [&](float* out) {
    queue.parallel_for(
        sycl::nd_range<1>(with.count, group_size), [all = with_output(out)](sycl::nd_item<1> item) {
          run_shaped<Shape>(all, static_cast<int>(item.get_global_id(0)), sycl_side{item.get_sub_group()});
        });
  };
  rows.add("shape, " + name, 1.08, outputs, rounded, ours,
           {{"CUDA", [&](float* out) { with_cuda::run_shaped(Shape, with_output(out)); }}});
}

void add_shaped_rows(kernel_rows& rows, sycl::queue& queue, const float* a, const float* b) {
  constexpr int few = 1 << 22, many = 1 << 26, row = 8;
  add_shaped_row<item_shape::many_sines>(rows, queue, "many sines", {nullptr, a, b, few, 0, 0}, few);
  add_shaped_row<item_shape::data_branch>(rows, queue, "branch on data", {nullptr, a, b, many, 0, 0}, many);
  add_shaped_row<item_shape::private_array>(rows, queue, "private array", {nullptr, a, b, few, 14, 0}, few);
  add_shaped_row<item_shape::common_minimum>(rows, queue, "common minimum", {nullptr, a, b, many, 0, 0}, 1);
  add_shaped_row<item_shape::variable_step>(rows, queue, "variable step", {nullptr, a, b, few, 64, row}, few);
  add_shaped_row<item_shape::lane_sums>(rows, queue, "whole sub-groups", {nullptr, a, b, few, row, 0}, few);
  add_shaped_row<item_shape::row_filter>(rows, queue, "captured sizes", {nullptr, a, b, few, row, 3},
                                         std::size_t{few} * row);
}

} // namespace

void add_gpu_kernel_rows(report& table, sycl::queue& queue) {
  const device_array<float> a{queue, elements}, b{queue, elements};
  with_cuda::fill_with_noise(a.data(), elements, 1);
  with_cuda::fill_with_noise(b.data(), elements, 1U << 30);
  with_cuda::wait();
  kernel_rows rows{table, queue};
  add_range_rows(rows, queue, a.data(), b.data());
  add_collective_rows(rows, queue, a.data(), b.data());
  add_shaped_rows(rows, queue, a.data(), b.data());
  if (const double mean = add_nd_range_rows(rows, queue, a.data(), b.data()); mean != 0)
    table.add({"kernel/nd_range, all", 1.02, mean, 1, "CUDA; the geometric mean", ""});
}

} // namespace bench
