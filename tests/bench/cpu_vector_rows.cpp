// Kernels with loops, branches and collectives on the CPU device, beside twins that are vectorised by hand.
#include "openmp_vectors.hpp"
#include "rows.hpp"
#include "vector_items.hpp"

#include <cmath>

namespace bench {
namespace {

template <class T> void escape_times(sycl::queue& queue, T* out, int side) {
  queue.parallel_for(sycl::range<2>(side, side), [=](sycl::item<2> at) {
    const T along = plane_coordinate<T>(at[1], side), down = plane_coordinate<T>(at[0], side);
    T x = 0, y = 0;
    int steps = 0;
    for (; steps < most_escape_steps && x * x + y * y < 4; ++steps) {
      const T next = x * x - y * y + along;
      y = 2 * x * y + down, x = next;
    }
    out[at.get_linear_id()] = T(steps);
  });
}

// A kernel for each process, as in the example.
template <class T> void submit_heat_step(sycl::queue& queue, const T* now, T* change, T* next, T* peak) {
  using cell = plate<T>;
  const auto for_each_cell = [&](auto function) {
    queue.parallel_for(sycl::range<2>(cell::size, cell::size),
                       [=](sycl::id<2> at) { function((at[0] + 1) * cell::pitch + at[1] + 1, at); });
  };
  for_each_cell([=](std::size_t i, sycl::id<2> at) { change[i] = cell::heating(at[0], at[1]); });
  for_each_cell([=](std::size_t i, sycl::id<2>) { change[i] += cell::conduction(&now[i]); });
  for_each_cell([=](std::size_t i, sycl::id<2>) { change[i] -= cell::radiation(now[i]); });
  for_each_cell([=](std::size_t i, sycl::id<2>) { next[i] = now[i] + change[i]; });
  for_each_cell([=](std::size_t i, sycl::id<2>) { peak[i] = sycl::fmax(peak[i], next[i]); });
}

template <class T> void add_rows_of(report& table, sycl::queue& queue, const std::string& type) {
  constexpr std::size_t elements = std::size_t{1} << 24;
  constexpr int bodies = 4096, side = 512;
  using twin = with_openmp::by_hand<T>;
  using cell = plate<T>;
  const device_array<T> input{queue, elements}, output{queue, std::size_t{side} * side},
      fields{queue, 3 * cell::cells};
  T *a = input.data(), *out = output.data(), *heat = fields.data();
  queue.parallel_for(elements, [=](std::size_t i) { a[i] = T(i * 2654435761U % 1000) / 1000; }).wait();

  // Sums are made in other orders, and a point at the edge of the set may then leave a step later.
  const auto add = [&](const std::string& name, const auto& ours, const auto& theirs) {
    const auto ours_and_wait = [&] {
      ours();
      queue.wait();
    };
    const auto result_of = [&](const auto& side_to_run) {
      for (const device_array<T>* each : {&output, &fields}) each->set_bytes(0);
      side_to_run();
      return output.read();
    };
    table.compare("vectors/" + name + ", " + type, 1.5, after_warm_up(ours_and_wait),
                  {{"OpenMP", after_warm_up(theirs)}}, [&] {
                    const std::vector<T> found = result_of(ours_and_wait), expected = result_of(theirs);
                    double error = 0, total = 0;
                    for (std::size_t i = 0; i < found.size(); ++i)
                      error += std::abs(found[i] - expected[i]), total += expected[i];
                    return error < 1e-4 * total;
                  });
  };
  add("n-body", [&] { with_sycl::n_body(queue, out, a, bodies); }, [&] { twin::n_body(out, a, bodies); });
  add("escape times", [&] { escape_times(queue, out, side); }, [&] { twin::escape_times(out, side); });
  add(
      "group sums", [&] { with_sycl::group_reduce(queue, out, a, elements); },
      [&] { twin::group_sums(out, a, elements); });
  add(
      "group sums in a tree", [&] { with_sycl::tree_reduction(queue, out, a, elements); },
      [&] { twin::group_sums(out, a, elements); });

  sycl::ext::oneapi::experimental::command_graph steps{queue};
  steps.begin_recording(queue);
  for (int step = 0; step < cell::steps; ++step)
    submit_heat_step(queue, heat + step % 2 * cell::cells, heat + 2 * cell::cells,
                     heat + (1 - step % 2) * cell::cells, out);
  steps.end_recording();
  const auto solver = steps.finalize(sycl::ext::oneapi::experimental::property::graph::enable_fusion{});
  add("heat solver", [&] { queue.ext_oneapi_graph(solver); }, [&] { twin::heat(out, heat); });
}

} // namespace

void add_cpu_vector_rows(report& table, sycl::queue& queue) {
  add_rows_of<float>(table, queue, "float");
  add_rows_of<double>(table, queue, "double");
}

} // namespace bench
