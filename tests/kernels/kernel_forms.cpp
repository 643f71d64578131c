// How kernels take their arguments, which values they can combine and how those round, and where a
// hierarchical kernel's variables live.
#include "support/modes.hpp"

namespace {

namespace oneapi = sycl::ext::oneapi;
using sycl::access::address_space;

template <address_space Space, class T> bool lies_in(T* address) {
  return sycl::address_space_cast<Space, sycl::access::decorated::no>(address) != nullptr;
}

// Device copyable only because it says so, and without a default constructor.
// NOLINTBEGIN(modernize-use-equals-default)
struct interval {
  interval(int from, int to) : low(from), high(to) {}
  interval(const interval& other) : low(other.low), high(other.high) {}
  interval& operator=(const interval& other) {
    low = other.low;
    high = other.high;
    return *this;
  }
  ~interval() {}

  int low, high;
};
// NOLINTEND(modernize-use-equals-default)

struct hull {
  interval operator()(const interval& x, const interval& y) const {
    return {std::min(x.low, y.low), std::max(x.high, y.high)};
  }
};

int count_items(const sycl::group<1>& group) {
  int count = 0;
  group.parallel_for_work_item([&](sycl::h_item<1>) {
    ++sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::work_group,
                       address_space::local_space>(count);
  });
  return lies_in<address_space::local_space>(&count) ? count : -1;
}

} // namespace

template <> struct sycl::is_device_copyable<interval> : std::true_type {};

TEST_CASE("Every form of launch lets a kernel take its item by reference") {
  sycl::queue queue = test::queue();
  auto values = test::make_shared_vector<int>(queue, 10);
  int* const out = values.data();
  const sycl::nd_range<1> pairs(8, 2);
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.parallel_for(8, [=](auto& i) { out[i] += 1; });
    queue.parallel_for(sycl::range(2, 4), [=](sycl::item<2, false>& i) { out[i.get_linear_id()] += 2; });
    queue.parallel_for(8, [=](sycl::item<1>&& i) { out[i] += 4; });
    queue.parallel_for(8, [=](auto& i, sycl::kernel_handler&) { out[i] += 8; });
    queue.parallel_for(sycl::range(8), sycl::id(5), [=](auto& i) { out[i - 5] += 16; });
    queue.parallel_for(pairs, [=](sycl::nd_item<1>& i) { out[i.get_global_id(0)] += 32; });
    queue.parallel_for(8, sycl::reduction(out + 8, sycl::plus<>()),
                       [](sycl::item<1, false>& i, auto& sum) { sum += static_cast<int>(i[0]); });
    queue.parallel_for(pairs, sycl::reduction(out + 8, sycl::plus<>()),
                       [](sycl::nd_item<1>&, auto& sum) { sum += 100; });
    queue.submit([&](sycl::handler& handler) {
      handler.parallel_for_work_group(sycl::range(4), sycl::range(2), [=](auto& group) {
        group.parallel_for_work_item([&](auto& i) { out[i.get_global_id(0)] += 64; });
        group.parallel_for_work_item(sycl::range(2),
                                     [&](sycl::h_item<1>& i) { out[i.get_global_id(0)] += 128; });
      });
    });
    queue.submit(
        [&](sycl::handler& handler) { handler.host_task([=](sycl::interop_handle&) { out[9] = 1; }); });
  });
  CHECK(std::count(out, out + 8, 255) == 8);
  CHECK(out[8] == 828);
  CHECK(out[9] == 1);
}

TEST_CASE("Reductions take any device-copyable type") {
  using placed = std::pair<int, int>;
  using ranked = std::tuple<int, char, double>;
  sycl::queue queue = test::queue();
  const placed none{INT_MAX, -1};
  auto least = test::make_shared_vector(queue, 3, none);
  auto most = test::make_shared_vector(queue, 1, ranked{-1, 'a', 0});
  auto spans = test::make_shared_vector(queue, 2, interval(50, 50));
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.parallel_for(1000, sycl::reduction(sycl::span<placed, 2>(least.data(), 2), none, sycl::minimum<>()),
                       sycl::reduction(most.data(), sycl::maximum<ranked>()),
                       sycl::reduction(&spans[0], hull()),
                       [](sycl::id<1> index, auto& by_parity, auto& top, auto& covered) {
                         const int i = static_cast<int>(index);
                         by_parity[i % 2].combine({std::abs(i - 600), i});
                         top.combine({i % 300, 'b', i / 2.0});
                         covered.combine({i + 3, i + 4});
                       });
    queue.parallel_for(sycl::nd_range<1>(400, 80), sycl::reduction(&least[2], sycl::minimum<placed>()),
                       sycl::reduction(&spans[1], interval(INT_MAX, INT_MIN), hull()),
                       [](sycl::nd_item<1> item, auto& best, auto& covered) {
                         const int i = static_cast<int>(item.get_global_id(0));
                         best.combine({std::abs(i - 333), i});
                         covered.combine({-i, i});
                       });
  });
  CHECK((least[0] == placed{0, 600} && least[1] == placed{1, 599} && least[2] == placed{0, 333}));
  CHECK((most[0] == ranked{299, 'b', 449.5}));
  CHECK((spans[0].low == 3 && spans[0].high == 1003 && spans[1].low == -399 && spans[1].high == 399));
}

TEST_CASE("Group algorithms take any device-copyable type") {
  constexpr int size = 70;
  sycl::queue queue = test::queue();
  auto inputs = test::make_shared_vector(queue, size, interval(0, 0));
  auto scanned = inputs;
  auto right = test::make_shared_vector<int>(queue, size);
  for (int i = 0; i < size; ++i) inputs[i] = {-i, i};
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.parallel_for(sycl::nd_range<1>(size, size), [in = inputs.data(), out = scanned.data(),
                                                       ok = right.data()](sycl::nd_item<1> item) {
      const auto group = item.get_group();
      const int i = static_cast<int>(item.get_local_id(0));
      const int found[] = {sycl::reduce_over_group(group, in[i], hull()).high,
                           sycl::joint_reduce(group, in, in + 9, hull()).high,
                           sycl::inclusive_scan_over_group(group, in[i], hull()).low,
                           sycl::exclusive_scan_over_group(group, in[i], interval(0, -1), hull()).high,
                           sycl::group_broadcast(group, std::pair(i, 2 * i), 33).second,
                           sycl::select_from_group(item.get_sub_group(), in[i], 1).high};
      sycl::joint_inclusive_scan(group, in, in + size, out, hull());
      const int expected[] = {size - 1, 8, -i, i - 1, 66, i / 32 * 32 + 1};
      for (int k = 0; k < 6; ++k) ok[i] += found[k] == expected[k];
      ok[i] += out[i].high == i;
    });
  });
  CHECK(std::count(right.begin(), right.end(), 7) == size);
}

TEST_CASE("Variables at work-group scope are local memory, and each group's own") {
  constexpr int size = 6;
  sycl::queue queue = test::queue();
  // So many that a GPU would pack them into blocks.
  const std::size_t groups = GENERATE(2, 40000);
  auto data = test::make_shared_vector<int>(queue, groups * size);
  auto faults = test::make_shared_vector<int>(queue, groups);
  std::iota(data.begin(), data.end(), 0);
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.submit([&, all = data.data(), fault = faults.data()](sycl::handler& handler) {
      handler.parallel_for_work_group(sycl::range(groups), sycl::range(size), [=](sycl::group<1> group) {
        int tile[size];
        int& wrong = fault[group[0]];
        sycl::private_memory<int> kept(group);
        const auto local =
            sycl::address_space_cast<address_space::local_space, sycl::access::decorated::yes>(tile);
        const sycl::decorated_global_ptr<int> own(all + group[0] * size);
        group.async_work_group_copy(local, own, size).wait();
        group.parallel_for_work_item([&](sycl::h_item<1> item) {
          int mine = tile[item.get_local_id(0)];
          wrong |= mine == static_cast<int>(item.get_global_id(0)) ? 0 : 1;
          wrong |= lies_in<address_space::private_space>(&mine) && !lies_in<address_space::local_space>(&mine)
                       ? 0
                       : 2;
          wrong |= lies_in<address_space::private_space>(&kept(item)) ? 0 : 4;
          wrong |= lies_in<address_space::private_space>(&tile[1]) ? 8 : 0;
        });
        wrong |= count_items(group) == size ? 0 : 16;
      });
    });
    queue.submit([&, fault = faults.data()](sycl::handler& handler) {
      handler.parallel_for_work_group(sycl::range(groups), sycl::range(size), [=](sycl::group<1> group) {
        int (&sums)[size] = *oneapi::group_local_memory<int[size]>(group);
        const int number = *oneapi::group_local_memory<int>(group, static_cast<int>(group[0]) + 1);
        group.parallel_for_work_item([&](sycl::h_item<1> item) { sums[item.get_local_id(0)] += number; });
        sycl::group_barrier(group);
        for (const int sum : sums) fault[group[0]] |= sum == static_cast<int>(group[0]) + 1 ? 0 : 32;
      });
    });
  });
  CHECK(std::accumulate(faults.begin(), faults.end(), 0, std::bit_or<>()) == 0);
}

TEST_CASE("half and bfloat16 round once") {
  using oneapi::bfloat16;
  sycl::queue queue = test::queue();
  // Each exact result lies just beside a tie, and would land on it if it were first rounded to float.
  struct inputs {
    double above = 1 + 0x1p-8 + 0x1p-40, below = -(1 + 0x3p-8 - 0x1p-40), tiny = 0x1p-134 + 0x1p-180,
           huge = 1e300;
    double above_half = 1 + 0x1p-11 + 0x1p-40;
    std::int32_t word = (1 << 30) + (1 << 22) + 1;
    std::int64_t negative = -((1LL << 60) + (1LL << 52) + 1), least = INT64_MIN;
    std::uint64_t large = (1ULL << 63) + (3ULL << 55) - 1;
    bfloat16 x = 1.5F, y = 1 + 0x3p-7F, odd_y = 1 + 0x1p-7F, crumb = 0x1p-120F;
    sycl::half p = 48.0F, q = 32.0F + 0x3p-5F, speck = 0x1p-24F;
  };
  const auto compute = [](const inputs& in) {
    const auto pair = oneapi::experimental::fma(sycl::marray<bfloat16, 2>(in.x), sycl::marray(in.y, in.odd_y),
                                                sycl::marray(in.crumb, -in.crumb));
    return std::array<float, 14>{bfloat16(in.above),
                                 bfloat16(in.below),
                                 bfloat16(in.tiny),
                                 bfloat16(in.huge),
                                 bfloat16(in.word),
                                 bfloat16(in.negative),
                                 bfloat16(in.least),
                                 bfloat16(in.large),
                                 sycl::vec<double, 1>(in.above).convert<bfloat16>()[0],
                                 pair[0],
                                 pair[1],
                                 sycl::half(in.above_half),
                                 sycl::fma(in.p, in.q, in.speck),
                                 sycl::fma(sycl::half2(in.p), sycl::half2(in.q), sycl::half2(in.speck))[1]};
  };
  const std::array<float, 14> expected{1 + 0x1p-7F,
                                       -(1 + 0x1p-7F),
                                       0x1p-133F,
                                       INFINITY,
                                       0x1p30F + 0x1p23F,
                                       -(0x1p60F + 0x1p53F),
                                       -0x1p63F,
                                       0x1p63F + 0x1p56F,
                                       1 + 0x1p-7F,
                                       1.5F + 0x5p-7F,
                                       1.5F + 0x1p-7F,
                                       1 + 0x1p-10F,
                                       1541,
                                       1541};
  static_assert(bfloat16(inputs().above) == 1 + 0x1p-7F && bfloat16(inputs().word) == 0x1p30F + 0x1p23F);
  auto given = test::make_shared_vector<inputs>(queue, 1);
  auto results = test::make_shared_vector<std::array<float, 14>>(queue, 1);
  CHECK(compute(given[0]) == expected);
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.single_task([=, in = given.data(), out = results.data()] { *out = compute(*in); });
  });
  CHECK(results[0] == expected);
}

// Rows may be run as one, but only where the kernel cannot tell.
TEST_CASE("A thin range reaches its own elements, whatever the length of the array's rows") {
  sycl::queue queue = test::queue();
  const auto [depth, height, width] =
      GENERATE(std::array{400'000, 1, 3}, std::array{5, 220'000, 1}, std::array{7, 5, 33});
  const auto [more_rows, more_columns] = GENERATE(std::pair{0, 0}, std::pair{1, 0}, std::pair{0, 1});
  const sycl::range<3> shape(depth, height, width);
  const sycl::range<3> array(depth, height + more_rows, width + more_columns);
  auto cells = test::make_shared_vector<int>(queue, array.size());
  sycl::buffer<int, 3> buffer(array);
  queue.submit([&](sycl::handler& handler) { handler.fill(sycl::accessor(buffer, handler), 0); }).wait();
  test::run(GENERATE(test::eager, test::recorded), queue,
            [&, rows = height + more_rows, columns = width + more_columns] {
              int* const cell = cells.data();
              const sycl::event first = queue.parallel_for(shape, [=](sycl::id<3> at) {
                cell[(static_cast<int>(at[0]) * rows + static_cast<int>(at[1])) * columns +
                     static_cast<int>(at[2])] += 1;
              });
              const sycl::event second =
                  queue.parallel_for(sycl::range<2>(shape[0] * rows, shape[2]), first,
                                     [=](sycl::id<2> at) { cell[at[0] * columns + at[1]] += 10; });
              queue.parallel_for(array, second, [=](sycl::item<3> item) {
                cell[item.get_linear_id()] += static_cast<int>(100 * (item[0] + 3 * item[1] + 5 * item[2]));
              });
            });
  queue.submit([&](sycl::handler& handler) {
    const sycl::accessor part(buffer, handler, shape);
    handler.parallel_for(shape, [=](sycl::id<3> at) { part[at[0]][at[1]][at[2]] += 1; });
  });
  const sycl::host_accessor whole(buffer);
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < array.size(); ++i) {
    const sycl::id<3> at(i / array[2] / array[1], i / array[2] % array[1], i % array[2]);
    const int inside = at[1] < shape[1] && at[2] < shape[2] ? 1 : 0;
    const auto place = static_cast<int>(100 * (at[0] + 3 * at[1] + 5 * at[2]));
    wrong += whole[at] != inside || cells[i] != inside + (at[2] < shape[2] ? 10 : 0) + place;
  }
  CHECK(wrong == 0);
}
