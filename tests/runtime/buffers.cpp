// Buffers and accessors: write-back, views, and when data moves.
#include "runtime/fixtures.hpp"
#include "support/modes.hpp"

#include <list>
#include <sstream>

namespace {

using sycl::errc;
using test::contents;
using test::counting;

template <typename T> struct counting_allocator {
  using value_type = T;
  T* allocate(std::size_t count) { return *live += count, std::allocator<T>().allocate(count); }
  void deallocate(T* memory, std::size_t count) {
    *live -= count, std::allocator<T>().deallocate(memory, count);
  }
  std::size_t* live = nullptr;
};

template <int Dimensions> struct box {
  sycl::range<Dimensions> whole, extent;
  sycl::id<Dimensions> offset;

  // The positions of its elements in the whole, in row order.
  std::vector<std::size_t> positions() const {
    std::vector<std::size_t> found;
    for (std::size_t i = 0; i < extent.size(); ++i)
      found.push_back(sycl::detail::linear_index(sycl::detail::index_at(i, extent) + offset, whole));
    return found;
  }
};

template <int From, int To> void check_box_copy(test::mode mode, const box<From>& from, const box<To>& to) {
  sycl::queue queue = test::queue();
  const std::vector<int> source = counting(from.whole.size());
  std::vector<int> actual(to.whole.size(), -1), expected = actual;
  for (std::size_t i = 0; i < from.extent.size(); ++i)
    expected[to.positions()[i]] = source[from.positions()[i]];
  {
    sycl::buffer in{source.data(), from.whole};
    sycl::buffer out{actual.data(), to.whole};
    test::run(mode, queue, [&] {
      queue.copy(sycl::accessor{in, from.extent, from.offset, sycl::read_only},
                 sycl::accessor{out, to.extent, to.offset, sycl::write_only, sycl::no_init});
    });
  }
  CHECK(actual == expected);
}

} // namespace

TEST_CASE("a buffer writes back where its constructor and settings say") {
  const test::separate_memory memory(GENERATE(false, true));
  sycl::queue queue = test::queue();
  const std::vector<int> before = counting(4), after = counting(4, 1);
  std::vector<int> data = before, elsewhere(4);
  const auto use = [&](sycl::buffer<int> buffer) { test::add_to_each(queue, buffer, 1); };
  const auto with = [&](auto&& setting) {
    sycl::buffer buffer{data};
    setting(buffer);
    use(buffer);
  };

  SECTION("a container") {
    use(data);
    CHECK(data == after);
  }
  SECTION("const memory and iterators") {
    std::istringstream text("0 1 2 3");
    const std::list<int> list(data.begin(), data.end());
    for (sycl::buffer<int> buffer :
         {sycl::buffer{std::as_const(data).data(), sycl::range{4}}, sycl::buffer{data.begin(), data.end()},
          sycl::buffer{list.begin(), list.end()},
          sycl::buffer{std::istream_iterator<int>(text), std::istream_iterator<int>()}}) {
      use(buffer);
      CHECK(contents(buffer) == after);
    }
    CHECK(data == before);
  }
  SECTION("cancelled") {
    with([](auto& buffer) { buffer.set_write_back(false); });
    with([](auto& buffer) { buffer.set_final_data(); });
    CHECK(data == before);
  }
  SECTION("redirected") {
    const std::shared_ptr<int[]> shared(new int[4]{});
    std::vector<int> appended;
    with([&](auto& buffer) { buffer.set_final_data(elsewhere.data()); });
    with([&](auto& buffer) { buffer.set_final_data(std::back_inserter(appended)); });
    with([&](auto& buffer) { buffer.set_final_data(std::weak_ptr(shared)); });
    with([&](auto& buffer) { buffer.set_final_data(std::weak_ptr<int>()); });
    CHECK(data == before);
    CHECK(elsewhere == after);
    CHECK(appended == after);
    CHECK(shared[3] == 4);
  }
  SECTION("made inside the command group") {
    queue.submit([&](sycl::handler& group) {
      sycl::buffer inner{data};
      group.fill(inner.get_access(group), 3);
    });
    CHECK(data == std::vector(4, 3));
  }
  SECTION("last held by a host task that writes it") {
    test::gate gate(queue);
    queue.submit([&](sycl::handler& group) {
      sycl::buffer inner{data};
      inner.set_final_data(elsewhere.data());
      group.host_task([inner, values = inner.get_access(group)] { values[0] = 9; });
    });
    gate.open();
    queue.wait();
    CHECK(elsewhere == std::vector{9, 1, 2, 3});
  }
  SECTION("a shared pointer") {
    const std::shared_ptr<int[]> shared(new int[1]{5});
    use({shared, 1});
    CHECK(shared[0] == 6);
  }
  SECTION("a mutex, under which the user sees and changes the contents") {
    std::mutex mutex;
    sycl::buffer buffer{data.data(), sycl::range{4}, sycl::property::buffer::use_mutex{mutex}};
    test::add_to_each(queue, buffer, 1).wait();
    std::unique_lock lock(mutex);
    CHECK(data == after);
    const sycl::event blocked = test::add_to_each(queue, buffer, 1);
    data[0] = 10;
    lock.unlock();
    blocked.wait();
    CHECK(data[0] == 11);
  }
}

TEST_CASE("a buffer with nothing to write back does not wait for its work") {
  sycl::queue queue = test::queue();
  std::vector<int> result(4);
  test::gate gate(queue);
  {
    const std::vector<int> first = counting(4);
    sycl::buffer buffer{first.begin(), first.end()};
    test::add_to_each(queue, buffer, 1);
    queue.copy(buffer.get_access(sycl::read_only), result.data());
  }
  gate.open();
  queue.wait();
  CHECK(result == counting(4, 1));
}

TEST_CASE("a buffer takes host memory from its allocator, and only when it needs some") {
  std::size_t live = 0;
  {
    sycl::buffer<int, 1, counting_allocator<int>> buffer{8, counting_allocator<int>{&live}};
    CHECK(live == 0);
    buffer.get_host_access()[7] = 1;
    CHECK(live == 8);
  }
  CHECK(live == 0);
}

TEST_CASE("elements are aligned even if the user's memory is not") {
  alignas(sycl::float8) float numbers[9] = {};
  {
    sycl::buffer vectors{reinterpret_cast<sycl::float8*>(numbers + 1), sycl::range{1}};
    const sycl::host_accessor elements{vectors};
    REQUIRE(reinterpret_cast<std::uintptr_t>(elements.get_pointer()) % alignof(sycl::float8) == 0);
    elements[0] = sycl::float8(2);
  }
  CHECK(numbers[8] == 2);
}

TEST_CASE("data moves only when it is needed") {
  const test::separate_memory memory;
  sycl::queue queue = test::queue();
  std::vector<int> data = counting(64);
  sycl::buffer buffer{data};
  const test::plugin_probe probe(queue.get_device());
  const auto copies_for = [&](std::size_t commands, auto&& action) {
    probe.reset();
    action();
    queue.wait();
    return probe.calls<&test::plugin_table::submit>() - commands;
  };
  const auto add = [&] { test::add_to_each(queue, buffer, 1); };

  CHECK(copies_for(2, [&] { add(), add(); }) == 1);
  CHECK(copies_for(0, [&] { CHECK(contents(buffer) == counting(64, 2)); }) == 1);
  CHECK(copies_for(0, [&] { contents(buffer); }) == 0);
  CHECK(copies_for(1, add) == 0);
  CHECK(copies_for(0, [&] { sycl::host_accessor{buffer, sycl::write_only, sycl::no_init}; }) == 0);
  CHECK(copies_for(1, [&] { queue.fill(buffer.get_access(), 7); }) == 0);
  CHECK(copies_for(0, [&] { queue.update_host(buffer.get_access()); }) == 1);
  CHECK(data == std::vector(64, 7));
}

TEST_CASE("sub-buffers and reinterpreted buffers are views of the same bytes") {
  const test::separate_memory memory(GENERATE(false, true));
  sycl::queue queue = test::queue();
  const std::size_t row =
      queue.get_device().get_info<sycl::info::device::mem_base_addr_align>() / 8 / sizeof(int);
  std::vector<int> data(3 * row);
  {
    sycl::buffer whole{data.data(), sycl::range<2>{3, row}};
    sycl::buffer<int, 2> middle{whole, {1, 0}, {1, row}};
    auto flat = middle.reinterpret<int, 1>();
    test::add_to_each(queue, flat, 5);
    CHECK(flat.is_sub_buffer());
    CHECK(contents(flat) == std::vector(row, 5));

    test::check_error(errc::invalid, "contiguous", [&] { sycl::buffer<int, 2>(whole, {0, 0}, {2, 1}); });
    test::check_error(errc::invalid, "exceeds", [&] { sycl::buffer<int, 2>(whole, {2, 0}, {2, row}); });
    test::check_error(errc::invalid, "sub-buffers", [&] { sycl::buffer<int, 2>(middle, {0, 0}, {1, 1}); });
    test::check_error(errc::invalid, "reinterpret", [&] { whole.reinterpret<char>(sycl::range{5}); });
    auto odd = sycl::buffer<int, 2>(whole, {0, 1}, {1, 1}).reinterpret<int, 1>();
    test::check_error(errc::invalid, "mem_base_addr_align", [&] { test::add_to_each(queue, odd, 1); });
  }
  for (std::size_t i = 0; i < data.size(); ++i) REQUIRE(data[i] == (i / row == 1 ? 5 : 0));
}

TEST_CASE("sub-buffers wait for each other, and move data, only where they overlap") {
  const test::separate_memory memory(GENERATE(false, true));
  const auto mode = GENERATE(test::eager, test::recorded);
  constexpr std::size_t third = 64;
  sycl::queue queue{test::device()};
  std::vector<int> data(3 * third), copied(third);
  {
    sycl::buffer whole{data};
    sycl::buffer<int> low{whole, 0, third}, rest{whole, third, 2 * third}, both{whole, 0, 2 * third};
    namespace graphs = sycl::ext::oneapi::experimental;
    graphs::command_graph graph{queue};
    graph.begin_recording(queue);
    const auto node_on = [&](sycl::buffer<int>& part) {
      return graphs::node::get_node_from_event(test::add_to_each(queue, part, 1));
    };
    node_on(rest);
    graph.end_recording();
    const auto add_to_rest = graph.finalize();
    graph.begin_recording(queue);
    CHECK(node_on(low).get_predecessors().empty());
    CHECK(node_on(both).get_predecessors().size() == 2);
    graph.end_recording();

    sycl::event overlapping;
    {
      const sycl::host_accessor held{low};
      held[0] = 100;
      (mode == test::eager ? test::add_to_each(queue, rest, 1) : queue.ext_oneapi_graph(add_to_rest)).wait();
      sycl::buffer<int>{whole, 2 * third, third}.set_final_data(copied.data());
      CHECK(copied == std::vector(third, 1));
      overlapping = test::add_to_each(queue, both, 10);
      held[1] = 200;
      CHECK_FALSE(test::is_complete(overlapping));
    }
  }
  CHECK(std::vector{data[0], data[1], data[2], data[third], data[2 * third]} ==
        std::vector{110, 210, 10, 11, 1});
}

TEST_CASE("accessors of every kind reach the right elements") {
  using sycl::access_mode;
  const test::separate_memory memory(GENERATE(false, true));
  sycl::queue queue = test::queue();
  const std::vector<int> numbers = counting(60);
  std::vector<int> results(8);
  sycl::buffer<const int, 3> cube{numbers.data(), {3, 4, 5}};
  sycl::buffer out{results};
  sycl::accessor placeholder{cube, sycl::range{2, 2, 2}, sycl::id{1, 1, 2}};
  CHECK(placeholder.is_placeholder());

  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.submit([&](sycl::handler& group) {
      group.require(placeholder);
      const sycl::accessor<int, 0> scalar{out, group};
      const sycl::accessor ranged{out, group, sycl::range{7}, sycl::id{1}, sycl::write_only, {sycl::no_init}};
      const auto atomic = out.get_access<access_mode::atomic>(group);
      const auto constant = cube.get_access<access_mode::read, sycl::target::constant_buffer>(group);
      const sycl::accessor<int, 2, access_mode::read_write, sycl::target::local> local{{2, 3}, group};
      group.parallel_for(sycl::nd_range<1>{1, 1}, [=](sycl::nd_item<1>) {
        scalar = placeholder[1][0][1];
        ranged[0] = placeholder[{0, 1, 0}];
        ranged[1] = std::accumulate(placeholder.begin(), placeholder.end(), 0);
        ranged[2] = *placeholder.rbegin();
        ranged[3] = placeholder.get_multi_ptr<sycl::access::decorated::no>()[1];
        local[1][2] = constant[2][3][4];
        ranged[4] = local.get_pointer()[5];
        ranged[5] = ranged[6] = scalar + 1;
        atomic[7].fetch_add(2);
      });
    });
  });
  CHECK(contents(out) == std::vector{48, 32, 320, 53, 1, 59, 49, 51});
  const sycl::host_accessor<const int> converted = out.get_host_access(sycl::range{2}, sycl::id{1});
  CHECK(converted[0] == 32);
  CHECK(converted.get_pointer()[0] == 48);
  CHECK(out.get_access<access_mode::read>()[2] == 320);
}

TEST_CASE("accessors refuse what they cannot do") {
  sycl::queue queue = test::queue();
  sycl::buffer<int> buffer{4};
  test::check_error(errc::invalid, "exceeds the 4", [&] { buffer.get_access(sycl::range{3}, sycl::id{2}); });
  test::check_error(errc::invalid, "no_init", [&] { buffer.get_access(sycl::read_only, sycl::no_init); });
  test::check_error(errc::kernel_argument, "handler::require",
                    [&] { queue.single_task([unbound = buffer.get_access()] { unbound[0] = 1; }); });
  test::check_error(errc::invalid, "cannot copy 16 bytes",
                    [&] { queue.copy(buffer.get_access(), buffer.get_access(sycl::range{1})); });
}

TEST_CASE("context_bound is a promise that Sheaf does not hold a program to") {
  sycl::queue queue{test::device()};
  const sycl::context other{test::device()};
  int value = 4;
  {
    sycl::buffer<int> bound{&value, 1, sycl::property::buffer::context_bound{other}};
    CHECK(bound.get_property<sycl::property::buffer::context_bound>().get_context() == other);
    test::add_to_each(queue, bound, 1);
  }
  CHECK(value == 5);
}

TEST_CASE("the host reads and writes an image's pixels") {
  using bytes = std::array<std::uint8_t, 24>;
  sycl::queue queue{test::device()};
  bytes data{}, copy{};
  {
    sycl::unsampled_image<2> image{data.data(), sycl::image_format::b8g8r8a8_unorm, {2, 2}, sycl::range{12}};
    CHECK(image.byte_size() == data.size());
    queue.submit([&](sycl::handler& group) {
      const auto pixels =
          image.get_access<sycl::float4, sycl::access_mode::write, sycl::image_target::host_task>(group);
      group.host_task([=] { pixels.write(sycl::int2{1, 1}, sycl::float4{0.2F, -1, 7, 0.5F}); });
    });
    const auto pixels = image.get_host_access<sycl::float4>();
    CHECK(pixels.read(sycl::int2{1, 1}).x() == 0.2F);
    test::check_error(errc::invalid, "outside an image", [&] { pixels.write(sycl::int2{2, 0}, {}); });
  }
  CHECK(data == bytes{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255, 0, 51, 128});
  {
    sycl::unsampled_image<1> image{sycl::image_format::r8g8b8a8_sint, 6};
    image.set_final_data(copy.data());
    image.get_host_access<sycl::int4>().write(0, {-300, 300, 5, -1});
  }
  CHECK(std::vector<int>(copy.begin(), copy.begin() + 4) == std::vector{128, 127, 5, 255});
  test::check_error(errc::invalid, "pitch of 7 bytes", [] {
    const sycl::unsampled_image<2> narrow{sycl::image_format::r8g8b8a8_uint, {2, 2}, sycl::range{7}};
  });
}

TEST_CASE("a sampler addresses and filters") {
  using enum sycl::addressing_mode;
  using enum sycl::filtering_mode;
  const sycl::float4 data[] = {sycl::float4{1}, sycl::float4{2}, sycl::float4{4}, sycl::float4{8}};
  const auto sample = [&](sycl::addressing_mode addressing, sycl::filtering_mode filtering, float x) {
    const sycl::image_sampler sampler{addressing, sycl::coordinate_normalization_mode::normalized, filtering};
    sycl::sampled_image<2> image{data, sycl::image_format::r32g32b32a32_sfloat, sampler, {2, 2}};
    return image.get_host_access<sycl::float4>().read(sycl::float2{x, 0.5F}).x();
  };
  CHECK(sample(none, nearest, 0.6F) == 8);
  CHECK(sample(none, linear, 0.5F) == 3.75F);
  CHECK(sample(clamp, nearest, 1.1F) == 0);
  CHECK(sample(clamp, linear, 0) == 1.25F);
  CHECK(sample(clamp_to_edge, nearest, -9) == 4);
  CHECK(sample(repeat, nearest, -0.1F) == 8);
  CHECK(sample(repeat, linear, 1) == 3.75F);
  CHECK(sample(mirrored_repeat, nearest, 1.1F) == 8);
  CHECK(sample(mirrored_repeat, nearest, 1.6F) == 4);
}

TEST_CASE("boxes are copied and filled exactly") {
  const test::separate_memory memory(GENERATE(false, true));
  const auto mode = GENERATE(test::eager, test::recorded);
  check_box_copy<2, 2>(mode, {{5, 7}, {3, 4}, {1, 2}}, {{6, 9}, {3, 4}, {2, 5}});
  check_box_copy<3, 3>(mode, {{4, 5, 6}, {2, 3, 4}, {1, 1, 1}}, {{3, 7, 5}, {2, 3, 4}, {1, 4, 0}});
  check_box_copy<3, 3>(mode, {{4, 3, 6}, {2, 3, 4}, {1, 0, 1}}, {{3, 7, 4}, {2, 3, 4}, {1, 4, 0}});
  check_box_copy<3, 1>(mode, {{4, 5, 6}, {2, 1, 4}, {1, 1, 1}}, {20, 9, 3});
  check_box_copy<1, 2>(mode, {20, 12, 3}, {{6, 9}, {3, 4}, {2, 5}});
  check_box_copy<2, 2>(mode, {{5, 7}, {3, 4}, {1, 2}}, {{6, 9}, {5, 3}, {1, 5}});

  sycl::queue queue = test::queue();
  const box<3> filled{{4, 5, 6}, {2, 3, 4}, {1, 1, 2}};
  std::vector<int> actual(filled.whole.size()), expected = actual;
  for (const std::size_t position : filled.positions()) expected[position] = 0x01020304;
  sycl::buffer buffer{actual.data(), filled.whole};
  test::run(mode, queue, [&] { queue.fill(buffer.get_access(filled.extent, filled.offset), 0x01020304); });
  CHECK(contents(buffer) == expected);
}
