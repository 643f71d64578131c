// Narrow sub-groups, lanes that count on running in step, and work_group_static.
#include "kernels/checked_kernel.hpp"

#include <numeric>

namespace {

namespace experimental = sycl::ext::oneapi::experimental;

// Too large for the CPU's usual way with collectives.
struct wide_sum {
  friend wide_sum operator+(const wide_sum& x, const wide_sum& y) { return {{x.parts[0] + y.parts[0]}}; }
  unsigned parts[12];
};

// NOLINTNEXTLINE(misc-no-recursion): so that it stays a call
unsigned width_at_depth(sycl::sub_group lanes, unsigned depth) {
  return depth == 0 ? lanes.get_max_local_range()[0]
                    : width_at_depth(lanes, depth - 1) * (depth % 7 + 1) / (depth % 7 + 1);
}

template <unsigned Width> void check_sub_groups(sycl::queue& queue, std::size_t size) {
  INFO("sub-groups of " << Width << " in groups of " << size);
  test::check_items(
      queue, sycl::nd_range<1>{2 * size, size},
      [](sycl::nd_item<1> item, test::outcome& expect) [[sycl::reqd_sub_group_size(Width)]] {
        const sycl::sub_group lanes = item.get_sub_group();
        const unsigned items = item.get_local_range(0);
        const unsigned rank = item.get_local_id(0);
        const unsigned lane = rank % Width;
        const unsigned first = rank - lane;
        const unsigned count = std::min(Width, items - first);
        expect(lanes.get_max_local_range()[0] == Width && lanes.get_local_linear_range() == count);
        expect(lanes.get_local_linear_id() == lane && lanes.get_group_linear_id() == rank / Width);
        expect(lanes.get_group_linear_range() == (items + Width - 1) / Width);

        // Neighbours in a row take different ways.
        for (unsigned round = 0; round <= rank / Width % 3; ++round) {
          expect(sycl::group_broadcast(lanes, rank + round, count - 1) == first + count - 1 + round);
          expect(sycl::reduce_over_group(lanes, lane, sycl::plus<>()) == count * (count - 1) / 2);
          expect(sycl::reduce_over_group(lanes, double(rank), sycl::minimum<>()) == first);
          expect(sycl::exclusive_scan_over_group(lanes, 2U, sycl::plus<>()) == 2 * lane);
          const unsigned later = sycl::shift_group_left(lanes, rank, 1);
          const unsigned earlier = sycl::shift_group_right(lanes, rank, 2);
          const unsigned partner = sycl::permute_group_by_xor(lanes, rank, 1);
          expect(lane + 1 >= count || later == rank + 1);
          expect(lane < 2 || earlier == rank - 2);
          expect((lane ^ 1) >= count || partner == (rank ^ 1));
          expect(sycl::any_of_group(lanes, rank == 0) == (first == 0));
          const auto odd = sycl::ext::oneapi::group_ballot(lanes, lane % 2 == 1);
          expect(odd.size() == Width && odd.count() == count / 2 && (~odd).count() == Width - count / 2);
        }
        expect(sycl::reduce_over_group(item.get_group(), wide_sum{{1}}, sycl::plus<>()).parts[0] == items);
        expect(sycl::inclusive_scan_over_group(item.get_group(), 1U, sycl::plus<>()) == rank + 1);
      });
}

experimental::work_group_static<unsigned[64]> shared_row;

unsigned& group_counter() {
  experimental::work_group_static<unsigned> counter;
  return counter;
}

} // namespace

TEST_CASE("a kernel gets the sub-groups that it requires") {
  sycl::queue queue = test::queue();
  for (const std::size_t size : {3, 64, 77}) {
    check_sub_groups<4>(queue, size);
    check_sub_groups<8>(queue, size);
    check_sub_groups<16>(queue, size);
  }
}

TEST_CASE("a function that stays a call sees its kernel's sub-groups") {
  sycl::queue queue = test::queue();
  const sycl::nd_range<1> space{32, 32};
  test::check_items(queue, space, [](sycl::nd_item<1> item, test::outcome& expect) {
    expect(width_at_depth(item.get_sub_group(), item.get_local_id(0)) == 32);
  });
  test::check_items(queue, space,
                    [](sycl::nd_item<1> item, test::outcome& expect) [[sycl::reqd_sub_group_size(8)]] {
                      expect(width_at_depth(item.get_sub_group(), item.get_local_id(0)) == 8);
                    });
}

TEST_CASE("lanes see each other's earlier stores to local memory without a barrier") {
  sycl::queue queue = test::queue();
  const sycl::nd_range<1> space{128, 64};
  // The index passes through the group's id, so that no compiler can move the load above the store.
  const auto pass_round = [](sycl::nd_item<1> item, test::outcome& expect, unsigned* tile) {
    const unsigned rank = item.get_local_id(0);
    const unsigned neighbour = rank / 32 * 32 + (rank + 1 + item.get_group(0)) % 32;
    tile[rank] = rank + item.get_group(0);
    expect(tile[neighbour] == neighbour + item.get_group(0));
  };
  SECTION("in code that the whole group runs") {
    test::check_items(queue, 128, [&](sycl::handler& handler, test::outcome* outcomes) {
      const sycl::local_accessor<unsigned> tile(64, handler);
      handler.parallel_for(space, [=](sycl::nd_item<1> item) {
        test::outcome& expect = outcomes[item.get_global_id(0)];
        ++expect.runs;
        pass_round(item, expect, &tile[0]);
      });
    });
  }
  SECTION("in one sub-group's branch") {
    test::check_items(queue, space, [=](sycl::nd_item<1> item, test::outcome& expect) {
      if (item.get_local_id(0) >= 32) pass_round(item, expect, shared_row);
    });
  }
  SECTION("and a lane that pauses behind a lock holds up no other for ever") {
    test::check_items(queue, space, [](sycl::nd_item<1> item, test::outcome& expect) {
      shared_row[item.get_local_id(0)] = 0;
      sycl::group_barrier(item.get_group());
      const sycl::atomic_ref<unsigned, sycl::memory_order::acq_rel, sycl::memory_scope::work_group> lock(
          shared_row[0]);
      while (lock.exchange(1) != 0) {
      }
      shared_row[1 + item.get_local_id(0) % 2] += 1;
      shared_row[3] = shared_row[1] + shared_row[2];
      lock.store(0);
      sycl::group_barrier(item.get_group());
      expect(shared_row[3] == 64);
    });
  }
}

TEST_CASE("each work_group_static is one object in local memory for a group") {
  sycl::queue queue = test::queue();
  test::check_items(queue, sycl::nd_range<1>{64 * 9, 64}, [](sycl::nd_item<1> item, test::outcome& expect) {
    static experimental::work_group_static<double> declared_static;
    const unsigned rank = item.get_local_id(0);
    const unsigned group = item.get_group(0);
    shared_row[rank] = rank + group;
    if (rank == 5) group_counter() = group;
    if (rank == 6) declared_static = group + 0.5;
    sycl::group_barrier(item.get_group());
    expect(shared_row[63 - rank] == 63 - rank + group);
    expect(group_counter() == group && declared_static == group + 0.5);
    expect(sycl::address_space_cast<sycl::access::address_space::local_space, sycl::access::decorated::no>(
               &declared_static) != nullptr);
  });
}

TEST_CASE("a group loads in one placement, and stores over that in the other") {
  constexpr unsigned items = 40; // so the last sub-group is short
  constexpr unsigned each = 3;
  const auto mode = GENERATE(test::eager, test::recorded);
  sycl::queue queue = test::queue();
  auto whole = test::make_shared_vector<int>(queue, std::size_t{items} * each);
  std::iota(whole.begin(), whole.end(), 0);
  auto by_lanes = whole;
  auto halves = test::make_shared_vector<double>(queue, items);
  test::run(mode, queue, [&] {
    queue.parallel_for(sycl::nd_range<2>{{4, items / 4}, {4, items / 4}}, [all = whole.data(),
                                                                           rows = by_lanes.data(),
                                                                           out = halves.data()](
                                                                              sycl::nd_item<2> item) {
      const experimental::properties striped{experimental::data_placement_striped,
                                             experimental::contiguous_memory};
      float first = 0;
      experimental::group_load(item.get_group(), all, first,
                               experimental::properties{experimental::alignment<4>});
      experimental::group_store(item.get_group(), first / 2, out);
      long own[each];
      experimental::group_load(item.get_group(), all, sycl::span{own});
      experimental::group_store(item.get_group(), sycl::span{own}, all, striped);

      const sycl::sub_group lanes = item.get_sub_group();
      const auto row =
          sycl::address_space_cast<sycl::access::address_space::global_space, sycl::access::decorated::yes>(
              rows) +
          lanes.get_group_linear_id() * 32 * each;
      sycl::vec<int, each> parts;
      experimental::group_load(lanes, row, parts, striped);
      experimental::group_store(lanes, parts, row);
    });
  });
  for (unsigned rank = 0; rank < items; ++rank) {
    CHECK(halves[rank] == rank / 2.0);
    const unsigned lane = rank % 32;
    const unsigned lanes = std::min(32U, items - (rank - lane));
    for (unsigned number = 0; number < each; ++number) {
      CHECK(whole[number * items + rank] == static_cast<int>(rank * each + number));
      CHECK(by_lanes[rank * each + number] == static_cast<int>((rank - lane) * each + number * lanes + lane));
    }
  }
}
