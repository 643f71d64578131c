// Ordinary code of the shapes that LLVM, ptxas or Sheaf's own analyses get wrong unless the compiler takes
// care.
#include "support/modes.hpp"

#include <array>
#include <bit>
#include <numeric>

namespace {

using sycl::memory_order, sycl::memory_scope;

constexpr unsigned item_count = 512;

// `item(out, in, i, three)` runs in a range kernel and on the host. The compiler cannot see that three is 3.
template <class Item> void check_against_host(Item item) {
  sycl::queue queue = test::queue();
  auto in = test::make_shared_vector<unsigned>(queue, 2 * item_count);
  std::iota(in.begin(), in.end(), 1000U);
  std::vector<unsigned> expected(item_count);
  for (std::size_t i = 0; i < item_count; ++i) item(expected.data(), in.data(), i, 3U);
  for (const test::mode how : {test::eager, test::recorded}) {
    auto out = test::make_shared_vector<unsigned>(queue, item_count);
    test::run(how, queue, [&] {
      queue.parallel_for(item_count, [item, to = out.data(), from = in.data(), three = 3U](std::size_t i) {
        item(to, from, i, three);
      });
    });
    CHECK(std::ranges::equal(out, expected));
  }
}

unsigned branching(unsigned seed, unsigned depth) {
  return depth == 0 ? seed : branching(seed + 5, depth / 2) ^ branching(seed * 7, depth - 1);
}

unsigned pong(unsigned seed, unsigned depth);
unsigned ping(unsigned seed, unsigned depth) {
  return depth == 0 ? seed : pong(seed * 3, depth - 1) ^ pong(seed + 1, depth / 2);
}
unsigned pong(unsigned seed, unsigned depth) {
  return depth == 0 ? ~seed : ping(seed + 9, depth - 1) - 3 * ping(seed, depth / 2);
}

// Only some lanes of each sub-group call `recurse`, each to a depth of its own.
template <class Recurse> void check_sum_after(Recurse recurse) {
  constexpr unsigned size = 256;
  constexpr unsigned items = 32 * size;
  const auto value = [=](unsigned i) { return i % 32 == 31 ? i : recurse(77, i * i * 0x9e3779b1U >> 30); };
  std::vector<unsigned> expected(items / size);
  for (unsigned i = 0; i < items; ++i) expected[i / size] += value(i) % 64;

  sycl::queue queue = test::queue();
  auto sums = test::make_shared_vector<float>(queue, items);
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.parallel_for(sycl::nd_range<1>(items, size),
                       [=, out = sums.data()](sycl::nd_item<1> item) [[sycl::reqd_work_group_size(size)]] {
                         const unsigned i = item.get_global_id(0);
                         out[i] = sycl::reduce_over_group(item.get_group(), float(value(i) % 64),
                                                          sycl::plus<float>());
                       });
  });
  unsigned wrong = 0;
  for (unsigned i = 0; i < items; ++i) wrong += sums[i] != float(expected[i / size]) ? 1 : 0;
  CHECK(wrong == 0);
}

template <class Integer, class Real> void check_wide_conversions() {
  // Ties, and ties that only the very last bit breaks, for both float and double.
  std::vector<Integer> inputs{0, 1, Integer(1) << 64, (Integer(1) << 64) - 1};
  for (const int top : {63, 64, 65, 90, 98})
    for (const int digits : {24, 53})
      for (const int odd : {0, 1, 2, 3}) {
        inputs.push_back((Integer(1) << top) + (Integer(odd | 1) << (top - digits)) + Integer(odd / 2));
        if (Integer(-1) < 0) inputs.push_back(-inputs.back());
      }
  sycl::queue queue = test::queue();
  auto integers = test::make_shared_vector<Integer>(queue, inputs.size());
  auto reals = test::make_shared_vector<Real>(queue, inputs.size());
  std::ranges::copy(inputs, integers.begin());
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.parallel_for(inputs.size(), [whole = integers.data(), real = reals.data()](std::size_t i) {
      real[i] = Real(whole[i]);
      whole[i] = Integer(real[i] * Real(0.75)) / Integer(i + 1);
    });
  });
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    CAPTURE(i);
    CHECK(reals[i] == Real(inputs[i]));
    CHECK(bool(integers[i] == Integer(Real(inputs[i]) * Real(0.75)) / Integer(i + 1)));
  }
}

// Stores the low bytes of a sum, one and two at a time, to global and to private memory.
template <class Real, class Bits, class Narrow> void check_low_bits() {
  struct alignas(4 * sizeof(Narrow)) parts {
    std::array<Narrow, 4> at;
  };
  const auto item = [](parts& out, unsigned i) {
    const auto low_bits = [=](unsigned k) { return Narrow(std::bit_cast<Bits>(Real(i + k) + Real(0.3))); };
    std::array<Narrow, 8> kept{};
    kept[i % 8] = low_bits(3);
    out.at[0] = low_bits(0);
    out.at[1] = low_bits(1);
    out.at[3] = Narrow(kept[i * i % 8] + 1);
  };
  sycl::queue queue = test::queue();
  for (const test::mode how : {test::eager, test::recorded}) {
    auto found = test::make_shared_vector<parts>(queue, item_count);
    test::run(how, queue, [&] {
      queue.parallel_for(item_count, [item, out = found.data()](std::size_t i) { item(out[i], i); });
    });
    std::vector<parts> expected(item_count);
    for (unsigned i = 0; i < item_count; ++i) item(expected[i], i);
    CHECK(std::ranges::equal(found, expected, {}, &parts::at, &parts::at));
  }
}

} // namespace

TEST_CASE("a private array that starts as a constant or a capture") {
  check_against_host([](unsigned* out, const unsigned* in, std::size_t i, unsigned) {
    unsigned weights[5] = {8, 1, 6, 3, 5};
    weights[in[i] % 5] *= 3;
    out[i] = weights[in[i] % 5];
  });
  check_against_host([](unsigned* out, const unsigned*, std::size_t i, unsigned) {
    double grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
    out[i] = unsigned(grid[i % 2][i % 3] -= 1);
  });
  check_against_host(
      [given = std::array{7U, 9U, 11U}](unsigned* out, const unsigned*, std::size_t i, unsigned) {
        auto copy = given;
        out[i] = ++copy[i % 3];
      });
}

TEST_CASE("an index with a division that only some items make") {
  check_against_host([](unsigned* out, const unsigned* in, std::size_t i, unsigned three) {
    if (i % 4 != 0) out[i] = in[i + 100 / three];
  });
  check_against_host([](unsigned* out, const unsigned* in, std::size_t i, unsigned three) {
    if (in[i] % 2 == 1) out[i] = in[i + (50 % three + 9) / three];
  });
  check_against_host([](unsigned* out, const unsigned* in, std::size_t i, unsigned three) {
    if (i % 2 == 1) out[i] = in[i / three * three + unsigned(i % three)];
  });
  // No item divides, so neither zero nor overflow may trap.
  check_against_host([](unsigned* out, const unsigned* in, std::size_t i, unsigned three) {
    out[i] = in[i] == 0 ? in[i + 7 / (three - 3)] + unsigned(int(three << 31) / (2 - int(three))) : 1;
  });
  check_against_host([](unsigned* out, const unsigned* in, std::size_t i, unsigned three) {
    for (std::size_t k = 0; i == 0 && k < item_count; ++k)
      if (in[k] % 8 != 0) out[k] = in[k + 20 / three];
  });
}

TEST_CASE("an item's strided accesses keep their order against another pointer to the same memory") {
  sycl::queue queue = test::queue();
  auto pairs = test::make_shared_vector<unsigned>(queue, 2 * item_count);
  unsigned* first = pairs.data();
  unsigned* second = pairs.data();
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.parallel_for(item_count, [=](std::size_t i) {
      first[2 * i] = unsigned(i) * 3;
      second[2 * i] += 5;
      first[2 * i + 1] = 1;
    });
    queue.parallel_for(item_count, [=](std::size_t i) {
      const unsigned even = first[2 * i];
      second[2 * i + 1] = 7;
      second[2 * i] = even * even + first[2 * i + 1];
    });
  });
  unsigned wrong = 0;
  for (unsigned i = 0; i < item_count; ++i) wrong += pairs[2 * i] != (3 * i + 5) * (3 * i + 5) + 7 ? 1 : 0;
  CHECK(wrong == 0);
}

TEST_CASE("a loop that items enter at different places") {
  check_against_host([](unsigned* out, const unsigned* in, std::size_t i, unsigned three) {
    unsigned trip = 0;
    if (i % 2 == 0) goto second_half;
    do {
      out[i] += in[i] / (unsigned(i) + 1) + out[i] / (unsigned(i) + 2);
    second_half:
      out[i] = (trip + i) % 5 == 3 ? in[i + trip] : out[i] * 3 + trip;
    } while (++trip <= three);
  });
  check_against_host([](unsigned* out, const unsigned* in, std::size_t i, unsigned three) {
    unsigned trip = 0;
    switch (i % 3)
      do {
      case 0: out[i] += in[i + trip] / (unsigned(i) + 1); [[fallthrough]];
      case 1: out[i] = out[i] * 7 % (unsigned(i) + 9) + trip; [[fallthrough]];
      default: out[i] ^= in[trip];
      } while (++trip < three);
  });
  check_against_host([](unsigned* out, const unsigned* in, std::size_t i, unsigned three) {
    unsigned trip = 0;
    if (i % 4 == 1) goto second;
    if (i % 4 == 2) goto third;
  first:
    out[i] = out[i] * 3 + in[i] / (trip + 1);
  second:
    out[i] = out[i] * 5 + in[trip] % (trip + 7);
    if (++trip > 2 * three) return;
    if (out[i] % 3 == 0) goto first;
  third:
    out[i] = out[i] * 7 + in[i + trip] / (trip + 2);
    if (++trip > 3 * three) return;
    if (out[i] % 5 < 2) goto second;
    goto first;
  });
}

TEST_CASE("a choice between an element of a constant table and other memory") {
  static constexpr unsigned table[7] = {3, 1, 4, 15, 9, 2, 6};
  check_against_host([](unsigned* out, const unsigned* in, std::size_t i, unsigned three) {
    const unsigned* chosen = in[i] % 3 == 0 ? &table[in[i] % 7] : &in[i % three];
    out[i] = *chosen;
  });
  check_against_host([](unsigned* out, const unsigned* in, std::size_t i, unsigned three) {
    const unsigned own[3] = {in[i], three, in[i + 1]};
    const unsigned* chosen = in[i] % 2 == 0 ? &table[3] : &own[i % three];
    out[i] = *chosen;
  });
  check_against_host([](unsigned* out, const unsigned* in, std::size_t i, unsigned three) {
    const unsigned* absent = nullptr;
    const unsigned* chosen = in[i] < three ? absent + i / three : &in[i % three];
    out[i] = *chosen;
  });
}

TEST_CASE("a collective after recursion") {
  check_sum_after([](unsigned seed, unsigned depth) { return branching(seed, depth); });
  check_sum_after([](unsigned seed, unsigned depth) { return ping(seed, depth); });
}

TEST_CASE("what an item reads under a lock is its own") {
  constexpr int size = 48;
  sycl::queue queue = test::queue();
  auto numbers = test::make_shared_vector<int>(queue, size + 1);
  const bool with_fences = GENERATE(false, true);
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.submit([&](sycl::handler& handler) {
      const sycl::local_accessor<int> shared(2, handler);
      const auto launch = [&](auto lock, auto unlock) {
        handler.parallel_for(sycl::nd_range<1>(size, size), [=, out = numbers.data()](sycl::nd_item<1> item) {
          if (item.get_group().leader()) shared[0] = shared[1] = 0;
          sycl::group_barrier(item.get_group());
          const sycl::atomic_ref<int, memory_order::relaxed, memory_scope::work_group> mutex(shared[0]);
          lock(mutex);
          const int number = shared[1];
          shared[1] = number + 1;
          unlock(mutex);
          sycl::group_barrier(item.get_group());
          out[number] += 1;
          sycl::atomic_ref<int, memory_order::relaxed, memory_scope::device>(out[size]) += number * number;
        });
      };
      if (with_fences)
        launch(
            [](auto mutex) {
              for (int open = 0; !mutex.compare_exchange_weak(open, 1);) open = 0;
              sycl::atomic_fence(memory_order::acquire, memory_scope::work_group);
            },
            [](auto mutex) {
              sycl::atomic_fence(memory_order::release, memory_scope::work_group);
              mutex.store(0);
            });
      else
        launch(
            [](auto mutex) {
              while (mutex.fetch_or(1, memory_order::acquire) != 0) {
              }
            },
            [](auto mutex) { mutex.store(0, memory_order::release); });
    });
  });
  CHECK(std::ranges::count(numbers, 1) == size);
  CHECK(numbers[size] == (size - 1) * size * (2 * size - 1) / 6);
}

TEST_CASE("an atomic addition of floats rounds as a plain one, subnormals included") {
  constexpr std::array values{0.0F,
                              -0.0F,
                              0x1p-149F,
                              -0x1.8p-130F,
                              0x1.fffffcp-127F,
                              -0x1.fffffcp-127F,
                              0x1.8p-126F,
                              -0x1p-126F,
                              0x1p-103F,
                              0x1p-102F,
                              -0x1.000002p-103F,
                              0x1p-101F,
                              -0x1p-101F,
                              -0x1.fffffep-102F,
                              1.0F};
  constexpr std::size_t pairs = values.size() * values.size();
  sycl::queue queue = test::queue();
  auto sums = test::make_shared_vector<float>(queue, 2 * pairs + 1);
  auto olds = test::make_shared_vector<float>(queue, 2 * pairs);
  for (std::size_t i = 0; i < 2 * pairs; ++i) sums[i] = values[i % values.size()];
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.parallel_for(pairs, [=, sum = sums.data(), old = olds.data()](std::size_t i) {
      using atomic = sycl::atomic_ref<float, memory_order::relaxed, memory_scope::device>;
      old[i] = atomic(sum[i]).fetch_add(values[i / values.size()]);
      old[pairs + i] = atomic(sum[pairs + i]).fetch_sub(values[i / values.size()], memory_order::acq_rel);
      atomic(sum[2 * pairs]) += 0x1p-145F;
    });
  });
  const auto bits = [](float value) { return std::bit_cast<std::uint32_t>(value); };
  for (std::size_t i = 0; i < pairs; ++i) {
    const float start = values[i % values.size()];
    const float operand = values[i / values.size()];
    CAPTURE(bits(start), bits(operand));
    CHECK(std::array{bits(sums[i]), bits(sums[pairs + i]), bits(olds[i]), bits(olds[pairs + i])} ==
          std::array{bits(start + operand), bits(start - operand), bits(start), bits(start)});
  }
  CHECK(sums[2 * pairs] == pairs * 0x1p-145F);
}

TEST_CASE("the low bits of a floating-point result are stored as they are") {
  check_low_bits<sycl::half, std::uint16_t, std::uint8_t>();
  check_low_bits<float, std::uint32_t, std::uint8_t>();
  check_low_bits<float, std::uint32_t, std::uint16_t>();
  check_low_bits<double, std::uint64_t, std::uint8_t>();
  check_low_bits<double, std::uint64_t, std::uint16_t>();
  check_low_bits<double, std::uint64_t, std::uint32_t>();
}

TEST_CASE("the high half of a product in a loop") {
  check_against_host([](unsigned* out, const unsigned* in, std::size_t i, unsigned three) {
    const unsigned salt = in[0];
    const unsigned offset = in[1];
#pragma nounroll
    for (unsigned k = 0; k < three; ++k) {
      const auto hash = unsigned((in[i + k] + salt) * 0x9e3779b97f4a7c15ULL >> 32);
      out[i] = out[i] * 5 + (hash * 9 + in[k]) + offset;
    }
  });
}

TEST_CASE("rounding to __bf16") {
  sycl::queue queue = test::queue();
  auto rounded = test::make_shared_vector<std::array<float, 2>>(queue, 64);
  // From 1024 on its values are 8 apart. The double is just above a tie, but would not be as a float.
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.parallel_for(rounded.size(), [out = rounded.data()](std::size_t i) {
      out[i] = {float(__bf16(float(1024 + i))), float(__bf16(double(1024 + i) + 0x1p-30))};
    });
  });
  for (unsigned i = 0; i < rounded.size(); ++i) {
    const unsigned ties_to_even = (i + 3 + i / 8 % 2) & ~7U;
    const unsigned ties_up = (i + 4) & ~7U;
    CHECK(rounded[i] == std::array{float(1024 + ties_to_even), float(1024 + ties_up)});
  }
}

TEST_CASE("integers of more than 64 bits convert to and from floating point") {
  check_wide_conversions<__int128, double>();
  check_wide_conversions<unsigned __int128, float>();
  check_wide_conversions<_BitInt(100), float>();
  check_wide_conversions<_BitInt(192), double>();
}
