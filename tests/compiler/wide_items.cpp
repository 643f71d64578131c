// What could go wrong where the CPU runs items as the lanes of vectors. Every kernel that can be is widened.
#include "support/modes.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <numeric>

namespace {

constexpr unsigned item_count = 1000;
using values = test::shared_vector<unsigned>;

values counting(sycl::queue& queue, std::size_t count) {
  values made = test::make_shared_vector<unsigned>(queue, count);
  std::iota(made.begin(), made.end(), 7U);
  return made;
}

// `item(in, i, three)` gives each item's result, in a kernel and on the host.
template <class Item> void check_items(Item item, const unsigned* in = nullptr) {
  sycl::queue queue = test::queue();
  const values own = counting(queue, item_count);
  if (in == nullptr) in = own.data();
  std::vector<unsigned> expected(item_count);
  for (std::size_t i = 0; i < item_count; ++i) expected[i] = item(in, i, 3U);
  for (const test::mode how : {test::eager, test::recorded}) {
    values out = test::make_shared_vector<unsigned>(queue, item_count);
    test::run(how, queue, [&] {
      queue.parallel_for(item_count,
                         [=, to = out.data(), three = 3U](std::size_t i) { to[i] = item(in, i, three); });
    });
    CHECK(std::ranges::equal(out, expected));
  }
}

// `item(nd_item)` gives each item's result, which must be `expected(global id, group size)`.
template <class Item, class Expected> void check_groups(Item item, Expected expected) {
  sycl::queue queue = test::queue();
  for (const unsigned size : {32U, 96U, 80U})
    for (const test::mode how : {test::eager, test::recorded}) {
      values out = test::make_shared_vector<unsigned>(queue, std::size_t{3} * size);
      test::run(how, queue, [&] {
        queue.parallel_for(sycl::nd_range<1>(out.size(), size),
                           [=, to = out.data()](sycl::nd_item<1> at) { to[at.get_global_id(0)] = item(at); });
      });
      std::vector<unsigned> wanted(out.size());
      for (unsigned i = 0; i < wanted.size(); ++i) wanted[i] = expected(i, size);
      CHECK(std::ranges::equal(out, wanted));
    }
}

} // namespace

TEST_CASE("lanes that are not running touch no memory") {
  if (!test::device().is_cpu()) return;
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  auto* pages = static_cast<char*>(mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  REQUIRE(mprotect(pages + page, page, PROT_READ | PROT_WRITE) == 0);
  auto* first = reinterpret_cast<unsigned*>(pages + page);
  unsigned* end = first + page / sizeof(unsigned);
  std::iota(first, end, 1U);
  check_items([](const unsigned* in, unsigned i, unsigned three) { return i >= three ? in[i - three] : 0; },
              first);
  check_items([](const unsigned* in, std::size_t i, unsigned three) { return i < 2 * three + 1 ? in[i] : 0; },
              end - 7);
  check_items([](const unsigned* in, int i, unsigned three) { return i <= int(three) ? in[3 - i] : 0; },
              first);
  check_items([](const unsigned* in, std::size_t i,
                 unsigned three) { return i % 5 == three ? in[i % 5 == 3 ? i : -i] : 0; },
              first);
  check_items(
      [](const unsigned* in, std::size_t i, unsigned three) { return i > item_count * three ? *in : 0; },
      end);
  munmap(pages, 3 * page);
}

TEST_CASE("indices that wrap, stop or start again within a vector") {
  check_items([](const unsigned* in, std::size_t i, unsigned three) { return in[std::uint8_t(i + three)]; });
  check_items(
      [](const unsigned* in, std::size_t i, unsigned three) { return in[std::int8_t(i + three) + 128]; });
  check_items(
      [](const unsigned* in, int i, unsigned three) { return in[std::clamp(i - int(three), 0, 900)]; });
  check_items([](const unsigned* in, std::size_t i, unsigned three) {
    return in[i / (three * 11)] * in[i % (three * 11)];
  });
  check_items([](const unsigned* in, int i, unsigned three) { return in[(i - 500) % int(three * 9) + 30]; });
  check_items([](const unsigned* in, std::size_t i, unsigned three) {
    return i - three < 20 ? in[i] : i - 9 > three ? 1 : 2;
  });
}

TEST_CASE("lanes leave loops in different rounds, and keep what they had") {
  check_items([](const unsigned* in, std::size_t i, unsigned three) {
    unsigned x = in[i], rounds = 0;
    for (; x != 1; ++rounds) {
      x = x % 2 == 0 ? x / 2 : three * x + 1;
      for (unsigned inner = 0; inner < x % 4; ++inner)
        if (x + inner == 53) return 1000 * rounds + inner;
    }
    return rounds;
  });
  check_items([](const unsigned* in, std::size_t i, unsigned three) {
    unsigned counts[24] = {};
    for (unsigned k = 0; k < 8 * three; ++k)
      if (in[i] % (k + 1) != 0) counts[k] += 1, counts[in[i] % (k + 1)] += k;
    return std::accumulate(counts, counts + i % 24, 0U);
  });
}

TEST_CASE("lanes that are not running do not divide") {
  check_items(
      [](const unsigned* in, std::size_t i, unsigned) { return i % 4 == 0 ? 0 : ~in[i] / unsigned(i % 4); });
  check_items([](const unsigned* in, std::int64_t i, unsigned) {
    return unsigned(i % 4 == 0 ? 0 : (std::int64_t{in[i]} << 33) % -(i % 4));
  });
}

TEST_CASE("items that wait for each other do not run in step") {
  sycl::queue queue = test::queue();
  values cells = test::make_shared_vector<unsigned>(queue, 2);
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.parallel_for(64, [cell = cells.data()](std::size_t) {
      const sycl::atomic_ref<unsigned, sycl::memory_order::acq_rel, sycl::memory_scope::device> lock(cell[0]);
      while (lock.exchange(1) != 0) {
      }
      ++cell[1];
      lock.store(0);
    });
  });
  CHECK(cells[1] == 64);
}

TEST_CASE("collectives agree whether or not a row is whole sub-groups") {
  check_groups(
      [](sycl::nd_item<1> at) {
        return sycl::reduce_over_group(at.get_group(), unsigned(at.get_global_id(0)), sycl::plus<>());
      },
      [](unsigned i, unsigned size) { return i / size * size * size + size * (size - 1) / 2; });
  check_groups(
      [](sycl::nd_item<1> at) {
        return sycl::exclusive_scan_over_group(at.get_group(), unsigned(at.get_local_id(0)), sycl::plus<>());
      },
      [](unsigned i, unsigned size) { return i % size * (i % size - 1) / 2; });
  // Only some sub-groups come here, and they stay for different numbers of rounds.
  check_groups(
      [](sycl::nd_item<1> at) {
        const sycl::sub_group lanes = at.get_sub_group();
        unsigned x = at.get_local_id(0);
        for (unsigned round = 0; lanes.get_group_linear_id() < 2 && round <= lanes.get_group_linear_id();
             ++round)
          x = sycl::select_from_group(lanes, x, (x * 5 + 1) % 32) +
              (sycl::any_of_group(lanes, x == 3) ? 64 : 0);
        return x;
      },
      [](unsigned i, unsigned size) {
        const unsigned own = i % size;
        const auto once = [](unsigned x) { return x / 32 * 32 + (x * 5 + 1) % 32; };
        return own < 32 ? once(own) + 64 : own < 64 ? once(once(once(own))) : own;
      });
}

TEMPLATE_TEST_CASE("maths gives the same bits in a vector as alone", "", float, double) {
  sycl::queue queue = test::queue();
  using results = std::array<TestType, 7>;
  const auto evaluate = [](std::size_t i) {
    const TestType x =
        sycl::ldexp(TestType(i % 2 == 0 ? 1.37 : -1.11) + TestType(i) / 4096, int(i % 40) - 12);
    return results{sycl::exp(x),  sycl::log(x * x), sycl::pow(x * x, x / 64), sycl::sin(x), sycl::cos(x),
                   sycl::tanh(x), sycl::erf(x)};
  };
  auto together = test::make_shared_vector<results>(queue, item_count);
  auto alone = together;
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.parallel_for(item_count, [=, to = together.data()](std::size_t i) { to[i] = evaluate(i); });
    for (std::size_t i = 0; i < item_count; ++i)
      queue.single_task([=, to = alone.data()] { to[i] = evaluate(i); });
  });
  CHECK(together == alone);
}
