// What only the CPU plugin does: loading objects, fibers, and surviving faults.
#include "plugin_fixture.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <random>
#include <thread>

using namespace test;

TEST_CASE_METHOD(plugin_fixture, "images rank by instruction set", "[cpu]") {
  const auto rank = [&](const char* architecture, abi::target target = abi::target::cpu) {
    const abi::image_view view{target, abi::image_format::elf_object, architecture, 0, false, nullptr, 0};
    return table.rank_image(device, &view);
  };
  CHECK(rank("x86-64") > 0);
  CHECK(rank("x86-64-v2") > rank("x86-64"));
  CHECK((rank("x86-64-v3") > rank("x86-64-v2")) == (__builtin_cpu_supports("avx2") != 0));
  CHECK((rank("x86-64-v4") > rank("x86-64-v3")) == (__builtin_cpu_supports("avx512vl") != 0));
  CHECK(rank("x86-64-v9") == 0);
  CHECK(rank("x86-64", abi::target::cuda) == 0);
}

TEST_CASE_METHOD(plugin_fixture, "a damaged object is refused or loaded, never followed out of bounds",
                 "[cpu]") {
  const std::string intact = image("kernels");
  for (std::size_t size = 1; size < intact.size(); size += 97)
    CHECK(table.build_program(make_program(intact.substr(0, size))) == status::build_failed);
  std::mt19937 random{7};
  int refusals = 0;
  for (int attempt = 0; attempt < 300; ++attempt) {
    std::string damaged = intact;
    for (int change = 0; change < 8; ++change)
      damaged[random() % damaged.size()] = static_cast<char>(random());
    const status result = table.build_program(make_program(damaged));
    refusals += result == status::build_failed ? 1 : 0;
    if (result != status::build_failed) ok(result);
  }
  CHECK(refusals > 100);
}

TEST_CASE_METHOD(plugin_fixture, "a function that two images define is named", "[cpu]") {
  const std::array objects{make_program(image("exporter"), true), make_program(image("exporter"), true)};
  abi::program_object* linked = nullptr;
  refused(table.link_programs(objects.data(), 2, &linked), status::build_failed, "tripled(unsigned int)");
}

TEST_CASE_METHOD(plugin_fixture, "kernels get the services and the compiler's helpers", "[cpu]") {
  const std::span words = make_words(5);
  run({launch(kernel("name_spaces"), pointer_and_value{words.data(), 0}),
       launch(kernel("use_helpers"), pointer_and_value{&words[3], 3})});
  CHECK(std::vector(words.begin(), words.end()) == std::vector<unsigned>{0, 1, 2, 1365, 4});
}

TEST_CASE_METHOD(plugin_fixture, "sub-groups pass their barriers independently", "[cpu]") {
  const unsigned items = GENERATE(20U, 33U, 100U, 1024U);
  const auto rotated = [&](unsigned id) {
    const unsigned first = id - id % 32;
    return first + (id % 32 + id / 32 + 1) % std::min(32U, items - first);
  };
  const std::span words = make_words(items);
  run({launch(kernel("rotate_lanes", abi::kernel_kind::nd_range), pointer_and_value{words.data(), 0},
              {1, 1, 1}, items)});
  for (unsigned id = 0; id < items; ++id) REQUIRE(words[id] == rotated(id) + 1000 * rotated(items - 1));
}

TEST_CASE_METHOD(plugin_fixture, "threads may join a shared launch at any moment", "[cpu]") {
  constexpr unsigned launches = 1000;
  const std::span words = make_words(3 * 8192);
  abi::kernel_object* count = kernel("count", abi::kernel_kind::range);
  const std::array streams{stream, make_stream(), make_stream()};
  for (unsigned step = 0; step < 3 * launches; ++step) {
    submit(launch(count, pointer_and_value{&words[step % 3 * 8192], 1}, {8192, 1, 1}), streams[step % 3]);
    if (step % 7 == 0) ok(table.finish_stream(streams[step % 3], true));
  }
  finish();
  CHECK(std::ranges::count(words, launches) == 3 * 8192);
}

TEST_CASE_METHOD(plugin_fixture,
                 "a chain from stream to stream keeps its order, and wakes no thread for each link",
                 "[cpu]") {
  constexpr unsigned links = 3000;
  const std::span words = make_words(2);
  abi::kernel_object* append_digit = kernel("append_digit");
  const std::array streams{stream, make_stream(), make_stream()};
  abi::event_object* last = make_event();
  // Held back until the waiting thread sleeps, so that workers run it.
  submit(launch(kernel("await_value"), pointer_and_value{&words[0], 1}));
  unsigned expected = 0;
  for (unsigned link = 0; link < links; ++link) {
    abi::stream_object* next = streams[link % 3];
    if (link != 0) ok(table.stream_wait(next, last));
    submit(launch(append_digit, pointer_and_value{&words[1], link % 10}), next);
    ok(table.record_event(last, next));
    expected = 10 * expected + link % 10;
  }
  const auto sleeps = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nvcsw;
  };
  const long before = sleeps();
  const std::jthread starter([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds{5});
    std::atomic_ref{words[0]} = 1;
  });
  ok(table.finish_event(last, true));
  CHECK(words[1] == expected);
  CHECK(sleeps() - before < links / 20);
}

TEST_CASE_METHOD(plugin_fixture, "work is never left to a thread that goes on to a kernel that waits for it",
                 "[cpu]") {
  const std::span words = make_words(2);
  abi::kernel_object *count = kernel("count", abi::kernel_kind::range), *await_value = kernel("await_value");
  abi::stream_object* other = make_stream();
  abi::event_object* counted = make_event();
  for (unsigned round = 1; round <= 50; ++round) {
    submit(launch(count, pointer_and_value{&words[1], 1}));
    // Every other time the second stream follows the first.
    ok(table.record_event(counted, stream));
    if (round % 2 == 0) ok(table.stream_wait(other, counted));
    submit(launch(count, pointer_and_value{&words[0], 1}), other);
    submit(launch(await_value, pointer_and_value{&words[0], round}));
    // Only asks, since a thread that waits would help.
    while (table.finish_stream(stream, false) == status::not_ready) std::this_thread::yield();
  }
  CHECK(words[0] == 50);
}

TEST_CASE_METHOD(plugin_fixture, "a fault is reported once, and the stream goes on", "[cpu]") {
  const std::array messages{"user.cpp:42: solve: assertion `x > 0`", "trapped", "illegal address",
                            "divided by zero", "overflowed its stack"};
  const unsigned how = GENERATE(0U, 1U, 2U, 3U, 4U);
  const bool in_groups = GENERATE(false, true);
  const std::span words = make_words(1);
  abi::event_object* before = make_event();
  abi::kernel_object* misbehave =
      kernel("misbehave", in_groups ? abi::kernel_kind::nd_range : abi::kernel_kind::range);
  ok(table.record_event(before, stream));
  submit(launch(misbehave, pointer_and_value{nullptr, how}, {100, 1, 1}, in_groups ? 8 : 0));
  submit(launch(kernel("append_digit"), pointer_and_value{words.data(), 7}));
  ok(table.finish_event(before, true));
  refused(table.finish_stream(stream, true), status::kernel_fault, messages[how]);
  finish();
  CHECK(words[0] == 7);
}

TEST_CASE_METHOD(plugin_fixture, "submitting never waits for a kernel that waits for the host", "[cpu]") {
  const std::span words = make_words(2);
  abi::kernel_object* count = kernel("count", abi::kernel_kind::range);
  submit(launch(kernel("await_value"), pointer_and_value{&words[0], 1}));
  for (int step = 0; step < 50'000; ++step) submit(launch(count, pointer_and_value{&words[1], 1}));
  std::atomic_ref{words[0]} = 1;
  finish();
  CHECK(words[1] == 50'000);
}
