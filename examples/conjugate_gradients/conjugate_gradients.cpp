// Solves a 2-D Poisson problem by conjugate gradients, twice. Eagerly, the host asks after each iteration
// whether to go on. As a graph in a loop, the device decides, and the whole solve is one submission.
//
// Usage: conjugate_gradients [--dot FILE.dot]

#include <sycl/sycl.hpp>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

namespace graphs = sycl::ext::oneapi::experimental;

namespace {

constexpr std::size_t side = 128;
constexpr std::size_t cells = side * side;
constexpr int most_iterations = 1000;
constexpr double tolerance = 1e-8;

// Row `i` of the five-point Laplacian, times `v`.
double laplacian(const double* v, std::size_t i) {
  const std::size_t column = i % side;
  return 4 * v[i] - (column > 0 ? v[i - 1] : 0) - (column + 1 < side ? v[i + 1] : 0) -
         (i >= side ? v[i - side] : 0) - (i + side < cells ? v[i + side] : 0);
}

struct progress {
  double r_r, p_ap, next_r_r;
  int iterations, goes_on;
};

// Solves A x = 1.
class solver {
public:
  explicit solver(sycl::queue& queue)
      : queue_(queue), memory_(sycl::malloc_device<double>(4 * cells, queue)),
        now_(sycl::malloc_device<progress>(1, queue)) {
    if (memory_ == nullptr || now_ == nullptr) throw std::bad_alloc();
  }
  solver(const solver&) = delete;
  solver& operator=(const solver&) = delete;
  ~solver() {
    sycl::free(memory_, queue_);
    sycl::free(now_, queue_);
  }

  void restart() {
    queue_.fill(x_, 0.0, cells);
    queue_.fill(r_, 1.0, cells);
    queue_.fill(p_, 1.0, cells);
    queue_.fill(now_, progress{cells, 0, 0, 0, 1}, 1).wait();
  }

  void iterate() {
    const auto sum_into = [](double* total) {
      return sycl::reduction(total, sycl::plus<>(), sycl::property::reduction::initialize_to_identity{});
    };
    double *x = x_, *r = r_, *p = p_, *ap = ap_;
    progress* now = now_;
    queue_.parallel_for<class multiply>(cells, sum_into(&now->p_ap), [=](sycl::id<1> i, auto& sum) {
      ap[i] = laplacian(p, i);
      sum += p[i] * ap[i];
    });
    queue_.parallel_for<class descend>(cells, sum_into(&now->next_r_r), [=](sycl::id<1> i, auto& sum) {
      const double alpha = now->r_r / now->p_ap;
      x[i] += alpha * p[i];
      r[i] -= alpha * ap[i];
      sum += r[i] * r[i];
    });
    queue_.parallel_for<class turn>(cells,
                                    [=](sycl::id<1> i) { p[i] = r[i] + now->next_r_r / now->r_r * p[i]; });
    queue_.single_task<class advance>([=] {
      now->r_r = now->next_r_r;
      ++now->iterations;
      now->goes_on =
          now->r_r > cells * tolerance * tolerance / 4 && now->iterations < most_iterations ? 1 : 0;
    });
  }

  const int* condition() const { return &now_->goes_on; }

  progress ask() {
    progress seen{};
    queue_.copy(now_, &seen, 1).wait();
    return seen;
  }

  // |1 - A x| / |1|, worked out afresh on the host.
  double residual() {
    std::vector<double> x(cells);
    queue_.copy(x_, x.data(), cells).wait();
    double sum = 0;
    for (std::size_t i = 0; i < cells; ++i) sum += std::pow(1 - laplacian(x.data(), i), 2);
    return std::sqrt(sum / cells);
  }

private:
  sycl::queue& queue_;
  double* memory_;
  progress* now_;
  double *x_ = memory_, *r_ = x_ + cells, *p_ = r_ + cells, *ap_ = p_ + cells;
};

struct outcome {
  double milliseconds, residual;
};

template <typename Submit> outcome solve(sycl::queue& queue, solver& problem, Submit submit) {
  problem.restart();
  submit(); // the first time loads the kernels
  problem.restart();
  const auto start = std::chrono::steady_clock::now();
  submit();
  queue.wait();
  const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
  return {elapsed.count(), problem.residual()};
}

bool run(const std::string& dot_file) {
  sycl::queue queue{sycl::property::queue::in_order{}};
  solver problem(queue);

  graphs::command_graph graph{queue};
  graph.begin_recording(queue);
  problem.iterate();
  graph.end_recording();
  if (!dot_file.empty()) graph.print_graph(dot_file, true);
  const auto iteration = graph.finalize();

  const outcome eager = solve(queue, problem, [&] {
    do problem.iterate();
    while (problem.ask().goes_on != 0);
  });
  const outcome replayed =
      solve(queue, problem, [&] { queue.ext_sheaf_graph_while(iteration, problem.condition()); });
  std::printf("%d iterations on %zu x %zu cells, on %s\n", problem.ask().iterations, side, side,
              queue.get_device().get_info<sycl::info::device::name>().c_str());
  std::printf("eager: %8.2f ms, residual %.2e\n", eager.milliseconds, eager.residual);
  std::printf("graph: %8.2f ms, residual %.2e, speed-up %.2fx\n", replayed.milliseconds, replayed.residual,
              eager.milliseconds / replayed.milliseconds);
  return eager.residual < tolerance && replayed.residual < tolerance;
}

} // namespace

int main(int argc, char** argv) {
  if (argc != 1 && (argc != 3 || argv[1] != std::string("--dot"))) {
    std::puts("Usage: conjugate_gradients [--dot FILE.dot]");
    return 2;
  }
  try {
    const bool converged = run(argc == 3 ? argv[2] : "");
    std::puts(converged ? "PASS" : "FAIL: the residual is too large");
    return converged ? 0 : 1;
  } catch (const std::exception& error) {
    std::printf("FAIL: %s\n", error.what());
    return 1;
  }
}
