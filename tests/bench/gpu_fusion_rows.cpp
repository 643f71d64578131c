// Fused graphs and loops on the device, beside the same kernels in a CUDA graph and a twin fused by hand.
#include "cuda_baselines.hpp"
#include "cuda_fusion.hpp"
#include "rows.hpp"

namespace bench {
namespace {

namespace graphs = sycl::ext::oneapi::experimental;
using with_cuda::work;

class fusion_rows {
public:
  fusion_rows(report& table, sycl::queue& queue) : table_{table}, queue_{queue} {}

  void add_chain(const std::string& name, double target, unsigned n, int stages, bool keeps_each) {
    const std::size_t pitch = keeps_each ? n : 0;
    const device_array<float> memory{queue_, 3 * std::size_t{n} + (stages - 1) * pitch};
    float *a = memory.data(), *b = a + n, *out = b + n;
    const auto chain = [&](auto blend) {
      for (int stage = 0; stage < stages; ++stage)
        blend(out + stage * pitch, stage == 0 ? a : out + (stage - 1) * pitch, b, n);
    };
    add(name, target, memory,
        replaying([&] { chain([&](auto... all) { with_sycl::blend(queue_, all...); }); }),
        with_cuda::captured([&] { chain(with_cuda::blend); }),
        with_cuda::captured([&] { with_cuda::blend_fused(out, pitch, a, b, n, stages); }));
  }

  void add_stencil() {
    constexpr unsigned n = 1024;
    const device_array<float> memory{queue_, std::size_t{2} * n};
    float *a = memory.data(), *b = a + n;
    add("stencil steps", 0.35, memory, replaying([&] { smooth(a, b, n, long_chain_stages); }),
        with_cuda::captured([&] { smooth_with_cuda(a, b, n, long_chain_stages); }),
        with_cuda::captured([&] { with_cuda::smooth_in_one_block(a, b, n, long_chain_stages); }));
  }

  void add_optimiser() {
    constexpr std::size_t n = 1 << 24;
    const device_array<float> memory{queue_, 5 * n};
    float* const first = memory.data();
    const optimiser state{first, first + n, first + 2 * n, first + 3 * n, first + 4 * n};
    add("optimiser step", 0.45, memory,
        replaying([&] { optimise_in_stages(state, n, std::make_integer_sequence<int, optimiser_stages>()); }),
        with_cuda::captured([&] { with_cuda::optimise_in_stages(state, n); }),
        with_cuda::captured([&] { with_cuda::optimise_fused(state, n); }));
  }

  void add_rounds() {
    constexpr unsigned n = 1 << 16;
    const device_array<float> memory{queue_, std::size_t{2} * n};
    const device_array<int> counter{queue_, 1};
    float *a = memory.data(), *b = a + n;
    int* rounds = counter.data();
    const auto body = record([&] {
      smooth(a, b, n, 4);
      queue_.single_task([=] { --*rounds; });
    });
    const work twin = [&] {
      smooth_with_cuda(a, b, n, 4);
      with_cuda::count_down(rounds);
    };
    add("200 rounds", 0.65, memory, replaying([&] { queue_.ext_sheaf_graph_while(body, rounds); }),
        with_cuda::asking_host(twin, rounds), with_cuda::looping_on_device(twin, rounds),
        [&] { queue_.fill(rounds, 200, 1).wait(); });
  }

  void add_solver() {
    constexpr std::size_t n = solver::cells;
    const device_array<double> vectors{queue_, 4 * n};
    const device_array<solver::scalars> scalars{queue_, 1};
    const device_array<float> solution{queue_, n};
    double* const x = vectors.data();
    const solver of{x, x + n, x + 2 * n, x + 3 * n, scalars.data()};
    const auto body = record([&] {
      queue_.parallel_for(n, sycl::reduction(&of.now->p_ap, sycl::plus<>()),
                          [=](sycl::id<1> i, auto& sum) { sum += multiply(of, i); });
      queue_.parallel_for(n, sycl::reduction(&of.now->next_r_r, sycl::plus<>()),
                          [=](sycl::id<1> i, auto& sum) { sum += descend(of, i); });
      queue_.parallel_for(n, [=](sycl::id<1> i) { turn(of, i); });
      queue_.single_task([=] { advance(of); });
    });
    const work twin = [&] { with_cuda::iterate(of); };
    const int* condition = &of.now->is_unsolved;
    const auto restart = [&] {
      queue_.fill(of.x, 0.0, n);
      queue_.fill(of.r, 1.0, 2 * n);
      queue_.fill(of.now, solver::scalars{n, 0, 0, 1}, 1).wait();
    };
    add("conjugate gradients", 0.5, solution,
        replaying([&] { queue_.ext_sheaf_graph_while(body, condition); }),
        with_cuda::asking_host(twin, condition), with_cuda::looping_on_device(twin, condition), restart, [&] {
          queue_.parallel_for(n, [=, out = solution.data()](sycl::id<1> i) { out[i] = float(x[i]); }).wait();
        });
  }

private:
  graphs::command_graph<graphs::graph_state::executable> record(const work& submit) {
    graphs::command_graph recorded{queue_};
    recorded.begin_recording(queue_);
    submit();
    recorded.end_recording();
    return recorded.finalize(graphs::property::graph::enable_fusion{});
  }

  work replaying(const work& submit) {
    return [this, executable = record(submit)] {
      queue_.ext_oneapi_graph(executable);
      queue_.wait();
    };
  }

  void smooth(float* a, float* b, unsigned n, int steps) {
    for (int step = 0; step < steps; ++step, std::swap(a, b))
      queue_.parallel_for(n, [=](sycl::id<1> i) { b[i] = smoothed(a, i, n); });
  }

  static void smooth_with_cuda(float* a, float* b, unsigned n, int steps) {
    for (int step = 0; step < steps; ++step, std::swap(a, b)) with_cuda::smooth(b, a, n);
  }

  template <int... Stage>
  void optimise_in_stages(const optimiser& of, unsigned n, std::integer_sequence<int, Stage...>) {
    (queue_.parallel_for(n, [=](sycl::id<1> i) { optimise<Stage>(of, i); }), ...);
  }

  // `before` and `after` are outside the times. From the same noise, all sides must leave the same `memory`.
  void add(
      const std::string& name, double target, const device_array<float>& memory, const work& ours,
      const work& plain, const work& by_hand, const work& before = [] {}, const work& after = [] {}) {
    const auto timed = [&](const work& side) -> sample {
      return [=] {
        before();
        return microseconds_of(side);
      };
    };
    const auto run_afresh = [&](const work& side) {
      with_cuda::fill_with_noise(memory.data(), memory.size(), 1);
      with_cuda::wait();
      timed(side)();
      after();
    };
    const auto compare = [&](const std::string& row, double limit, const char* method, const work& launch) {
      const work theirs = [&] {
        launch();
        with_cuda::wait();
      };
      run_afresh(theirs);
      const device_array<float> expected{queue_, memory.size()};
      queue_.copy(memory.data(), expected.data(), memory.size()).wait();
      table_.compare("fusion/" + row, limit, timed(ours), {{method, timed(theirs)}}, [&] {
        run_afresh(ours);
        return with_cuda::are_close(memory.data(), expected.data(), memory.size(), 1e-4F);
      });
    };
    compare(name, target, "CUDA graph", plain);
    if (by_hand) compare(name + ", limit", no_target, "fused or looped by hand", by_hand);
  }

  report& table_;
  sycl::queue& queue_;
};

} // namespace

void add_gpu_fusion_rows(report& table, sycl::queue& queue) {
  fusion_rows rows{table, queue};
  if (table.wants("fusion/6 kernels, kept"))
    rows.add_chain("6 kernels, kept", 0.45, 1 << 26, chain_stages, true);
  if (table.wants("fusion/6 kernels, in place"))
    rows.add_chain("6 kernels, in place", 0.22, 1 << 26, chain_stages, false);
  if (table.wants("fusion/1000 kernels"))
    rows.add_chain("1000 kernels", 0.12, 1 << 14, long_chain_stages, false);
  if (table.wants("fusion/stencil steps")) rows.add_stencil();
  if (table.wants("fusion/optimiser step")) rows.add_optimiser();
  if (table.wants("fusion/200 rounds")) rows.add_rounds();
  if (table.wants("fusion/conjugate gradients")) rows.add_solver();
}

} // namespace bench
