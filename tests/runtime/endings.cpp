// Ways for a program to end, each in a process of its own: a GPU cannot be used again after a fault.
#undef NDEBUG
#include <sycl/sycl.hpp>

#include <cassert>
#include <map>
#include <optional>
#include <thread>

namespace {

// Made before the runtime, so destroyed after its exit hook.
std::vector<int> global_data(1024);
std::vector<sycl::buffer<int>> global_buffers;
std::optional<sycl::queue> global_queue;
std::vector<sycl::event> global_events;

void leave_globals() {
  sycl::queue& queue = global_queue.emplace();
  global_buffers.emplace_back(global_data);
  global_events.push_back(queue.submit([](sycl::handler& group) {
    const sycl::accessor values{global_buffers[0], group};
    group.parallel_for(values.get_range(), [=](sycl::id<1> i) { ++values[i]; });
  }));
}

void leave_work_running() {
  sycl::queue& queue = global_queue.emplace(sycl::property::queue::in_order{});
  auto* sum = sycl::malloc_shared<unsigned>(1, queue);
  queue.submit([](sycl::handler& group) {
    group.host_task([] { std::this_thread::sleep_for(std::chrono::milliseconds(50)); });
  });
  queue.single_task([=] { *sum = 42; });
  queue.submit(
      [=](sycl::handler& group) { group.host_task([=] { std::printf("finished with %u\n", *sum); }); });
}

sycl::event fail_assertion(sycl::queue& queue, int value) {
  return queue.single_task([=] { assert(value == 1 && "planted"); });
}

void fault_with_handler() {
  sycl::queue queue{[](const sycl::exception_list& errors) {
    try {
      std::rethrow_exception(*errors.begin());
    } catch (const sycl::exception& error) {
      std::printf("handler: %s\n", error.what());
    }
  }};
  const sycl::event failing = fail_assertion(queue, 2);
  queue.submit([&](sycl::handler& group) { group.depends_on(failing), group.host_task([] {}); })
      .wait_and_throw();
  failing.wait();
}

void fault_without_handler() {
  sycl::queue queue;
  try {
    fail_assertion(queue, 2).wait();
  } catch (const sycl::exception& error) {
    std::printf("wait: %s\n", error.what());
  }
}

void throw_without_handler() {
  sycl::queue queue;
  queue.submit([](sycl::handler& group) { group.host_task([] { throw std::runtime_error("planted"); }); });
  queue.wait_and_throw();
}

} // namespace

int main(int count, char** arguments) {
  const std::map<std::string, void (*)()> endings{{"globals", leave_globals},
                                                  {"running", leave_work_running},
                                                  {"handled-fault", fault_with_handler},
                                                  {"unhandled-fault", fault_without_handler},
                                                  {"unhandled-throw", throw_without_handler}};
  endings.at(arguments[count - 1])();
}
