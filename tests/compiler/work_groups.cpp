// Shapes of control flow around barriers, which the CPU device runs in loops, in turns or as fibers, and the
// entries that run several items of a range at once.
#include "support/modes.hpp"

namespace {

constexpr std::size_t groups = 5;

// `kernel` gets the item, its linear id, its group's size and a local array of that size. `model` gets
// the id, the size and the group's number.
template <int Dimensions, class Kernel, class Model>
void check_groups(sycl::range<Dimensions> local, Kernel kernel, Model model) {
  sycl::queue queue = test::queue();
  const int size = static_cast<int>(local.size());
  sycl::range<Dimensions> global = local;
  global[0] *= groups;
  for (const test::mode mode : {test::eager, test::recorded}) {
    auto results = test::make_shared_vector<int>(queue, global.size(), -1);
    int* out = results.data();
    test::run(mode, queue, [&] {
      queue.submit([&](sycl::handler& handler) {
        const sycl::local_accessor<int> shared{local.size(), handler};
        handler.parallel_for(sycl::nd_range{global, local}, [=](sycl::nd_item<Dimensions> item) {
          const int id = static_cast<int>(item.get_local_linear_id());
          out[item.get_group_linear_id() * size + id] = kernel(item, id, size, &shared[0]);
        });
      });
    });
    std::vector<int> expected;
    for (int i = 0; i < static_cast<int>(global.size()); ++i)
      expected.push_back(model(i % size, size, i / size));
    CHECK(std::vector<int>(results.begin(), results.end()) == expected);
  }
}

// Passes each value to the item before.
int rotate(auto item, int id, int size, int* shared, int value) {
  shared[id] = value;
  sycl::group_barrier(item.get_group());
  value = shared[(id + 1) % size];
  sycl::group_barrier(item.get_group());
  return value;
}

int rotate_recursively(auto item, int id, int size, int* shared, int depth) {
  if (depth == 0) return id;
  return rotate(item, id, size, shared, rotate_recursively(item, id, size, shared, depth - 1)) + depth;
}

int leaves_of_tree(int depth) {
  return depth <= 1 ? 1 : leaves_of_tree(depth - 1) + leaves_of_tree(depth - 2);
}

// Also with a recursive call, for which the CPU runs each item as a fiber.
template <int Dimensions, class Kernel, class Model>
void check_divergent_groups(sycl::range<Dimensions> local, Kernel kernel, Model model) {
  check_groups(local, kernel, model);
  check_groups(
      local,
      [=](auto item, int id, int size, int* shared) {
        return kernel(item, id, size, shared) * leaves_of_tree(id % 2);
      },
      model);
}

int ask_the_leader(auto item, int id, int* __restrict shared) {
  int total = 0;
  for (int round = 1; round <= 3; ++round) {
    if (id == round) *shared = 10 * round;
    sycl::group_barrier(item.get_group());
    total += *shared;
    sycl::group_barrier(item.get_group());
  }
  return total;
}

} // namespace

TEST_CASE("values survive barriers in loops whose length differs between groups") {
  const auto kernel = [](auto item, int id, int size, int* shared) {
    int value = id;
    int previous = 0;
    bool flag = id % 3 == 0;
    for (std::size_t round = 0; round < item.get_group_linear_id(); ++round) {
      previous = std::exchange(value, rotate(item, id, size, shared, value));
      flag = flag != (value % 2 == 0);
    }
    return value + 1000 * previous + (flag ? 1'000'000 : 0);
  };
  const auto model = [](int id, int size, int group) {
    bool flag = id % 3 == 0;
    for (int round = 1; round <= group; ++round) flag = flag != ((id + round) % size % 2 == 0);
    return (id + group) % size + (group == 0 ? 0 : 1000 * ((id + group - 1) % size)) + (flag ? 1'000'000 : 0);
  };
  for (const std::size_t size : {1, 20, 33, 256}) check_groups(sycl::range{size}, kernel, model);
  check_groups(sycl::range{3, 17}, kernel, model);
  check_groups(sycl::range{2, 5, 9}, kernel, model);
}

TEST_CASE("a value chosen by a divergent branch or loop stays each item's own") {
  const auto steps_of = [](int id) {
    int steps = 0;
    for (int n = id + 1; n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) ++steps;
    return steps;
  };
  check_groups(
      sycl::range{50},
      [=](auto item, int id, int size, int* shared) {
        const int steps = steps_of(id);
        int bonus = 7;
        if (id % 4 == 0) shared[id] = bonus = 9;
        sycl::group_barrier(item.get_group());
        return rotate(item, id, size, shared, steps) * 10000 + steps * 10 + bonus;
      },
      [=](int id, int size, int) {
        return steps_of((id + 1) % size) * 10000 + steps_of(id) * 10 + (id % 4 == 0 ? 9 : 7);
      });
}

TEST_CASE("a restrict pointer shows what other items wrote before a barrier") {
  check_groups(
      sycl::range{96}, [](auto item, int id, int, int* shared) { return ask_the_leader(item, id, shared); },
      [](int, int, int) { return 60; });
}

TEST_CASE("a private array survives a barrier") {
  check_groups(
      sycl::range{2, 21},
      [](auto item, int id, int size, int* shared) {
        int mine[200];
        for (int i = 0; i < 200; ++i) mine[i] = id * i;
        return mine[rotate(item, id, size, shared, id) * 3];
      },
      [](int id, int size, int) { return id * ((id + 1) % size * 3); });
}

TEST_CASE("a loop may be steered by local memory and hold a barrier in a branch") {
  check_groups(
      sycl::range{64},
      [](auto item, int id, int size, int* shared) {
        shared[id] = id;
        int rounds = 0;
        for (int half = size / 2; half > 0; half /= 2) {
          sycl::group_barrier(item.get_group());
          if (id < half) shared[id] += shared[id + half];
        }
        sycl::group_barrier(item.get_group());
        while (shared[0] > 0) {
          sycl::group_barrier(item.get_group());
          if (id == 5) shared[0] /= 4;
          sycl::group_barrier(item.get_group());
          if (item.get_group_linear_id() % 2 == 0) sycl::group_barrier(item.get_group());
          ++rounds;
        }
        return rounds + id;
      },
      [](int id, int, int) { return 6 + id; }); // 2016 is below 4 to the 6th
}

TEST_CASE("barriers work where the compiler cannot prove that all items reach them") {
  check_divergent_groups(
      sycl::range{40},
      [](auto item, int id, int size, int* shared) {
        int value = id;
        for (int i = id; i < 3 * size; i += size) value = rotate(item, id, size, shared, value);
        return value;
      },
      [](int id, int size, int) { return (id + 3) % size; });
  check_groups(
      sycl::range{3, 11},
      [](auto item, int id, int size, int* shared) {
        return rotate_recursively(item, id, size, shared, size % 29);
      },
      [](int id, int size, int) { return (id + 4) % size + 10; });
}

TEST_CASE("a local accessor has its real extents, whether or not the source fixes them") {
  sycl::queue queue = test::queue();
  const auto mode = GENERATE(test::eager, test::recorded);
  auto values = test::make_shared_vector<std::size_t>(queue, 6);
  std::size_t* out = values.data();
  sycl::range<2> kept{3, 5};
  sycl::range<2> changed{3, 5};
  int narrow = 7;
  int wide = 7;
  const auto change = [&] {
    changed[1] = 6;
    ++wide;
  };
  change();
  test::run(mode, queue, [&] {
    queue.submit([&](sycl::handler& handler) {
      sycl::local_accessor<int, 2> literal{{2, 4}, handler};
      sycl::local_accessor<int, 2> from_kept{kept, handler};
      sycl::local_accessor<int, 2> from_changed{changed, handler};
      sycl::local_accessor<int, 2> from_narrow{sycl::range<2>(2, narrow), handler};
      sycl::local_accessor<int, 2> from_wide{sycl::range<2>(2, wide), handler};
      sycl::local_accessor<int, 2> replaced{{2, 4}, handler};
      replaced = sycl::local_accessor<int, 2>{{2, 9}, handler};
      handler.parallel_for(sycl::nd_range<1>{1, 1}, [=](sycl::nd_item<1>) {
        std::size_t* next = out;
        const auto pitch = [&](const auto& tile) { *next++ = &tile[1][0] - &tile[0][0]; };
        pitch(literal), pitch(from_kept), pitch(from_changed), pitch(from_narrow), pitch(from_wide),
            pitch(replaced);
      });
    });
  });
  CHECK(std::vector(values.begin(), values.end()) == std::vector<std::size_t>{4, 5, 6, 7, 8, 9});
}

TEST_CASE("extents that change behind a reference or in a lambda's own copy are not taken for constants") {
  sycl::queue queue = test::queue();
  auto values = test::make_shared_vector<std::size_t>(queue, 5);
  std::size_t* out = values.data();
  const auto overwrite = [](const auto& view, auto value) { const_cast<decltype(value)&>(view) = value; };
  std::size_t copied = 4;
  std::size_t viewed = 4;
  std::size_t aliased = 4;
  sycl::range<1> whole{4};
  overwrite(viewed, std::size_t{6});
  [&other = aliased] { other = 7; }();
  overwrite(whole, sycl::range<1>{8});
  test::run(GENERATE(test::eager, test::recorded), queue, [=, &queue] {
    queue.submit([=](sycl::handler& handler) mutable {
      ++copied;
      sycl::local_accessor<int> first{copied, handler}, second{viewed, handler}, third{aliased, handler};
      sycl::local_accessor<int> fourth{whole, handler}, fifth{4, handler};
      overwrite(fifth, sycl::local_accessor<int>{9, handler});
      handler.parallel_for(sycl::nd_range<1>{1, 1}, [=](sycl::nd_item<1>) {
        std::size_t* next = out;
        for (const std::size_t size :
             {first.size(), second.size(), third.size(), fourth.size(), fifth.size()})
          *next++ = size;
      });
    });
  });
  CHECK(std::vector(values.begin(), values.end()) == std::vector<std::size_t>{5, 6, 7, 8, 9});
}

TEST_CASE("a short range kernel is right at every size around a multiple of its items a thread") {
  sycl::queue queue = test::queue();
  const std::size_t rows = GENERATE(1, 3);
  const std::size_t columns = (std::size_t{1} << 22) + GENERATE(0, 1, 257, 1023);
  const std::size_t size = rows * columns;
  std::vector<std::uint32_t> host(size + 1, 1);
  auto* data = sycl::malloc_device<std::uint32_t>(host.size(), queue);
  queue.copy(host.data(), data, host.size());
  test::run(rows == 1 ? test::eager : test::recorded, queue, [&] {
    queue.parallel_for(sycl::range{size}, [=](sycl::id<1> i) { data[i] += static_cast<std::uint32_t>(i); });
    queue.parallel_for(sycl::range{rows, columns},
                       [=](sycl::item<2> item) { data[item.get_linear_id()] *= 3; });
    // Items of one thread agree on this branch in some places and not in others.
    queue.parallel_for(sycl::range{size}, [=](sycl::id<1> i) {
      if (data[i] % 9000 < 6000) data[i] += 1;
    });
  });
  queue.copy(data, host.data(), host.size()).wait();
  sycl::free(data, queue);

  std::size_t wrong = 0;
  for (std::size_t i = 0; i < size; ++i)
    wrong += host[i] == 3 * (i + 1) + (3 * (i + 1) % 9000 < 6000 ? 1 : 0) ? 0 : 1;
  CHECK(wrong == 0);
  CHECK(host[size] == 1);
}

TEST_CASE("the lanes of a sub-group keep step over volatile local memory") {
  if (std::getenv("SHEAF_TEST_WRAPPER") != nullptr) return; // a race checker rightly warns of this old idiom
  const auto kernel = [](auto item, int id, int /*size*/, volatile int* shared) {
    shared[id] = id;
    sycl::group_barrier(item.get_group());
    if (id < 16)
      for (int distance = 16; distance > 0; distance /= 2) shared[id] = shared[id] + shared[id + distance];
    return sycl::group_broadcast(item.get_sub_group(), id == 0 ? int(shared[0]) : 0);
  };
  check_divergent_groups(sycl::range{64}, kernel, [](int id, int, int) { return id < 32 ? 31 * 32 / 2 : 0; });
}

TEST_CASE("an access just past the last local accessor does no harm") {
  if (std::getenv("SHEAF_TEST_WRAPPER") != nullptr) return; // a checker rightly reports it
  sycl::queue queue = test::queue();
  auto sums = test::make_shared_vector<int>(queue, 1024);
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.submit([&](sycl::handler& handler) {
      const sycl::local_accessor<int> tile(sums.size() / 4, handler);
      handler.parallel_for(sycl::nd_range<1>(1024, 256),
                           [=, out = sums.data(), step = 100](sycl::nd_item<1> item) {
                             const int id = int(item.get_local_id(0));
                             tile[id + step] = 1;
                             sycl::group_barrier(item.get_group());
                             out[item.get_global_id(0)] = id < step ? 1 : tile[id];
                           });
    });
  });
  CHECK(std::ranges::count(sums, 1) == 1024);
}

TEST_CASE("a collective in a loop does not overwrite the results of its last round") {
  const auto kernel = [](auto item, int id, int size, int* /*shared*/) {
    int total = 0;
    for (int round = 0; round < size / 4; ++round) {
      total += sycl::group_broadcast(item.get_group(), id + round, round);
      total += sycl::inclusive_scan_over_group(item.get_group(), round, sycl::plus<>());
      total += sycl::reduce_over_group(item.get_group(), round, sycl::plus<>());
    }
    return total;
  };
  check_groups(sycl::range<1>(GENERATE(100, 192, 256, 512)), kernel,
               [](int id, int size, int) { return size / 4 * (size / 4 - 1) / 2 * (2 + id + 1 + size); });
}

TEST_CASE("sub-groups go their own ways, and meet again at a group barrier") {
  const auto kernel = [](auto item, int id, int size, int* shared) {
    const sycl::sub_group lanes = item.get_sub_group();
    const int rank = id / 32;
    int value = id;
    for (int round = 0; round < 2; ++round) {
      if (rank % 2 == 0)
        for (int step = 0; step <= rank; ++step) value += sycl::group_broadcast(lanes, step + round);
      else
        value += sycl::reduce_over_group(lanes, 1, sycl::plus<>());
      value = rotate(item, id, size, shared, value);
    }
    return value;
  };
  const auto model = [](int id, int size, int) {
    const auto gain = [=](int item, int round) {
      const int rank = item % size / 32;
      return rank % 2 == 0 ? rank * (rank + 1) / 2 + (rank + 1) * round : std::min(32, size - 32 * rank);
    };
    return (id + 2) % size + gain(id + 2, 0) + gain(id + 1, 1);
  };
  check_divergent_groups(sycl::range<1>(GENERATE(20, 33, 1000)), kernel, model);
  check_groups(sycl::range{3, 5, 7}, kernel, model);
}
