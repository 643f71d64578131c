// Random programs against a sequential model, and a failure in each plugin call in turn.
#include "runtime/fixtures.hpp"

#include <random>
#include <thread>

namespace {

constexpr std::size_t length = 16, buffer_count = 4;
using model = std::array<std::vector<unsigned>, buffer_count>;

// One step of a program: it mixes part of one buffer into another, by one of several routes.
struct step {
  enum route { kernel, host_task, host_accessor, copy, fill, overwrite, barrier, wait, route_count };

  static constexpr unsigned mix(unsigned old, unsigned input, unsigned salt) {
    return old * 31 + input + salt;
  }

  template <typename In, typename Out> void apply(const In& in, const Out& out, std::size_t i) const {
    out[i] = how == copy ? in[i] : how == fill ? salt : mix(how == overwrite ? 0 : out[i], in[i], salt);
  }

  void run_on(model& values) const {
    if (how == barrier || how == wait) return;
    for (std::size_t i = 0; i < count; ++i) apply(&values[from][offset], &values[to][offset], i);
  }

  sycl::event run_on(sycl::queue& queue, std::vector<sycl::buffer<unsigned>>& buffers,
                     const sycl::event& after) const {
    const step self = *this;
    if (how == barrier) return queue.ext_oneapi_submit_barrier();
    if (how == wait) return after.wait(), after;
    if (how == host_accessor) {
      const sycl::host_accessor in{buffers[from], sycl::range{count}, sycl::id{offset}, sycl::read_only};
      const sycl::host_accessor out{buffers[to], sycl::range{count}, sycl::id{offset}};
      for (std::size_t i = 0; i < count; ++i) apply(in, out, i);
      return {};
    }
    return queue.submit([&](sycl::handler& group) {
      if (salt % 3 == 0) group.depends_on(after);
      const sycl::property_list discard =
          how == overwrite ? sycl::property_list{sycl::no_init} : sycl::property_list{};
      const sycl::accessor in{buffers[from], group, sycl::range{count}, sycl::id{offset}, sycl::read_only};
      const sycl::accessor out{buffers[to], group, sycl::range{count}, sycl::id{offset}, discard};
      if (how == copy)
        group.copy(in, out);
      else if (how == fill)
        group.fill(out, salt);
      else if (how == host_task)
        group.host_task([=] {
          for (std::size_t i = 0; i < self.count; ++i) self.apply(in, out, i);
        });
      else
        group.parallel_for(count, [=](std::size_t i) { self.apply(in, out, i); });
    });
  }

  route how;
  std::size_t from, to, offset, count;
  unsigned salt;
};

// Writes one of `written` buffers from `first_written` on, and reads another of them or `also_read`.
step random_step(std::mt19937& random, std::size_t first_written, std::size_t written,
                 std::size_t also_read) {
  const auto below = [&](std::size_t limit) { return random() % limit; };
  step made{
      static_cast<step::route>(below(step::route_count)), 0, first_written + below(written), 0, length, 0};
  made.from = below(2) == 0 ? also_read : first_written + below(written);
  if (made.from == made.to) made.from = also_read;
  if (below(2) == 0) made.offset = below(length), made.count = below(length - made.offset + 1);
  made.salt = random();
  return made;
}

// Buffers over host memory, and queues of both kinds on every device that can be seen.
struct world {
  explicit world(const sycl::async_handler& handler = {}) {
    for (std::size_t b = 0; b < buffer_count; ++b)
      memory[b] = expected[b] = std::vector<unsigned>(length, b + 1);
    for (std::vector<unsigned>& each : memory) buffers.emplace_back(each);
    for (const sycl::device& device : sycl::device::get_devices()) {
      queues.emplace_back(device, handler);
      queues.emplace_back(device, handler, sycl::property::queue::in_order{});
    }
  }

  model memory, expected;
  std::vector<sycl::queue> queues;
  std::vector<sycl::buffer<unsigned>> buffers;
};

} // namespace

TEST_CASE("random programs equal a sequential model", "[devices]") {
  const test::separate_memory memory(GENERATE(false, true));
  const unsigned seed = GENERATE(range(1U, 9U));
  CAPTURE(seed);
  world all;
  const auto run_steps = [&](unsigned own_seed, int count, std::size_t first_written, std::size_t written,
                             std::size_t also_read) {
    std::mt19937 random(own_seed);
    sycl::event last;
    for (int i = 0; i < count; ++i) {
      const step next = random_step(random, first_written, written, also_read);
      last = next.run_on(all.queues[random() % all.queues.size()], all.buffers, last);
      next.run_on(all.expected);
    }
  };
  run_steps(seed, 150, 1, 3, 0);
  // Threads share the queues and a buffer that all of them read.
  std::vector<std::future<void>> threads;
  for (unsigned thread = 0; thread < 3; ++thread)
    threads.push_back(std::async(std::launch::async, run_steps, seed * 100 + thread, 100, thread, 1, 3));
  for (auto& thread : threads) thread.get();
  run_steps(seed + 50, 100, 0, 3, 3);
  all.buffers.clear();
  CHECK(all.memory == all.expected);
}

TEST_CASE("random programs on overlapping sub-buffers equal a sequential model", "[devices]") {
  const test::separate_memory memory(GENERATE(false, true));
  const unsigned seed = GENERATE(range(1U, 7U));
  CAPTURE(seed);
  constexpr std::size_t unit = 32, units = 8; // a sub-buffer starts at a multiple of 128 bytes
  std::mt19937 random(seed);
  world all;
  std::vector<unsigned> data(unit * units, 1), expected = data;
  {
    sycl::buffer whole{data};
    for (int i = 0; i < 200; ++i) {
      // The step reads from one side of a cut, and writes to the other.
      const std::size_t count = 1 + random() % (units / 2);
      const std::size_t cut = count + random() % (units - 2 * count + 1);
      std::size_t from = random() % (cut - count + 1) * unit;
      std::size_t to = (cut + random() % (units - cut - count + 1)) * unit;
      if (random() % 2 == 0) std::swap(from, to);
      std::vector<sycl::buffer<unsigned>> parts{{whole, from, count * unit}, {whole, to, count * unit}};
      const step next{static_cast<step::route>(random() % step::barrier),
                      0,
                      1,
                      0,
                      count * unit,
                      static_cast<unsigned>(random())};
      next.run_on(all.queues[random() % all.queues.size()], parts, {});
      for (std::size_t k = 0; k < next.count; ++k) next.apply(&expected[from], &expected[to], k);
      if (i % 64 == 63) REQUIRE(test::contents(whole) == expected);
    }
  }
  CHECK(data == expected);
}

TEST_CASE("a failure in any plugin call is an exception, and loses no data") {
  using table = test::plugin_table;
  const test::separate_memory memory;
  const auto status = GENERATE(sheaf::abi::status::failed, sheaf::abi::status::out_of_memory);
  const step program[] = {{step::kernel, 0, 1, 0, length, 1},    {step::kernel, 0, 2, 2, 5, 3},
                          {step::copy, 1, 3, 1, 8, 0},           {step::host_task, 2, 0, 0, length, 4},
                          {step::overwrite, 0, 1, 0, length, 6}, {step::host_accessor, 1, 2, 0, length, 5},
                          {step::fill, 0, 3, 4, 4, 7},           {step::kernel, 3, 2, 0, length, 9}};
  test::plugin_probe probe(test::device());
  const auto release_cached_blocks = [] {
    const sycl::queue queue{test::device()};
    CHECK(sycl::malloc_device(std::size_t{1} << 50, queue) == nullptr);
  };

  bool has_failed = true;
  for (int call = 1; has_failed; ++call) {
    CAPTURE(call);
    release_cached_blocks();
    probe.reset();
    test::error_log log;
    {
      world all(log.handler());
      probe.fail_call(call, status);
      sycl::event last;
      for (std::size_t i = 0; i < std::size(program); ++i) {
        const std::size_t known = log.messages.size();
        bool has_run = true;
        try {
          last = program[i].run_on(all.queues[i % 2], all.buffers, last);
          if (i % 2 == 1 || program[i].how == step::host_task) last.wait_and_throw();
        } catch (const sycl::exception& error) {
          log.messages.emplace_back(error.what());
        }
        // A command has run all the same if only a wait has failed.
        if (log.messages.size() > known)
          has_run = log.messages.back().find("cannot finish submitted") != std::string::npos;
        if (has_run) program[i].run_on(all.expected);
      }
      has_failed = probe.has_failed();
      probe.fail_call(0);
      for (sycl::queue& queue : all.queues) queue.wait_and_throw();
      all.buffers.clear();
      CHECK(all.memory == all.expected);
    }
    // An allocation is tried again; nothing else may go unnoticed.
    const bool may_recover = status == sheaf::abi::status::out_of_memory;
    CHECK((log.messages.size() == (has_failed ? 1 : 0) || (may_recover && log.messages.empty())));
    const std::size_t allocated = probe.calls<&table::allocate>();
    release_cached_blocks();
    CHECK(allocated - probe.calls<&table::deallocate>() <= (has_failed ? 1 : 0));
  }
}
