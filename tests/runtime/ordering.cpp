// Events, queues and host tasks: what follows what, what overlaps, and what never blocks.
#include "runtime/fixtures.hpp"

#include <fstream>
#include <thread>

namespace {

using namespace std::chrono_literals;
using flag_ref = sycl::atomic_ref<int, sycl::memory_order::acq_rel, sycl::memory_scope::system>;

// Kernels that signal each other, or the host. A wait gives up in the end, so that a test fails and does not
// hang.
class signals {
public:
  explicit signals(sycl::queue& queue) : flags_(test::make_shared_vector<int>(queue, 8)) {
    exchange(queue, unused, unused, {}).wait(); // loading a kernel may wait for those that run
  }

  sycl::event exchange(sycl::queue& queue, int raised, int awaited, const std::vector<sycl::event>& after) {
    return queue.single_task(
        after, [=, flags = flags_.data(), tries = queue.get_device().is_cpu() ? 1L << 33 : 1L << 24] {
          flag_ref(flags[raised]).store(1);
          long left = tries;
          while (flag_ref(flags[awaited]).load() == 0 && left > 0) --left;
          if (left == 0) flags[gave_up] = 1;
        });
  }
  void raise(int flag) { flag_ref(flags_[flag]).store(1); }
  bool all_arrived() const { return flags_[gave_up] == 0; }

  static constexpr int unused = 6, gave_up = 7;

private:
  test::shared_vector<int> flags_;
};

sycl::event append_digit(sycl::queue& queue, long* number, int digit,
                         const std::vector<sycl::event>& after = {}) {
  return queue.single_task(after, [=] { *number = *number * 10 + digit; });
}

template <typename Task>
sycl::event run_on_host(sycl::queue& queue, Task task, const sycl::event& after = {}) {
  return queue.submit([&](sycl::handler& group) {
    group.depends_on(after);
    group.host_task(std::move(task));
  });
}

long resident_kib() {
  long pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * (::getpagesize() / 1024);
}

bool runs_under_checker() { return std::getenv("SHEAF_TEST_WRAPPER") != nullptr; }

} // namespace

TEST_CASE("independent commands overlap, also after a common predecessor") {
  if (runs_under_checker()) return; // which runs one kernel at a time
  sycl::queue queue{test::device()};
  signals meeting(queue);
  const sycl::event top = meeting.exchange(queue, signals::unused, 0, {});
  const std::vector<sycl::event> after =
      GENERATE(false, true) ? std::vector{top} : std::vector<sycl::event>{};
  meeting.exchange(queue, 1, 2, after);
  meeting.exchange(queue, 2, 1, after);
  meeting.raise(0);
  queue.wait();
  CHECK(meeting.all_arrived());
}

TEST_CASE("waiting for an event does not wait for later work") {
  if (runs_under_checker()) return;
  sycl::queue queue = test::queue();
  signals meeting(queue);
  const sycl::event early = meeting.exchange(queue, signals::unused, signals::unused, {});
  const sycl::event late = meeting.exchange(queue, signals::unused, 0, {});
  early.wait();
  CHECK_FALSE(test::is_complete(late));
  CHECK_FALSE(queue.khr_empty());
  CHECK(late.get_wait_list().empty());
  const sycl::event dependent = meeting.exchange(queue, signals::unused, signals::unused, {late});
  CHECK(dependent.get_wait_list() == std::vector{late});
  meeting.raise(0);
  queue.khr_flush();
  while (!test::is_complete(dependent)) std::this_thread::yield();
  CHECK(queue.khr_empty());
  CHECK(meeting.all_arrived());
}

TEST_CASE("no destructor waits for a running kernel, unless it must write a buffer back") {
  if (runs_under_checker()) return;
  namespace graphs = sycl::ext::oneapi::experimental;
  const test::separate_memory memory(GENERATE(false, true));
  constexpr std::size_t uncached = std::size_t{17} << 20; // so that freeing it reaches the driver
  sycl::queue lasting = test::queue();
  signals meeting(lasting);
  sycl::event running;
  const auto busy_ended = std::make_shared<std::promise<void>>();
  {
    sycl::queue brief{lasting.get_context(), lasting.get_device(),
                      GENERATE(false, true) ? sycl::property_list{sycl::property::queue::in_order{}}
                                            : sycl::property_list{}};
    sycl::buffer<char> idle{uncached};
    sycl::buffer<char> busy{
        std::shared_ptr<char>(new char(),
                              [busy_ended](const char* byte) { delete byte, busy_ended->set_value(); }),
        1};
    brief.fill(idle.get_access(), 1).wait();
    const graphs::memory_pool pool{brief, sycl::usm::alloc::device};
    graphs::async_free(brief, graphs::async_malloc_from_pool(brief, uncached, pool));
    graphs::command_graph graph{brief};
    graph.add([](sycl::handler& group) { graphs::async_malloc(group, sycl::usm::alloc::device, uncached); });
    const auto executable = graph.finalize();
    brief.ext_oneapi_graph(executable);
    brief.fill(busy.get_access(), 1);
    brief.wait();

    running = meeting.exchange(brief, signals::unused, 0, {});
    brief.submit([&](sycl::handler& group) {
      group.depends_on(running);
      group.fill(busy.get_access(group), char{2});
    });
  }
  CHECK_FALSE(test::is_complete(running));
  meeting.raise(0);
  running.wait();
  CHECK(meeting.all_arrived());
  CHECK(busy_ended->get_future().wait_for(10s) == std::future_status::ready);
}

TEST_CASE("a queue's work keeps its context alive, and a later queue is not held up by it") {
  if (runs_under_checker()) return;
  sycl::queue lasting = test::queue();
  signals meeting(lasting);
  bool has_ended = false;
  sycl::event running;
  {
    const sycl::context context{test::device()};
    context.ext_sheaf_set_extended_deleter([](void* flag) { *static_cast<bool*>(flag) = true; }, &has_ended);
    sycl::queue brief{context, test::device()};
    running = meeting.exchange(brief, signals::unused, 0, {});
  }
  sycl::queue later = test::queue();
  CHECK_FALSE(has_ended);
  meeting.exchange(later, 0, signals::unused, {});
  running.wait_and_throw();
  later.wait();
  CHECK(meeting.all_arrived());
  CHECK(has_ended);
}

TEST_CASE("work whose wait the driver refuses does not count as finished") {
  if (runs_under_checker()) return;
  test::error_log log;
  sycl::queue queue{test::device(), log.handler(), sycl::property::queue::in_order{}};
  signals meeting(queue);
  const test::plugin_probe probe(queue.get_device());
  const sycl::event running = meeting.exchange(queue, signals::unused, 0, {});
  probe.refuse_waits(true);
  test::check_error(sycl::errc::runtime, probe.failure_text, [&] { queue.wait(); });
  test::check_error(sycl::errc::runtime, probe.failure_text, [&] { running.wait(); });
  test::check_error(sycl::errc::runtime, probe.failure_text, [&] { test::is_complete(running); });
  std::atomic<bool> has_followed = false;
  run_on_host(queue, [&] { has_followed = true; });
  for (; log.messages.empty(); queue.throw_asynchronous()) std::this_thread::sleep_for(1ms);
  probe.refuse_waits(false);
  CHECK_FALSE(test::is_complete(running));
  CHECK_FALSE(has_followed);
  meeting.raise(0);
  queue.wait_and_throw();
  CHECK(has_followed);
  CHECK(log.messages.size() == 1);
}

TEST_CASE("a command with nothing to do still keeps the order") {
  sycl::queue queue{test::device()};
  auto number = test::make_shared_vector<long>(queue, 1);
  sycl::buffer<int> none{0};
  test::gate gate(queue);
  sycl::event last = append_digit(queue, number.data(), 1, {gate.event()});
  if (GENERATE(false, true)) gate = test::gate(queue); // opens the first, so nothing is parked for long
  last = queue.submit([&](sycl::handler& group) { group.depends_on(last); });
  last = queue.parallel_for(sycl::range{3, 0}, last, [out = number.data()](sycl::id<2>) { *out = -1; });
  last = queue.memcpy(nullptr, nullptr, 0, last);
  last = queue.fill(number.data(), -1L, 0, last);
  last = queue.prefetch(number.data(), 0, last);
  last = queue.submit([&](sycl::handler& group) {
    group.depends_on(last);
    const sycl::accessor nothing{none, group};
    const sycl::local_accessor<int> no_local{0, group};
    group.parallel_for(sycl::nd_range<1>{1, 1}, [=, out = number.data()](sycl::nd_item<1>) {
      if (!nothing.empty() || !no_local.empty()) *out = -1;
    });
  });
  last = append_digit(queue, number.data(), 2, {last});
  gate.open();
  last.wait();
  CHECK(number[0] == 12);
}

TEST_CASE("barriers order an out-of-order queue, and events order queues") {
  sycl::queue queue{test::device(), sycl::ext::oneapi::property::queue::priority_high{}};
  sycl::queue other{test::device(), sycl::ext::oneapi::property::queue::priority_low{}};
  auto numbers = test::make_shared_vector<long>(queue, 2);
  test::gate gate(other);
  append_digit(queue, &numbers[0], 1, {gate.event()});
  append_digit(queue, &numbers[1], 1).wait(); // not held up by the parked one
  queue.ext_oneapi_submit_barrier();
  const sycl::event second = append_digit(queue, &numbers[0], 2);
  other.ext_oneapi_submit_barrier({second});
  append_digit(other, &numbers[0], 3);
  CHECK_FALSE(test::is_complete(second));
  gate.open();
  other.wait();
  CHECK(numbers[0] == 123);
}

TEST_CASE("submit never waits for a host task") {
  sycl::queue queue = test::queue();
  sycl::buffer<int> buffer{1};
  sycl::host_accessor{buffer}[0] = 0;
  std::mutex mutex;
  constexpr int threads = 3, rounds = 50;
  std::vector<std::future<void>> running;
  for (int thread = 0; thread < threads; ++thread)
    running.push_back(std::async(std::launch::async, [&] {
      for (int round = 0; round < rounds; ++round) {
        std::unique_lock lock(mutex);
        queue.submit([&](sycl::handler& group) {
          const sycl::accessor value{buffer, group, sycl::read_write_host_task};
          group.host_task([value, &mutex] {
            const std::scoped_lock needed(mutex);
            ++value[0];
          });
        });
        test::add_to_each(queue, buffer, 1);
        lock.unlock();
        if (round % 8 == 0) queue.wait();
        ++sycl::host_accessor{buffer}[0];
      }
    }));
  for (auto& thread : running) thread.get();
  CHECK(test::contents(buffer)[0] == threads * rounds * 3);
}

TEST_CASE("host tasks that wait for each other all get a thread") {
  sycl::queue queue{test::device()};
  const unsigned count = std::thread::hardware_concurrency() + 8;
  std::atomic<unsigned> arrived = 0;
  for (unsigned task = 0; task < count; ++task)
    run_on_host(queue, [&] {
      for (++arrived; arrived < count;) std::this_thread::sleep_for(1ms);
    });
  queue.wait();
  CHECK(arrived == count);
}

TEST_CASE("waiting behind one's own host accessor is diagnosed") {
  sycl::queue queue = test::queue();
  std::vector<int> data{1};
  sycl::buffer buffer{data};
  {
    const sycl::host_accessor held{buffer};
    const sycl::host_accessor also_held{buffer};
    test::add_to_each(queue, buffer, 1);
    test::check_error(sycl::errc::invalid, "host accessor", [&] { queue.wait(); });
    CHECK(also_held[0] == 1);
  }
  CHECK(test::contents(buffer)[0] == 2);
}

TEST_CASE("a host task's captures are gone when its event completes") {
  sycl::queue queue{test::device()};
  int result = 0;
  {
    sycl::buffer<int> buffer{&result, 1};
    const auto kept = std::make_shared<int>();
    run_on_host(queue, [buffer, kept, only_moves = std::make_unique<int>(5)]() mutable {
      sycl::host_accessor{buffer}[0] = *only_moves;
    }).wait();
    CHECK(kept.use_count() == 1);
  }
  CHECK(result == 5);
}

TEST_CASE("asynchronous errors reach the right handler once") {
  test::error_log of_context, of_queue;
  const sycl::context context{test::device(), of_context.handler()};
  sycl::queue with_handler{context, test::device(), of_queue.handler()};
  const auto fail = [](const char* text) { return [text] { throw std::runtime_error(text); }; };
  run_on_host(with_handler, fail("first")).wait();
  CHECK(of_queue.messages.empty());
  with_handler.wait_and_throw();
  with_handler.throw_asynchronous();
  CHECK(of_queue.messages == std::vector<std::string>{"first"});
  {
    sycl::queue without{context, test::device()};
    run_on_host(without, fail("third"), run_on_host(with_handler, fail("second"))).wait_and_throw();
    run_on_host(without, fail("at the end")).wait();
  }
  CHECK(of_queue.messages == std::vector<std::string>{"first", "second"});
  CHECK(of_context.messages == std::vector<std::string>{"third", "at the end"});
}

TEST_CASE("profiles are ordered and need their property") {
  namespace profile = sycl::info::event_profiling;
  sycl::queue queue{test::device(),
                    {sycl::property::queue::enable_profiling{}, sycl::property::queue::in_order{}}};
  auto number = test::make_shared_vector<long>(queue, 1);
  const sycl::event task = run_on_host(queue, [] { std::this_thread::sleep_for(20ms); });
  const sycl::event kernel = append_digit(queue, number.data(), 1);
  constexpr std::uint64_t millisecond = 1'000'000;
  CHECK(task.get_profiling_info<profile::command_end>() - task.get_profiling_info<profile::command_start>() >=
        20 * millisecond);
  CHECK(kernel.get_profiling_info<profile::command_start>() + millisecond >
        task.get_profiling_info<profile::command_end>());
  CHECK(kernel.get_profiling_info<profile::command_end>() >
        kernel.get_profiling_info<profile::command_submit>());

  sycl::queue plain = test::queue();
  test::check_error(sycl::errc::invalid, "enable_profiling", [&] {
    append_digit(plain, number.data(), 2).get_profiling_info<profile::command_end>();
  });
}

TEST_CASE("a long run of submissions takes no more memory than a short one") {
  if (runs_under_checker()) return;
  sycl::queue queue{test::device()};
  sycl::queue ordered = test::queue();
  std::vector<int> one{1}, sum{0};
  sycl::buffer read_only{one}, updated{sum};
  sycl::event last;
  int tasks = 0;
  constexpr int batch = 500, batches = 40;
  [[maybe_unused]] long early = 0;
  for (int round = 0; round < batches; ++round) {
    for (int i = 0; i < batch; ++i) {
      last = queue.submit([&](sycl::handler& group) {
        group.depends_on(last);
        const sycl::accessor in{read_only, group, sycl::read_only};
        const sycl::accessor out{updated, group};
        group.single_task([=] { out[0] += in[0]; });
      });
      run_on_host(ordered, [&] { ++tasks; });
    }
    // Polls only bound the unfinished work; they prune nothing.
    while (!test::is_complete(last) || !ordered.khr_empty()) std::this_thread::sleep_for(100us);
    if (round == batches / 4) early = resident_kib();
  }
  CHECK(test::contents(updated)[0] == batch * batches);
  CHECK(tasks == batch * batches);
#if !__has_feature(thread_sanitizer) && !__has_feature(address_sanitizer) // which keep freed memory
  CHECK(resident_kib() - early < 1024);
#endif
}

TEST_CASE("a long parked chain unwinds without recursion") {
  sycl::queue queue = test::queue();
  test::gate gate(queue);
  int done = 0;
  constexpr int length = 30000;
  for (int i = 0; i < length; ++i) run_on_host(queue, [&done, i] { done += done == i; });
  gate.open();
  queue.wait();
  CHECK(done == length);
}
