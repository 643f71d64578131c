// Unified shared memory. This file is compiled as plain C++, without Sheaf's compiler.
#include "runtime/fixtures.hpp"
#include "support/modes.hpp"

namespace {

using sycl::errc;
using sycl::usm::alloc;

template <std::size_t Size> void check_fill(test::mode mode, sycl::queue& queue) {
  constexpr std::size_t count = 37, start = 3;
  std::array<unsigned char, Size> pattern{};
  std::iota(pattern.begin(), pattern.end(), 1);
  std::vector<unsigned char> actual(start + Size * count + 5), expected(actual.size(), 0xEE);
  for (std::size_t i = 0; i < Size * count; ++i) expected[start + i] = pattern[i % Size];
  auto* memory = sycl::malloc_device<unsigned char>(actual.size(), queue);
  test::run(mode, queue, [&] {
    queue.memset(memory, 0xEE, actual.size());
    queue.fill(memory + start, pattern, count);
    queue.copy(memory, actual.data(), actual.size());
  });
  sycl::free(memory, queue);
  CHECK(actual == expected);
}

template <std::size_t... Sizes> void check_fills(test::mode mode, sycl::queue& queue) {
  (check_fill<Sizes>(mode, queue), ...);
}

} // namespace

TEST_CASE("a kernel that Sheaf's compiler has not seen is refused") {
  sycl::queue queue = test::queue();
  CHECK_THROWS_WITH(queue.single_task([] {}), test::contains("sheaf++"));
}

TEST_CASE("pointers know their kind, device and context") {
  sycl::queue queue = test::queue();
  const sycl::context context = queue.get_context();
  const alloc kind = GENERATE(alloc::host, alloc::device, alloc::shared);
  char* memory = sycl::aligned_alloc<char>(4096, 100, queue, kind);
  REQUIRE(memory != nullptr);
  CHECK(reinterpret_cast<std::uintptr_t>(memory) % 4096 == 0);
  CHECK(sycl::get_pointer_type(memory + 99, context) == kind);
  CHECK(sycl::get_pointer_device(memory, context) == queue.get_device());
  CHECK(sycl::get_pointer_type(memory, sycl::context{queue.get_device()}) == alloc::unknown);
  CHECK(sycl::get_pointer_type(&kind, context) == alloc::unknown);
  test::check_error(errc::invalid, "USM allocation", [&] { sycl::get_pointer_device(&kind, context); });
  test::check_error(errc::invalid, "no USM allocation starts", [&] { sycl::free(memory + 1, queue); });
  sycl::free(memory, queue);
  CHECK(sycl::get_pointer_type(memory, context) == alloc::unknown);
  test::check_error(errc::invalid, "freed already", [&] { sycl::free(memory, queue); });
}

TEST_CASE("a failed allocation gives null, and the queue goes on working") {
  sycl::queue queue = test::queue();
  constexpr std::size_t too_much = std::size_t{1} << 50;
  CHECK(sycl::malloc_device(too_much, queue) == nullptr);
  CHECK(sycl::malloc_device<double>(SIZE_MAX / 4, queue) == nullptr);
  CHECK(sycl::aligned_alloc_host(24, 8, queue) == nullptr);
  sycl::buffer<char> huge{too_much};
  test::check_error(errc::memory_allocation, std::to_string(too_much),
                    [&] { queue.fill(huge.get_access(), 1); });
  check_fill<4>(test::eager, queue);
}

TEST_CASE("small device blocks are used again without a plugin call") {
  const test::separate_memory memory;
  sycl::queue queue = test::queue();
  sycl::free(sycl::malloc_device(1000, queue), queue);
  const test::plugin_probe probe(queue.get_device());
  for (int i = 0; i < 10; ++i) sycl::free(sycl::malloc_device(1000, queue), queue);
  CHECK(probe.calls() == 0);
  // They are given back when memory runs out.
  probe.fail_call(1, sheaf::abi::status::out_of_memory);
  void* other = sycl::malloc_device(1001, queue);
  CHECK(other != nullptr);
  CHECK(probe.calls<&test::plugin_table::deallocate>() > 0);
  sycl::free(other, queue);
}

TEST_CASE("patterns of any size fill exactly their bytes") {
  sycl::queue queue = test::queue();
  check_fills<1, 2, 3, 4, 5, 8, 12, 16, 127, 128, 5000>(GENERATE(test::eager, test::recorded), queue);
}

TEST_CASE("rows are copied and filled by their pitches") {
  sycl::queue queue = test::queue();
  auto from = test::make_shared_vector<short>(queue, 3 * 4);
  auto to = test::make_shared_vector<short>(queue, 2 * 5, 9);
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.ext_oneapi_fill2d(&from[1], 4, short{7}, 2, 3);
    queue.ext_oneapi_memset2d(&from[4 + 2], 8, 1, 2, 2);
    queue.prefetch(from.data(), from.size() * sizeof(short));
    queue.mem_advise(from.data(), from.size() * sizeof(short), 0);
    queue.ext_oneapi_copy2d(from.data(), 4, &to[1], 5, 3, 2);
  });
  CHECK(std::vector(to.begin(), to.end()) == std::vector<short>{9, 0, 7, 7, 9, 9, 0, 7, 0x101, 9});
}

TEST_CASE("fills reach the program's own memory, in their place among other commands") {
  sycl::queue queue = test::queue();
  std::vector<short> own(3 * 4, 9);
  auto seen = test::make_shared_vector<short>(queue, own.size());
  test::run(GENERATE(test::eager, test::recorded), queue, [&] {
    queue.fill(own.data(), short{5}, 8);
    queue.ext_oneapi_fill2d(&own[1], 4, short{7}, 2, 3);
    queue.ext_oneapi_memset2d(&own[4 + 2], 8, 1, 2, 2);
    queue.copy(own.data(), seen.data(), own.size());
  });
  CHECK(std::vector(seen.begin(), seen.end()) ==
        std::vector<short>{5, 7, 7, 5, 5, 7, 0x101, 5, 9, 7, 0x101, 9});
}

TEST_CASE("a copy or a fill ends within the allocation in which it starts") {
  sycl::queue queue = test::queue();
  const auto mode = GENERATE(test::eager, test::recorded);
  const auto kind = GENERATE(sycl::usm::alloc::device, sycl::usm::alloc::host, sycl::usm::alloc::shared);
  char* bytes = sycl::malloc<char>(10, queue, kind);
  std::string text(16, '.');
  sycl::buffer<char> buffer{9};
  const auto refused = [](auto command) {
    test::check_error(errc::invalid, "of 10 bytes ends after 8", command);
  };
  test::run(mode, queue, [&] {
    refused([&] { queue.memcpy(bytes + 2, text.data(), 9); });
    refused([&] { queue.memcpy(text.data(), bytes + 2, 9); });
    refused([&] { queue.memset(bytes + 2, 0, 9); });
    refused([&] { queue.fill(bytes + 2, short{}, 5); });
    refused([&] { queue.ext_oneapi_memset2d(bytes + 2, 6, 0, 3, 2); });
    refused([&] {
      queue.submit([&](sycl::handler& group) {
        group.copy(sycl::accessor{buffer, group, sycl::read_only}, bytes + 2);
      });
    });
    // The last row needs no padding.
    const sycl::event rows = queue.ext_oneapi_memset2d(bytes + 2, 6, 'b', 2, 2, queue.memset(bytes, 'a', 10));
    queue.memcpy(text.data(), bytes, 10, rows);
  });
  CHECK(text == "aabbaaaabb......");
  sycl::free(bytes, queue);
}

TEST_CASE("DPC++'s descriptors of USM agree with the aspects") {
  namespace info = sycl::info::device;
  const sycl::device device = test::device();
  CHECK(device.get_info<info::usm_device_allocations>() == device.has(sycl::aspect::usm_device_allocations));
  CHECK(device.get_info<info::usm_host_allocations>() == device.has(sycl::aspect::usm_host_allocations));
  CHECK(device.get_info<info::usm_shared_allocations>() == device.has(sycl::aspect::usm_shared_allocations));
  CHECK(device.get_info<info::usm_system_allocations>() == device.has(sycl::aspect::usm_system_allocations));
  CHECK_FALSE(device.get_info<info::usm_restricted_shared_allocations>());
}

TEST_CASE("commands that make no sense are refused") {
  sycl::queue queue = test::queue();
  auto bytes = test::make_shared_vector<char>(queue, 8);
  test::check_error(errc::invalid, "null pointer", [&] { queue.memcpy(nullptr, bytes.data(), 1); });
  test::check_error(errc::invalid, "pitch of 2",
                    [&] { queue.ext_oneapi_memset2d(bytes.data(), 2, 0, 3, 1); });
  test::check_error(errc::invalid, "more than memory", [&] { queue.fill(bytes.data(), 1.0, SIZE_MAX / 2); });
  test::check_error(errc::invalid, "one command", [&] {
    queue.submit([&](sycl::handler& group) { group.memset(bytes.data(), 1, 1), group.host_task([] {}); });
  });
  namespace priority = sycl::ext::oneapi::property::queue;
  test::check_error(errc::invalid, "one priority", [] {
    sycl::queue{test::device(), {priority::priority_low{}, priority::priority_high{}}};
  });
}

TEST_CASE("a native command runs in its place, and what it throws arrives") {
  sycl::queue queue = test::queue();
  const auto native = [&](auto function) {
    return queue.submit([&](sycl::handler& group) { group.ext_codeplay_enqueue_native_command(function); });
  };
  std::atomic<int> calls = 0;
  test::gate gate(queue);
  native([&](const sycl::interop_handle& handle) { calls += handle.get_backend() == queue.get_backend(); });
  CHECK(calls == 0);
  gate.open();
  queue.wait();
  CHECK(calls == 1);
  CHECK_THROWS_WITH(native([](const sycl::interop_handle&) { throw std::runtime_error("mine"); }), "mine");
  if (queue.get_device().is_cpu())
    test::check_error(errc::backend_mismatch, "cuda",
                      [&] { sycl::get_native<sycl::backend::ext_oneapi_cuda>(queue); });
}
