// What every plugin must do.
#include "plugin_fixture.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <numeric>
#include <thread>

using namespace test;

namespace {

constexpr std::array memory_kinds{abi::memory_kind::device, abi::memory_kind::host, abi::memory_kind::shared};

using bytes = std::vector<unsigned char>;

bytes numbered_bytes(std::size_t count, unsigned first) {
  bytes made(count);
  for (unsigned char& byte : made) byte = static_cast<unsigned char>(first++ % 251);
  return made;
}

std::uint64_t steady_now() {
  return static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
}

// Holds a stream up until it is opened. Load all kernels first: a load may wait for running ones.
class gate {
public:
  gate(plugin_fixture& plugin, abi::stream_object* stream) : flag_{plugin.make_words(1)[0]} {
    plugin.submit(launch(plugin.kernel("await_value"), pointer_and_value{&flag_, 1}), stream);
  }
  gate(const gate&) = delete;
  gate& operator=(const gate&) = delete;
  ~gate() { open(); }
  void open() { std::atomic_ref{flag_} = 1; }

private:
  unsigned& flag_;
};

} // namespace

TEST_CASE_METHOD(plugin_fixture, "the table and its device describe themselves") {
  CHECK(table.version == abi::plugin_version);
  CHECK(table.size == sizeof table);
  CHECK(info->size == sizeof *info);
  CHECK(table.backend == tested_backend());
  CHECK(std::strlen(info->name) > 0);
  CHECK(info->compute_units > 0);
  CHECK(info->max_group_size == 1024);
  CHECK(info->local_memory_size >= 48 * 1024);
  std::uint64_t free_memory = 0;
  ok(table.query_device(device, abi::device_query::free_memory, &free_memory));
  CHECK((free_memory > 0 && free_memory <= info->global_memory_size));
}

TEST_CASE_METHOD(plugin_fixture, "an unknown command or query is refused by its number") {
  std::uint64_t answer = 0;
  refused(table.query_device(device, abi::device_query{77}, &answer), status::unsupported, "query 77");
  const abi::command unknown{.kind = abi::command_kind{99}, .room = {}};
  refused(table.submit(stream, &unknown), status::unsupported, "kind 99");
  if (table.create_graph == nullptr) return;
  for (const bool updatable : {false, true}) {
    const abi::graph_description description{&unknown, 1, nullptr, 0, updatable};
    abi::graph_object* graph = nullptr;
    refused(table.create_graph(device, &description, &graph), status::unsupported, "kind 99");
  }
}

TEST_CASE_METHOD(plugin_fixture, "memory is aligned as asked, and a refusal harms nothing") {
  for (const abi::memory_kind kind : memory_kinds) {
    void* address = nullptr;
    refused(table.allocate(device, kind, ~0ULL / 2, 0, &address), status::out_of_memory, "cannot allocate");
    refused(table.allocate(device, kind, 64, 48, &address), status::invalid_value, "power of two");
    for (const std::uint64_t alignment : {1, 256, 4096, 1 << 22}) {
      ok(table.allocate(device, kind, 100, alignment, &address));
      CHECK(reinterpret_cast<std::uintptr_t>(address) % std::max<std::uint64_t>(alignment, 128) == 0);
      run({fill(address, "x", 1, 100)});
      ok(table.deallocate(device, kind, address));
    }
  }
  abi::pointer_info found{};
  CHECK(table.find_memory(&found, &found) == status::invalid_value);
}

TEST_CASE_METHOD(plugin_fixture, "a fill writes its box and nothing else") {
  const bool as_graph = GENERATE(false, true);
  constexpr std::size_t size = 1 << 21;
  auto* memory = static_cast<unsigned char*>(allocate(abi::memory_kind::device, size));
  const auto check_fill = [&](std::size_t pattern_size, std::size_t offset, extent box, std::size_t gap) {
    CAPTURE(as_graph, pattern_size, offset, box[0], box[1], box[2], gap);
    const bytes pattern = numbered_bytes(pattern_size, 1);
    const std::size_t width = box[0] * pattern_size;
    const std::size_t row = width + gap;
    const std::size_t slice = row * box[1] + 2 * gap;
    bytes expected(offset + slice * box[2] + 64);
    for (std::size_t line = 0; line < box[1] * box[2]; ++line)
      for (std::size_t x = 0; x < width; x += pattern_size)
        std::memcpy(&expected[offset + line / box[1] * slice + line % box[1] * row + x], pattern.data(),
                    pattern_size);
    bytes found(expected.size());
    run({fill(memory, "", 1, found.size()),
         {.kind = abi::command_kind::fill,
          .fill = {memory + offset, pattern.data(), pattern_size, width, box[1], box[2], row, slice}},
         copy(found.data(), memory, found.size())},
        as_graph);
    CHECK((found == expected));
  };
  for (const std::size_t pattern_size : {1, 2, 3, 4, 5, 8, 12, 16, 24, 127, 128, 257, 1000})
    for (const std::size_t offset : {0, 1, 2, 4, 8}) {
      check_fill(pattern_size, offset, {37, 1, 1}, 0);
      check_fill(pattern_size, offset, {16, 3, 2}, offset * 2);
    }
  check_fill(5, 3, {400'001, 1, 1}, 0);
  check_fill(8, 0, {250'000, 1, 1}, 0);
  check_fill(1, 0, {3, 70'001, 2}, 2);
  check_fill(100'000, 0, {3, 1, 1}, 0);
  const abi::command ragged = fill(memory, "abc", 3, 10);
  refused(table.submit(stream, &ragged), status::invalid_value, "patterns of 3 bytes");
}

TEST_CASE_METHOD(plugin_fixture, "a copy moves its box between any kinds of memory") {
  const bool as_graph = GENERATE(false, true);
  constexpr std::size_t size = 1 << 21;
  const bytes original = numbered_bytes(size, 0);
  // Width, height, depth, then the destination's and the source's row and slice pitches.
  const std::vector<std::array<std::uint64_t, 7>> boxes{
      {size - 9, 1, 1, 0, 0, 0, 0}, {7, 5, 1, 11, 0, 13, 0},    {7, 5, 3, 11, 66, 13, 91},
      {7, 5, 3, 11, 57, 13, 70},    {8, 4, 3, 8, 32, 8, 32},    {8, 4, 3, 8, 40, 8, 50},
      {7, 1, 4, 7, 20, 7, 30},      {1, 70'001, 1, 3, 0, 2, 0}, {0, 5, 3, 11, 66, 13, 91}};
  for (const abi::memory_kind kind : memory_kinds) {
    auto* from = static_cast<unsigned char*>(allocate(abi::memory_kind::device, size));
    auto* to = static_cast<unsigned char*>(allocate(kind, size));
    run({copy(from, original.data(), size)});
    for (const auto& [width, height, depth, to_row, to_slice, from_row, from_slice] : boxes) {
      bytes expected(size);
      for (std::size_t z = 0; z < depth; ++z)
        for (std::size_t y = 0; y < height; ++y)
          std::memcpy(&expected[3 + y * to_row + z * to_slice], &original[5 + y * from_row + z * from_slice],
                      width);
      bytes found(size);
      run({fill(to, "", 1, size),
           {.kind = abi::command_kind::copy,
            .copy = {to + 3, from + 5, width, height, depth, to_row, to_slice, from_row, from_slice}},
           copy(found.data(), to, size)},
          as_graph);
      INFO("kind " << static_cast<int>(kind) << ", graph " << as_graph << ", " << width << " by " << height
                   << " by " << depth << ", slice pitch " << to_slice);
      CHECK((found == expected));
    }
  }
}

TEST_CASE_METHOD(plugin_fixture, "large copies of pageable memory keep their place in the order") {
  constexpr std::size_t size = (40 << 20) + 12'345;
  const bytes piece = numbered_bytes(251, 0);
  bytes original(size);
  for (std::size_t offset = 0; offset < size; offset += piece.size())
    std::memcpy(&original[offset], piece.data(), std::min(piece.size(), size - offset));
  auto* memory = static_cast<unsigned char*>(allocate(abi::memory_kind::device, size));
  bytes found(size);
  run({fill(memory, "x", 1, size), copy(memory + 1, original.data() + 1, size - 1),
       fill(memory + size - 1, "y", 1, 1), copy(found.data(), memory, size)});
  original.front() = 'x';
  original.back() = 'y';
  CHECK((found == original));
}

TEST_CASE_METHOD(plugin_fixture, "a program is a compiled object until it is built or linked") {
  abi::program_object* program = make_program(image("kernels"));
  const abi::entry_view entry{abi::kernel_kind::single_task, 1, "missing", nullptr, 0, 8, {}};
  abi::kernel_object* found = nullptr;
  abi::kernel_info limits{};
  ok(table.compile_program(program));
  CHECK(table.program_type(program) == abi::binary_type::compiled_object);
  refused(table.get_kernel(program, &entry, &found, &limits), status::invalid_value, "not been built");
  ok(table.build_program(program));
  CHECK(table.program_type(program) == abi::binary_type::executable);
  refused(table.compile_program(program), status::invalid_value, "is an executable");
  if (!is_under_tool()) {
    refused(table.get_kernel(program, &entry, &found, &limits), status::invalid_value, "no kernel missing");
    CHECK(table.build_program(make_program("not an image")) == status::build_failed);
    refused(table.build_program(make_program(image("importer"), true)), status::build_failed, "tripled");
  }
}

TEST_CASE_METHOD(plugin_fixture, "linked images call each other and read bound variables") {
  const std::array objects{make_program(image("importer"), true), make_program(image("exporter"), true)};
  abi::program_object* linked = nullptr;
  ok(table.link_programs(objects.data(), 2, &linked));
  CHECK(table.program_type(linked) == abi::binary_type::executable);
  CHECK(table.program_type(objects[0]) == abi::binary_type::compiled_object);
  const std::span words = make_words(2);
  words[1] = 100;
  ok(table.bind_global(linked, "bound_variable", &words[1]));
  run({launch(kernel_of(linked, {abi::kernel_kind::single_task, 1, "call_import", nullptr, 16, 8, {}}),
              pointer_and_value{words.data(), 7})});
  CHECK(words[0] == 121);
  table.release_program(linked);
}

TEST_CASE_METHOD(plugin_fixture, "kernels reach their constants, maths and the largest arguments") {
  const std::span words = make_words(3);
  large_arguments large{&words[2], {}};
  std::iota(std::begin(large.values), std::end(large.values), 1U);
  run({launch(kernel("use_libraries"), pointer_and_value{words.data(), 2}), launch(kernel("add_up"), large)},
      GENERATE(false, true));
  CHECK(words[0] == 'w');
  CHECK(words[1] == 909);
  CHECK(words[2] == 7900 * 7901 / 2);
}

TEST_CASE_METHOD(plugin_fixture, "a range of any shape is visited exactly once") {
  const extent size =
      GENERATE(extent{1, 1, 1}, extent{1009, 1, 1}, extent{1'200'007, 1, 1}, extent{33, 17, 5},
               extent{1031, 1201, 1}, extent{1, 70'001, 1}, extent{2, 1, 70'001}, extent{32, 530'003, 1},
               extent{1, 1, 4'200'013}, extent{5, 0, 3});
  CAPTURE(size[0], size[1], size[2]);
  const std::size_t items = size[0] * size[1] * size[2];
  std::vector<unsigned> counts(items + 64);
  const std::size_t byte_count = counts.size() * sizeof(unsigned);
  const pointer_and_value arguments{static_cast<unsigned*>(allocate(abi::memory_kind::device, byte_count)),
                                    1};
  const abi::command visit = launch(kernel("count", abi::kernel_kind::range), arguments, size);
  run({fill(arguments.data, "", 1, byte_count), visit, visit});
  run({visit, copy(counts.data(), arguments.data, byte_count)}, true);
  std::vector<unsigned> expected(items, 3);
  expected.resize(counts.size());
  CHECK((counts == expected));
}

TEST_CASE_METHOD(plugin_fixture, "work-groups share local memory up to the limit, across barriers") {
  const unsigned items = GENERATE(1U, 33U, 1024U);
  const unsigned active = items / GENERATE(1U, 2U);
  const std::uint32_t local_size = GENERATE(false, true) ? info->local_memory_size : 4096;
  constexpr unsigned groups = 7;
  const std::span words = make_words(std::size_t{groups} * items);
  std::iota(words.begin(), words.end(), 0U);
  std::vector<unsigned> expected(words.begin(), words.end());
  for (auto group = expected.begin(); group != expected.end(); group += items)
    std::reverse(group, group + active);
  run({launch(kernel("mirror", abi::kernel_kind::nd_range),
              mirror_arguments{words.data(), active, local_size / 4 - items}, {groups, 1, 1}, items,
              local_size)},
      GENERATE(false, true));
  CHECK(std::ranges::equal(words, expected));
}

TEST_CASE_METHOD(plugin_fixture, "a launch that does not fit names the limit") {
  abi::kernel_object* mirror = kernel("mirror", abi::kernel_kind::nd_range);
  const mirror_arguments arguments{};
  const auto attempt = [&](const abi::command& command) { return table.submit(stream, &command); };
  refused(attempt(launch(mirror, arguments, {1, 1, 1}, 1025)), status::invalid_launch, "1024");
  refused(attempt(launch(mirror, arguments, {1, info->max_group_count[1] + 1, 1}, 32)),
          status::invalid_launch, std::to_string(info->max_group_count[1]));
  refused(attempt(launch(mirror, arguments, {1, 1, 1}, 32, info->local_memory_size + 1)),
          status::out_of_memory, std::to_string(info->local_memory_size));
  refused(attempt(launch(kernel("count", abi::kernel_kind::range), arguments, {1ULL << 40, 1ULL << 40, 1})),
          status::invalid_launch, "limit");
  std::uint32_t resident = 0;
  ok(table.max_resident_groups(mirror, 256, info->local_memory_size, &resident));
  CHECK(resident == 1);
}

TEST_CASE_METHOD(plugin_fixture, "a stream keeps its order and its own copy of arguments") {
  const std::span words = make_words(1);
  abi::kernel_object* append = kernel("append_digit");
  unsigned expected = 0;
  for (pointer_and_value arguments{words.data(), 0}; arguments.value < 20'000; ++arguments.value) {
    submit(launch(append, arguments));
    expected = expected * 10 + arguments.value;
    if (arguments.value % 4999 == 0) {
      finish();
      CHECK(words[0] == expected);
    }
  }
  finish();
  CHECK(words[0] == expected);
}

TEST_CASE_METHOD(plugin_fixture, "streams overlap, and wait only for the events that they are given") {
  if (is_under_tool()) return;
  const std::span words = make_words(2);
  abi::kernel_object* append = kernel("append_digit");
  abi::stream_object* follower = make_stream();
  abi::stream_object* independent = make_stream({1, false, nullptr});
  abi::event_object* event = make_event();
  CHECK(table.finish_event(event, false) == status::ok);
  run({launch(append, pointer_and_value{&words[0], 0})});

  gate held{*this, stream};
  submit(launch(append, pointer_and_value{&words[0], 1}));
  ok(table.record_event(event, stream));
  ok(table.stream_wait(follower, event));
  submit(launch(append, pointer_and_value{&words[0], 2}), follower);
  CHECK(table.finish_event(event, false) == status::not_ready);

  submit(launch(append, pointer_and_value{&words[1], 3}), independent);
  ok(table.record_event(event, independent)); // the follower still waits for the first recording
  ok(table.finish_event(event, true));
  CHECK(words[1] == 3);
  CHECK(table.finish_stream(follower, false) == status::not_ready);
  held.open();
  ok(table.finish_stream(follower, true));
  CHECK(words[0] == 12);
}

TEST_CASE_METHOD(plugin_fixture, "work passes between streams and threads in order") {
  constexpr unsigned rounds = 1000;
  const std::span words = make_words(3);
  abi::kernel_object* append = kernel("append_digit");
  std::atomic<unsigned> failures{0};
  std::vector<std::jthread> threads;
  for (unsigned& word : words)
    threads.emplace_back([&, pair = std::array{make_stream(), make_stream()}, event = make_event()] {
      unsigned expected = 0;
      for (pointer_and_value arguments{&word, 0}; arguments.value < rounds; ++arguments.value) {
        abi::stream_object* turn = pair[arguments.value % 2];
        const abi::command command = launch(append, arguments);
        expected = expected * 10 + arguments.value;
        failures += table.stream_wait(turn, event) != status::ok ||
                    table.submit(turn, &command) != status::ok ||
                    table.record_event(event, turn) != status::ok;
        if (arguments.value % 37 == 0)
          failures += table.finish_event(event, true) != status::ok || word != expected;
      }
    });
  threads.clear();
  CHECK(failures == 0);
}

TEST_CASE_METHOD(plugin_fixture, "a released stream finishes its work") {
  const std::span words = make_words(1);
  abi::event_object* event = make_event();
  const abi::stream_options options{};
  abi::stream_object* brief = nullptr;
  ok(table.create_stream(device, &options, &brief));
  for (const unsigned digit : {1U, 2U, 3U})
    submit(launch(kernel("append_digit"), pointer_and_value{words.data(), digit}), brief);
  ok(table.record_event(event, brief));
  table.release_stream(brief);
  while (table.finish_event(event, false) == status::not_ready) std::this_thread::yield();
  CHECK(words[0] == 123);
}

TEST_CASE_METHOD(plugin_fixture, "timed events lie on the steady clock") {
  if (is_under_tool()) return;
  const std::array events{make_event(abi::event_timed), make_event(abi::event_timed)};
  std::array<std::uint64_t, 2> times{};
  refused(table.event_time(events[0], times.data()), status::invalid_value, "finished");
  const std::uint64_t before = steady_now();
  ok(table.record_event(events[0], stream));
  gate held{*this, stream};
  ok(table.record_event(events[1], stream));
  ok(table.finish_event(events[0], true));
  std::this_thread::sleep_for(std::chrono::milliseconds{5});
  held.open();
  finish();
  for (const std::size_t index : {0U, 1U}) ok(table.event_time(events[index], &times[index]));
  CHECK(before <= times[0]);
  CHECK(times[0] + 4'900'000 <= times[1]);
  CHECK(times[1] <= steady_now());
}

TEST_CASE_METHOD(plugin_fixture, "hints change nothing, and a native command is called once") {
  const bool as_graph = GENERATE(false, true);
  auto* shared = static_cast<unsigned*>(allocate(abi::memory_kind::shared, 4096));
  *shared = 5;
  int calls = 0;
  const auto count_call = [](void* user, void*, void*) { return ++*static_cast<int*>(user) == 1; };
  const abi::command native{.kind = abi::command_kind::native, .native = {count_call, &calls}};
  run({{.kind = abi::command_kind::hint, .hint = {shared, 4096, abi::hint_command::prefetch}},
       {.kind = abi::command_kind::hint, .hint = {shared, 4096, 1}},
       {.kind = abi::command_kind::hint, .hint = {&calls, 4, 12345}},
       native,
       {},
       launch(kernel("append_digit"), pointer_and_value{shared, 6})},
      as_graph);
  CHECK(*shared == 56);
  CHECK(calls == 1);
  refused(table.submit(stream, &native), status::failed, "native command");
}

TEST_CASE_METHOD(plugin_fixture, "a forked child is refused, not left hanging") {
  if (is_under_tool()) return;
  unsigned* word = make_words(1).data();
  const abi::command command = fill(word, "x", 1, 4);
  run({command});
  const pid_t child = fork();
  if (child == 0) _exit(table.submit(stream, &command) == status::unavailable ? 0 : 1);
  int outcome = -1;
  waitpid(child, &outcome, 0);
  CHECK(outcome == 0);
}
