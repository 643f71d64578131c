// Hierarchical kernels and sycl::stream.
#include "support/modes.hpp"

namespace {

// What `action` and the streams of its kernels write to std::cout.
template <class Action> std::string output_of(Action action) {
  struct redirection {
    ~redirection() { std::cout.rdbuf(original); }

    std::ostringstream text;
    std::streambuf* original = std::cout.rdbuf(text.rdbuf());
  } redirected;
  action();
  return redirected.text.str();
}

template <class Commands> std::string printed_by(test::mode how, Commands commands) {
  sycl::queue queue = test::queue();
  return output_of([&] { test::run(how, queue, [&] { queue.submit(commands); }); });
}

std::vector<std::string> sorted_lines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream input(text);
  for (std::string line; std::getline(input, line);) lines.push_back(line);
  std::sort(lines.begin(), lines.end());
  return lines;
}

} // namespace

TEST_CASE("Group-scope code runs once, and its variables are shared by the items") {
  sycl::queue queue = test::queue();
  // A GPU packs many groups into one block, unless they have local accessors.
  const std::size_t rows = GENERATE(0, 3, 20001);
  const std::size_t local_words = GENERATE(0, 20);
  auto sums = test::make_shared_vector<int>(queue, rows * 2);
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.submit([&, sum = sums.data()](sycl::handler& handler) {
      const sycl::local_accessor<int> local(local_words, handler);
      handler.parallel_for_work_group(sycl::range(rows, 2), sycl::range(4, 5), [=](sycl::group<2> group) {
        int own[20];
        int* const shared = local.empty() ? own : &local[0];
        sycl::private_memory<int, 2> kept(group);
        group.parallel_for_work_item([&](sycl::h_item<2> item) {
          shared[item.get_local().get_linear_id()] = static_cast<int>(item.get_global_id(0));
          kept(item) = static_cast<int>(item.get_global_id(1));
        });
        group.parallel_for_work_item(
            [&](sycl::h_item<2> item) { shared[19 - item.get_local().get_linear_id()] += kept(item); });
        for (int i = 0; i < 20; ++i) sum[group.get_group_linear_id()] += shared[i];
      });
    });
  });
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < sums.size(); ++i)
    wrong += sums[i] != static_cast<int>(5 * (16 * (i / 2) + 6) + 4 * (25 * (i % 2) + 10));
  CHECK(wrong == 0);
}

TEST_CASE("A logical range wraps around the physical one") {
  sycl::queue queue = test::queue();
  auto ids = test::make_shared_vector<int>(queue, 2 * 2 * 10);
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    const auto into = [](int* id) {
      return [=](sycl::group<1> group) {
        group.parallel_for_work_item(sycl::range(10), [&](sycl::h_item<1> item) {
          id[group[0] * item.get_local_range(0) + item.get_local_id(0)] +=
              static_cast<int>(item.get_global_id(0)) + 1;
        });
      };
    };
    queue.submit(
        [&](sycl::handler& h) { h.parallel_for_work_group(sycl::range(2), sycl::range(4), into(&ids[0])); });
    queue.submit([&](sycl::handler& h) { h.parallel_for_work_group(sycl::range(2), into(&ids[20])); });
  });
  for (int i = 0; i < 20; ++i) {
    CHECK(ids[i] == i / 10 * 4 + i % 10 % 4 + 1);
    CHECK(ids[20 + i] == i / 10 + 1);
  }
}

TEST_CASE("A hierarchical kernel keeps to its required size and to the device's limit") {
  sycl::queue queue = test::queue();
  auto count = test::make_shared_vector<int>(queue, 3);
  const auto kernel = [counts = count.data()](sycl::group<1> group) [[sycl::reqd_work_group_size(8)]] {
    group.parallel_for_work_item([&](sycl::h_item<1>) { ++counts[group[0]]; });
  };
  queue.submit([&](sycl::handler& h) { h.parallel_for_work_group(sycl::range(3), kernel); }).wait();
  CHECK(std::count(count.begin(), count.end(), 8) == 3);
  test::check_error(sycl::errc::nd_range, "reqd_work_group_size", [&] {
    queue.submit(
        [&](sycl::handler& h) { h.parallel_for_work_group(sycl::range(3), sycl::range(4), kernel); });
  });
  test::check_error(sycl::errc::nd_range, "at most 1024", [&] {
    queue.submit([](sycl::handler& h) {
      h.parallel_for_work_group(sycl::range(3), sycl::range(1025), [](sycl::group<1>) {});
    });
  });
}

TEST_CASE("Items see what one item or the group wrote in an earlier scope") {
  sycl::queue queue = test::queue();
  constexpr int groups = 5;
  const int size = GENERATE(1, 3, 64, 100, 1024);
  auto results = test::make_shared_vector<int>(queue, std::size_t{groups} * size);
  auto tickets = test::make_shared_vector<int>(queue, 1);
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.submit([&, result = results.data(), next = tickets.data()](sycl::handler& handler) {
      const sycl::local_accessor<int> sums(size, handler);
      handler.parallel_for_work_group(sycl::range(groups), sycl::range(size), [=](sycl::group<1> group) {
        const int ticket =
            sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(*next)++;
        if (ticket == 1) return;
        group.parallel_for_work_item([&](sycl::h_item<1> item) {
          sums[item.get_local_id(0)] = static_cast<int>(item.get_local_id(0));
        });
        sums[size - 1] += ticket;
        for (int step = 512; step > 0; step /= 2)
          group.parallel_for_work_item([&](sycl::h_item<1> item) {
            const int own = static_cast<int>(item.get_local_id(0));
            if (own < step && own + step < size) sums[own] += sums[own + step];
          });
        int total = -1;
        group.parallel_for_work_item([&](sycl::h_item<1> item) {
          if (std::cmp_equal(item.get_local_id(0), size - 1)) total = sums[0];
        });
        group.parallel_for_work_item([&](sycl::h_item<1> item) {
          result[std::size_t{1} * ticket * size + item.get_local_id(0)] = total;
        });
      });
    });
  });
  CHECK(tickets[0] == groups);
  for (int ticket = 0; ticket < groups; ++ticket)
    CHECK(std::count(&results[0] + std::ptrdiff_t{ticket} * size,
                     &results[0] + std::ptrdiff_t{ticket + 1} * size,
                     ticket == 1 ? 0 : size * (size - 1) / 2 + ticket) == size);
}

TEST_CASE("Each item builds, keeps and destroys its own private memory") {
  struct tally {
    ~tally() {
      if (total != nullptr) *total = visits[0] + 100 * visits[1];
    }

    int visits[2] = {1, 0};
    int* total = nullptr;
  };
  sycl::queue queue = test::queue();
  auto totals = test::make_shared_vector<int>(queue, std::size_t{2} * 4 * 5);
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.submit([total = totals.data()](sycl::handler& handler) {
      handler.parallel_for_work_group(sycl::range(2, 1), sycl::range(4, 5), [=](sycl::group<2> group) {
        sycl::private_memory<tally, 2> kept(group);
        group.parallel_for_work_item(
            [&](sycl::h_item<2> item) { kept(item).total = &total[item.get_global().get_linear_id()]; });
        group.parallel_for_work_item(sycl::range(3, 12), [&](sycl::h_item<2> item) {
          ++kept(item).visits[item.get_local_id(1) / 10];
        });
      });
    });
  });
  for (int i = 0; i < 40; ++i) CHECK(totals[i] == (i / 5 % 4 == 3 ? 1 : i % 5 < 2 ? 103 : 3));
}

TEST_CASE("Private memory is private in storage of any type") {
  sycl::queue queue = test::queue();
  auto ids = test::make_shared_vector<std::size_t>(queue, 64);
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.submit([id = ids.data()](sycl::handler& handler) {
      handler.parallel_for_work_group(sycl::range(1), sycl::range(64), [=](sycl::group<1> group) {
        using memory = sycl::private_memory<std::size_t>;
        alignas(memory) std::byte storage[sizeof(memory)];
        memory& kept = *::new (storage) memory(group);
        for (std::size_t half = 0; half < 2; ++half)
          group.parallel_for_work_item([&](sycl::h_item<1> item) {
            if (item.get_local_id(0) % 2 == half) kept(item) = item.get_local_id(0);
          });
        group.parallel_for_work_item([&](sycl::h_item<1> item) { id[item.get_local_id(0)] = kept(item); });
      });
    });
  });
  for (std::size_t i = 0; i < ids.size(); ++i) CHECK(ids[i] == i);
}

TEST_CASE("Items that all add to one variable take turns") {
  sycl::queue queue = test::queue();
  auto sums = test::make_shared_vector<std::size_t>(queue, 3);
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.submit([sum = sums.data()](sycl::handler& handler) {
      handler.parallel_for_work_group(sycl::range(3), sycl::range(128), [=](sycl::group<1> group) {
        std::size_t total = 0;
        group.parallel_for_work_item([&](sycl::h_item<1> item) { total += item.get_local_id(0); });
        sum[group[0]] = total;
      });
    });
  });
  CHECK(std::count(sums.begin(), sums.end(), 127 * 64) == 3);
}

TEST_CASE("A stream formats values as an ostream does") {
  CHECK(printed_by(GENERATE(test::eager, test::recorded),
                   [](sycl::handler& handler) {
                     const sycl::stream out(1024, 256, handler);
                     handler.single_task([=] {
                       out << "a string of some length " << 'c' << ' ' << -5 << ' ' << ~0ULL << ' ' << true
                           << sycl::endl;
                       out << sycl::hex << sycl::showbase << -1 << ' ' << sycl::setw(6) << 255 << sycl::endl;
                       out << 10 << ' ' << 0.1F << ' ' << sycl::half(1.5F) << ' ' << sycl::setprecision(12)
                           << 1 / 3.0 << ' ' << sycl::setprecision(1) << sycl::scientific << sycl::showpos
                           << 250.0 << sycl::endl;
                       out << sycl::int3(1, 2, 3).swizzle<2, 0>() << sycl::id(4, 5) << " unflushed";
                     });
                   }) == "a string of some length c -5 18446744073709551615 true\n"
                         "0xffffffff   0xff\n"
                         "10 0.1 1.5 0.333333333333 +2.5e+02\n"
                         "{3, 1}{4, 5} unflushed");
}

TEST_CASE("Items do not mix their output between flushes") {
  const test::mode how = GENERATE(test::eager, test::recorded);
  std::string expected;
  for (int i = 0; i < 600; ++i) expected += "item " + std::to_string(i) + " ends\n";
  const auto grouped = printed_by(how, [](sycl::handler& handler) {
    const sycl::stream out(10000, 20, handler);
    handler.parallel_for(sycl::nd_range<1>(600, 50), [=](sycl::nd_item<1> item) {
      out << "item " << item.get_global_id(0);
      item.barrier();
      out << " ends" << sycl::endl;
    });
  });
  const auto plain = printed_by(how, [](sycl::handler& handler) {
    const sycl::stream out(10000, 20, handler);
    handler.parallel_for(600, [=](std::size_t i) { out << "item " << i << " ends\n"; });
  });
  CHECK(sorted_lines(grouped) == sorted_lines(expected));
  CHECK(sorted_lines(plain) == sorted_lines(expected));
}

TEST_CASE("A stream prints at every replay, and no more than its size") {
  sycl::queue queue = test::queue();
  sycl::ext::oneapi::experimental::command_graph graph{queue.get_context(), queue.get_device()};
  graph.begin_recording(queue);
  queue.submit([](sycl::handler& handler) {
    const sycl::stream out(6, 6, handler);
    handler.single_task([=] {
      for (int i = 0; i < 1000; ++i) out << i << sycl::endl;
    });
  });
  graph.end_recording();
  auto executable = graph.finalize();
  CHECK(output_of([&] {
          queue.ext_oneapi_graph(executable);
          queue.ext_oneapi_graph(executable).wait();
        }) == "0\n1\n2\n0\n1\n2\n");
}
