// Ordinary C++ must mean the same in a kernel as on the host, whatever the host's optimisation level.
#include "support/modes.hpp"

#include <unistd.h>

#include <array>
#include <cmath>
#include <cstring>
#include <numeric>
#include <optional>
#include <tuple>

namespace {

constexpr std::size_t count = 67;

struct particle {
  float position[3];
  short kind;
  double mass;
};

particle heavier(particle p, int steps) {
  p.mass += steps;
  p.position[steps % 3] += static_cast<float>(p.kind);
  return p;
}

int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
bool is_odd(unsigned n);
bool is_even(unsigned n) { return n == 0 || is_odd(n - 1); }
bool is_odd(unsigned n) { return n != 0 && is_even(n - 1); }

template <int Power, class T> T raised(T x) {
  if constexpr (Power == 0)
    return T{1};
  else
    return x * raised<Power - 1>(x);
}

int apply(int (*function)(int), int x) { return function(x); }

struct counter {
  int& total;
  ~counter() { ++total; }
};

constexpr std::array<const char*, 3> words{"sheaf", "of", "images"};

// Runs `function` for each index on the device and on the host, and compares.
template <class Function> void check_like_host(Function function) {
  sycl::queue queue = test::queue();
  for (const test::mode mode : {test::eager, test::recorded}) {
    auto results = test::make_shared_vector<double>(queue, count, -1.0);
    double* out = results.data();
    test::run(mode, queue, [&] {
      queue.parallel_for(sycl::range{count}, [=](sycl::id<1> i) { out[i] = function(static_cast<int>(i)); });
    });
    for (std::size_t i = 0; i < count; ++i)
      CHECK(results[i] == test::approx(function(static_cast<int>(i))).epsilon(1e-5));
  }
}

struct store_index {
  int* out;
  void operator()(sycl::item<1> item) const { out[item.get_id()] = static_cast<int>(item.get_linear_id()); }
};

template <int Size> struct sized_functor {
  std::size_t* out;
  [[sycl::reqd_work_group_size(Size)]] void operator()(sycl::nd_item<1> item) const {
    if (item.get_global_id(0) == 0) *out = item.get_local_range(0);
  }
};

struct trailing_functor {
  void operator()(sycl::nd_item<2>) const
      [[sycl::reqd_work_group_size(2, 8), sycl::reqd_sub_group_size(32)]] {}
};

struct defined_apart {
  [[sycl::reqd_work_group_size(4)]] void operator()(sycl::nd_item<1>) const;
};
void defined_apart::operator()(sycl::nd_item<1>) const {}

template <int Half> void launch_sized_lambda(sycl::queue& queue, std::size_t size) {
  constexpr int whole = 2 * Half;
  queue.parallel_for(sycl::nd_range<1>{size, size},
                     [](sycl::nd_item<1>) [[sycl::reqd_work_group_size(whole)]] {});
}

template <sycl::aspect Aspect> void launch_needing(sycl::queue& queue) {
  queue.single_task([]() [[sycl::device_has(sycl::aspect::fp64, Aspect)]] {});
}

// What `action` writes to the process's standard output.
template <class Action> std::string standard_output_of(Action action) {
  std::FILE* file = std::tmpfile();
  const int original = dup(STDOUT_FILENO);
  std::fflush(stdout);
  dup2(fileno(file), STDOUT_FILENO);
  action();
  std::fflush(stdout);
  dup2(original, STDOUT_FILENO);
  close(original);
  std::string text(256, '\0');
  text.resize(static_cast<std::size_t>(pread(fileno(file), text.data(), text.size(), 0)));
  std::fclose(file);
  return text;
}

} // namespace

class named_lambda;

TEST_CASE("kernels may be lambdas or functors, named or not") {
  sycl::queue queue = test::queue();
  const auto mode = GENERATE(test::eager, test::recorded);
  auto values = test::make_shared_vector<int>(queue, count);
  int* data = values.data();
  test::run(mode, queue, [&] {
    queue.parallel_for(sycl::range{count}, store_index{data});
    queue.parallel_for<named_lambda>(sycl::range{count}, [=](sycl::id<1> i) { data[i] *= 3; });
    queue.parallel_for<class named_in_place>(sycl::range{count}, [=](auto i) { data[i] += 1; });
    queue.parallel_for<class named_functor>(sycl::range{1}, store_index{data + 5});
    queue.single_task([=] { data[0] = -7; });
  });
  for (std::size_t i = 0; i < count; ++i) CHECK(values[i] == (i == 0 ? -7 : i == 5 ? 0 : 3 * int(i) + 1));
}

TEST_CASE("kernels call ordinary functions and templates") {
  check_like_host([](int i) {
    const particle p = heavier({{1, 2, 3}, 4, 0.5}, i);
    return p.mass + p.position[0] + 10 * p.position[1] + 100 * p.position[2] + raised<3>(i);
  });
  check_like_host([](int i) { return apply(fibonacci, i % 12) + (is_even(i % 9) ? 1000 : 0); });
  check_like_host([](int i) {
    int destroyed = 0;
    for (int round = 0; round < i; ++round) const counter scope{destroyed};
    static const int squares[] = {0, 1, 4, 9, 16};
    return destroyed + squares[i % 5] + words[i % 3][1] + static_cast<int>(std::strlen(words[i % 3]));
  });
  check_like_host([](int i) {
    std::array<int, 20> table{};
    std::iota(table.begin(), table.end(), i);
    const auto [low, high] = std::make_tuple(table[i % 20], table[19 - i % 20]);
    const std::optional<int> maybe = i % 2 == 0 ? std::optional(low) : std::nullopt;
    return maybe.value_or(std::max(low, high)) + static_cast<int>((__int128{i} << 70) / (__int128{3} << 68));
  });
}

TEST_CASE("kernels call the standard maths functions") {
  check_like_host([](int i) {
    const float x = 0.1F * static_cast<float>(i + 1);
    int exponent = 0;
    double whole = 0;
    return std::sin(x) + std::exp(-x) + std::sqrt(x) + std::pow(x, 2.5F) + std::atan2(x, 2.0) + std::erf(x) +
           std::fmod(x, 0.75F) + std::frexp(x, &exponent) + std::modf(x * 1.01, &whole) +
           std::log1p(double{x}) + static_cast<double>(std::lround(x + 0.02F)) + exponent + whole +
           std::abs(i - 30);
  });
}

TEST_CASE("a one-dimensional id mixes with floating-point values as a number") {
  check_like_host([](int i) { return sycl::id<1>(i) * 0.5F + 1.25 / (sycl::id<1>(i) + 1); });
  CHECK(sycl::id<1>(3) * 0.5F == 1.5F);
  CHECK(0.25 - sycl::id<1>(3) == -2.75);
  CHECK((sycl::id<1>(3) < 3.5 && sycl::id<1>(3) != 3.5));
}

TEST_CASE("a closure may be larger than 4 KiB") {
  std::array<int, 3000> table{};
  std::iota(table.begin(), table.end(), 11);
  check_like_host([table](int i) { return table[i * 44]; });
}

TEST_CASE("a required work-group size is read in every position") {
  sycl::queue queue = test::queue();
  const auto refused = [](auto&& launch) { test::check_error(sycl::errc::nd_range, "", launch); };
  auto size = test::make_shared_vector<std::size_t>(queue, 1);

  queue.parallel_for(sycl::nd_range<1>{96, 48}, sized_functor<48>{size.data()}).wait();
  CHECK(size[0] == 48);
  refused([&] { queue.parallel_for(sycl::nd_range<1>{96, 32}, sized_functor<48>{size.data()}); });
  queue.parallel_for(sycl::nd_range<2>{{8, 8}, {2, 8}}, trailing_functor{});
  refused([&] { queue.parallel_for(sycl::nd_range<2>{{8, 8}, {8, 2}}, trailing_functor{}); });
  queue.parallel_for(sycl::nd_range<1>{8, 4}, defined_apart{});
  refused([&] { queue.parallel_for(sycl::nd_range<1>{8, 8}, defined_apart{}); });
  launch_sized_lambda<8>(queue, 16);
  launch_sized_lambda<5>(queue, 10);
  refused([&] { launch_sized_lambda<8>(queue, 10); });
  queue.parallel_for(sycl::nd_range<1>{8, 8}, [](sycl::nd_item<1>) [[sycl::work_group_size_hint(2)]] {});
  queue.wait_and_throw();
}

TEST_CASE("a kernel that asks for what the device lacks is refused, and its neighbours run") {
  sycl::queue queue = test::queue();
  const auto refused = [](auto&& launch) { test::check_error(sycl::errc::kernel_not_supported, "", launch); };
  refused([&] { launch_needing<sycl::aspect::emulated>(queue); });
  refused([&] {
    queue.parallel_for(sycl::nd_range<1>{8, 8}, [](sycl::nd_item<1>) [[intel::reqd_sub_group_size(7)]] {});
  });
  CHECK_NOTHROW(launch_needing<sycl::aspect::fp16>(queue));
  queue.wait_and_throw();
}

TEST_CASE("printf has written its text by the end of the wait") {
  sycl::queue queue = test::queue();
  const test::mode mode = GENERATE(test::eager, test::recorded);
  const auto print = [&] {
    queue.single_task([small = 'c', large = -5000000000LL, real = 0.25F] {
      std::printf("%c %lld %5.2f %s\n", small, large, real, words[2]);
      std::printf("no values\n");
    });
    queue.parallel_for(100, [](std::size_t i) {
      if (i == 77) sycl::ext::oneapi::experimental::printf("item %#x\n", static_cast<unsigned>(i));
    });
  };
  CHECK(standard_output_of([&] { test::run(mode, queue, print); }) ==
        "c -5000000000  0.25 images\nno values\nitem 0x4d\n");
}

TEST_CASE("large structs are copied, cleared and passed whole") {
  struct large {
    std::array<int, 37> values;
  };
  large captured{};
  std::iota(captured.values.begin(), captured.values.end(), 1);
  check_like_host([captured](int i) {
    std::array<large, 3> copies{};
    copies[i % 3] = captured;
    copies[i % 3].values[i % 37] = -1000;
    copies[(i + 1) % 3] = copies[i % 2];
    std::memset(copies[2].values.data(), 1, static_cast<std::size_t>(i));
    std::memcpy(copies[0].values.data(), captured.values.data() + 2, static_cast<std::size_t>(i));
    double total = 0;
    for (const large& copy : copies)
      for (const int value : copy.values) total += value % 1009;
    return total + [](large by_value, int index) { return by_value.values[index]; }(captured, i % 37);
  });
}
