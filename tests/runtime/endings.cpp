// Ways for a program to end, each in a process of its own: a GPU cannot be used again after a fault.
#undef NDEBUG
#include <sycl/sycl.hpp>

#include <execinfo.h>
#include <unistd.h>

#include <cassert>
#include <csetjmp>
#include <csignal>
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

unsigned without_end(const unsigned* outer) {
  unsigned own[4] = {outer[1], outer[2], outer[3], outer[0] + 1};
  if (own[0] == ~0U) return 0;
  const unsigned inner = without_end(own);
  return inner + own[inner % 4];
}

void overflow_stack() {
  sycl::queue queue;
  auto* cells = sycl::malloc_shared<unsigned>(4, queue);
  std::fill_n(cells, 4, 0);
  try {
    queue.single_task([=] { cells[0] = without_end(cells); }).wait();
  } catch (const sycl::exception& error) {
    std::printf("wait: %s\n", error.what());
  }
}

// The program's own handlers, which the CPU device finds installed and passes their signals to.

void say(std::string_view text) {
  if (::write(STDOUT_FILENO, text.data(), text.size()) < 0) std::_Exit(3);
}

void handle(int number, void (*handler)(int, siginfo_t*, void*), unsigned flags) {
  struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = static_cast<int>(flags | SA_SIGINFO);
  sigaddset(&action.sa_mask, SIGUSR1);
  sigaction(number, &action, nullptr);
}

// Afterwards this thread has run kernels too, and so has the device's signal stack.
void fault_in_kernels() {
  sycl::queue queue;
  for (int round = 0; round < 100; ++round) try {
      queue.single_task([nowhere = reinterpret_cast<volatile int*>(8)] { *nowhere = 1; }).wait();
      say("a kernel's fault went unnoticed\n");
    } catch (const sycl::exception&) {
    }
}

void write_to(std::uintptr_t address) { *reinterpret_cast<volatile int*>(address) = 1; }

void handle_once() {
  static sigjmp_buf back;
  handle(SIGSEGV, [](int, siginfo_t*, void*) { say("handled "), siglongjmp(back, 1); }, SA_RESETHAND);
  fault_in_kernels();
  if (sigsetjmp(back, 1) == 0) write_to(8);
  fault_in_kernels();
  say("once");
  write_to(8);
}

void describe_handler(int number, siginfo_t* signal, void* /*context*/) {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  void* frames[16];
  for (const bool fact : {signal->si_signo == number && backtrace(frames, 16) > 4,
                          sigismember(&blocked, number) == 1, sigismember(&blocked, SIGUSR1) == 1,
                          sigismember(&blocked, SIGUSR2) == 1, (stack.ss_flags & SS_ONSTACK) != 0})
    say(fact ? "1" : "0");
  say(" ");
}

void handle_with_flags() {
  static std::byte signal_stack[1 << 18];
  const stack_t own{signal_stack, 0, sizeof signal_stack};
  sigaltstack(&own, nullptr);
  void* frame = nullptr;
  backtrace(&frame, 1); // its first call allocates, which a handler must not
  handle(SIGBUS, describe_handler, SA_RESTART);
  handle(SIGFPE, describe_handler, SA_NODEFER | SA_ONSTACK);
  std::signal(SIGSEGV, SIG_IGN);
  fault_in_kernels();
  raise(SIGBUS);
  sigset_t also_blocked{};
  sigaddset(&also_blocked, SIGUSR2);
  pthread_sigmask(SIG_BLOCK, &also_blocked, nullptr);
  raise(SIGFPE);
  raise(SIGSEGV);
  fault_in_kernels();
  for (const int number : {SIGBUS, SIGFPE}) {
    struct sigaction installed{};
    sigaction(number, nullptr, &installed);
    say((installed.sa_flags & SA_RESTART) != 0 ? "restarts " : "interrupts ");
  }
}

} // namespace

int main(int count, char** arguments) {
  const std::map<std::string, void (*)()> endings{{"globals", leave_globals},
                                                  {"running", leave_work_running},
                                                  {"handled-fault", fault_with_handler},
                                                  {"unhandled-fault", fault_without_handler},
                                                  {"unhandled-throw", throw_without_handler},
                                                  {"overflow", overflow_stack},
                                                  {"handle-once", handle_once},
                                                  {"handler-flags", handle_with_flags}};
  endings.at(arguments[count - 1])();
}
