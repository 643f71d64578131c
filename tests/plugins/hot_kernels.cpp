// Launches kernels until they may have variants, and then with values that those must not be used for.
// Checks the exact results, and prints a digest of the rounded ones.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <numeric>
#include <thread>

namespace {

constexpr int group_size = 128;

struct row_sums {
  // Each sum is stored before the next is read, so the result shows whether `to` overlaps `from`.
  static void of_row(unsigned* to, const unsigned* from, int row, int width, int divisor) {
    for (int column = 1; column < width; ++column)
      to[row * width + column] = from[row * width + column - 1] / divisor + from[row * width + column];
  }
  void operator()(sycl::nd_item<1> item) const {
    if (const int row = static_cast<int>(item.get_global_id(0)); row < rows)
      of_row(to, from, row, width, divisor);
  }

  unsigned* to;
  const unsigned* from;
  int rows, width, divisor;
};

constexpr sycl::specialization_id<int> terms{5};

class program {
public:
  ~program() {
    for (unsigned* each : {first_, second_}) sycl::free(each, queue_);
  }

  // `in_place` and `offset` move the pointers.
  bool sums_are_right(int rounds, bool as_graph, bool in_place, int offset, int width, int divisor,
                      int group = group_size) {
    const int rows = rows_ - offset;
    const auto submit = [&] {
      queue_.parallel_for(sycl::nd_range<1>(rows_, group), row_sums{(in_place ? first_ : second_) + offset,
                                                                    first_ + offset, rows, width, divisor});
    };
    std::vector<unsigned> from(size_);
    std::iota(from.begin(), from.end(), 1000U);
    std::vector<unsigned> to = from;
    for (unsigned* each : {first_, second_}) queue_.copy(from.data(), each, size_);
    repeat(rounds, as_graph, submit);
    for (int round = 0; round < (in_place ? rounds : 1); ++round)
      for (int row = 0; row < rows; ++row)
        row_sums::of_row(to.data() + offset, (in_place ? to : from).data() + offset, row, width, divisor);
    queue_.copy(in_place ? first_ : second_, from.data(), size_).wait();
    return from == to;
  }

  // Approximations of what would be constants, and products that branches keep from their sums.
  std::uint64_t digest_of_maths(int rounds, int count) {
    auto* out = reinterpret_cast<float*>(second_);
    repeat(rounds, false, [&] {
      queue_.submit([&](sycl::handler& group) {
        group.set_specialization_constant<terms>(count + 4);
        group.parallel_for(sycl::range<1>(rows_), [=](sycl::id<1> index, sycl::kernel_handler constants) {
          const auto whole = static_cast<float>(count);
          float* own = out + 4 * index;
          own[0] = sycl::native::sin(whole) + sycl::rsqrt(whole);
          own[1] = sycl::exp(whole / 8) * sycl::native::log2(whole);
          const float product = own[2] = (static_cast<float>(index) + 0.1F) * 0.3F;
          float sum = count > 3 ? product + 0.7F : 1;
          for (int term = 1; term < constants.get_specialization_constant<terms>(); ++term)
            sum = sum * 0.9F + sycl::pow(0.99F, static_cast<float>(term));
          own[3] = sum;
        });
      });
    });
    std::vector<unsigned> bits(std::size_t{4} * rows_);
    queue_.copy(second_, bits.data(), bits.size()).wait();
    return std::accumulate(bits.begin(), bits.end(), std::uint64_t{0},
                           [](std::uint64_t sum, unsigned word) { return sum * 31 + word; });
  }

  [[nodiscard]] int many_rounds() const { return is_gpu_ ? 1200 : 2; }

private:
  // The pauses leave time for compiles.
  template <class Submit> void repeat(int rounds, bool as_graph, Submit submit) {
    sycl::ext::oneapi::experimental::command_graph graph{queue_};
    graph.begin_recording(queue_);
    submit();
    graph.end_recording();
    const auto executable = graph.finalize();
    for (int round = 1; round <= rounds; ++round) {
      as_graph ? void(queue_.ext_oneapi_graph(executable)) : submit();
      if (round % 20 != 0) continue;
      queue_.wait();
      std::this_thread::sleep_for(std::chrono::milliseconds(25));
    }
  }

  sycl::queue queue_{sycl::property::queue::in_order{}};
  const bool is_gpu_ = queue_.get_device().is_gpu();
  const int rows_ = is_gpu_ ? 1 << 19 : 1 << 10;
  const std::size_t size_ = std::size_t{16} * rows_ + 1;
  unsigned* first_ = sycl::malloc_device<unsigned>(size_, queue_);
  unsigned* second_ = sycl::malloc_device<unsigned>(size_, queue_);
};

} // namespace

int main() try {
  program test;
  const int many = test.many_rounds();
  int wrong = 0;
  for (const bool as_graph : {false, true}) {
    const int width = as_graph ? 12 : 16;
    for (const bool is_right : {test.sums_are_right(many, as_graph, false, 0, width, 7),
                                test.sums_are_right(2, as_graph, true, 0, width, 7),
                                test.sums_are_right(2, as_graph, false, 1, width, 7),
                                test.sums_are_right(2, as_graph, false, 0, width, -3),
                                test.sums_are_right(2, as_graph, false, 0, 5, 7),
                                test.sums_are_right(2, as_graph, false, 0, width, 7, 256)})
      wrong = 2 * wrong + (is_right ? 0 : 1);
  }
  for (const int count : {12, 3, 7, 29})
    std::printf("%lx\n", test.digest_of_maths(count == 12 ? many : 1, count));
  if (wrong != 0) std::printf("wrong sums: %x\n", wrong);
  return wrong != 0 ? 1 : 0;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
