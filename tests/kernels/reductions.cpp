// sycl::reduction over ranges and nd_ranges.
#include "support/modes.hpp"

#include <cmath>

namespace {

const sycl::property_list from_identity{sycl::property::reduction::initialize_to_identity()};

// No default constructor and no identity.
struct interval {
  interval(int from, int to) : low(from), high(to) {}

  int low;
  int high;
};

constexpr auto hull = [](interval x, interval y) {
  return interval(std::min(x.low, y.low), std::max(x.high, y.high));
};

} // namespace

TEST_CASE("Several reductions share a launch, and keep or drop their prior values") {
  sycl::queue queue = test::queue();
  const std::size_t count = GENERATE(0, 1, 1024, 100003, 1 << 24);
  CAPTURE(count);
  auto sums = test::make_shared_vector<long>(queue, 2, 1000);
  auto lowest = test::make_shared_vector<float>(queue, 1, -1);
  auto span = test::make_shared_vector<interval>(queue, 1, interval(5, 5));
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.parallel_for(sycl::range(count), sycl::reduction(&sums[0], sycl::plus<>()),
                       sycl::reduction(&sums[1], 0L, std::plus<long>(), from_identity),
                       sycl::reduction(lowest.data(), sycl::minimum<>(), from_identity),
                       sycl::reduction(span.data(), hull),
                       [](sycl::id<1> index, auto& ones, auto& indices, auto& minimum, auto& extent) {
                         const int i = static_cast<int>(index);
                         ++ones;
                         indices += i;
                         minimum.combine(static_cast<float>(i + 2));
                         if (i % 2 == 1) extent.combine(interval(i, i));
                       });
  });
  const auto n = static_cast<long>(count);
  CHECK(sums[0] == 1000 + n);
  CHECK(sums[1] == n * (n - 1) / 2);
  CHECK(lowest[0] == (n == 0 ? INFINITY : 2));
  CHECK(span[0].low == (n < 2 ? 5 : 1));
  CHECK(span[0].high == (n < 2 ? 5 : n - 1 - n % 2));
}

TEST_CASE("Spans reduce element by element over a range of several dimensions") {
  sycl::queue queue = test::queue();
  auto bins = test::make_shared_vector<int>(queue, 3 + 40, 1);
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.parallel_for(sycl::range(3, 40, 101),
                       sycl::reduction(sycl::span<int, 3>(bins.data(), 3), sycl::plus<>()),
                       sycl::reduction(sycl::span<int, 40>(&bins[3], 40), sycl::plus<>(), from_identity),
                       [](sycl::item<3> item, auto& planes, auto& rows) {
                         planes[item[0]] += static_cast<int>(item[0]);
                         rows[item[1]] += static_cast<int>(item[1] + item[2]);
                       });
  });
  for (int plane = 0; plane < 3; ++plane) CHECK(bins[plane] == 1 + plane * 40 * 101);
  for (int row = 0; row < 40; ++row) CHECK(bins[3 + row] == 3 * (101 * row + 5050));
}

TEST_CASE("An nd_range reduces into buffers, with local memory and items that return early") {
  sycl::queue queue = test::queue();
  const std::size_t width = GENERATE(1, 10, 11, 128);
  const std::size_t groups = GENERATE(0, 1, 700);
  CAPTURE(width, groups);
  sycl::buffer<unsigned> sum(1);
  sycl::buffer<interval> extent{sycl::range(1)};
  extent.get_host_access()[0] = interval(-1, -1);
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.submit([&](sycl::handler& handler) {
      const sycl::local_accessor<unsigned, 0> shared(handler);
      handler.parallel_for(sycl::nd_range<2>({3, groups * width}, {3, width}),
                           sycl::reduction(sum, handler, sycl::plus<>(), from_identity),
                           sycl::reduction(extent, handler, hull),
                           [=](sycl::nd_item<2> item, auto& total, auto& columns) {
                             if (item.get_group().leader()) shared = 2;
                             sycl::group_barrier(item.get_group());
                             if (item.get_local_id(0) == 1) return;
                             total += shared;
                             const int column = static_cast<int>(item.get_global_id(1));
                             columns.combine(interval(column, column));
                           });
    });
  });
  CHECK(sycl::host_accessor(sum)[0] == 4 * groups * width);
  CHECK(sycl::host_accessor(extent)[0].high == static_cast<int>(groups * width) - 1);
}

TEST_CASE("A floating-point sum has the same bits on every launch and replay") {
  sycl::queue queue = test::queue();
  auto sum = test::make_shared_vector<float>(queue, 1);
  const auto submit = [&] {
    queue.parallel_for(sycl::range(1000003), sycl::reduction(sum.data(), sycl::plus<>(), from_identity),
                       [](std::size_t i, auto& total) { total += 1 / static_cast<float>(i % 1000 + 1); });
  };
  test::run(test::eager, queue, submit);
  const float first = sum[0];
  CHECK(first == test::approx(7487.3).epsilon(1e-3));

  sycl::ext::oneapi::experimental::command_graph graph{queue.get_context(), queue.get_device()};
  graph.begin_recording(queue);
  submit();
  graph.end_recording();
  auto executable = graph.finalize();
  for (int round = 0; round < 10; ++round) {
    sum[0] = -1;
    if (round % 2 == 0)
      submit();
    else
      queue.ext_oneapi_graph(executable);
    queue.wait_and_throw();
    CHECK(sum[0] == first);
  }
}

TEST_CASE("Reductions that overlap on an out-of-order queue do not share partial results") {
  sycl::queue queue(test::device());
  auto sums = test::make_shared_vector<int>(queue, 16);
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    for (int i = 0; i < 16; ++i)
      queue.parallel_for(sycl::range(50000), sycl::reduction(&sums[i], sycl::plus<>()),
                         [=](sycl::id<1>, auto& total) { total += i; });
  });
  for (int i = 0; i < 16; ++i) CHECK(sums[i] == 50000 * i);
}

TEST_CASE("A kernel that needs many registers gets groups that fit") {
  sycl::queue queue = test::queue();
  const std::size_t count = GENERATE(1024, 600000);
  auto values = test::make_shared_vector<double>(queue, 64, 1);
  auto sum = test::make_shared_vector<double>(queue, 1);
  queue.parallel_for(sycl::range(count), sycl::reduction(sum.data(), sycl::plus<>()),
                     [ones = static_cast<volatile double*>(values.data())](sycl::id<1>, auto& total) {
                       double held[64];
#pragma unroll
                       for (int i = 0; i < 64; ++i) held[i] = ones[i];
                       double product = ones[0];
#pragma unroll
                       for (const double value : held) product *= value;
                       total += product;
                     });
  queue.wait_and_throw();
  CHECK(sum[0] == static_cast<double>(count));
}

TEST_CASE("A reduction that cannot work is refused") {
  sycl::queue queue = test::queue();
  interval variable(0, 0);
  test::check_error(sycl::errc::invalid, "identity",
                    [&] { sycl::reduction(&variable, hull, from_identity); });
  sycl::buffer<int> pair(2);
  test::check_error(sycl::errc::invalid, "one element", [&] {
    queue.submit([&](sycl::handler& handler) { sycl::reduction(pair, handler, sycl::plus<>()); });
  });
}
