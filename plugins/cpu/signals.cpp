#include "cpu/signals.hpp"

#include "cpu/context_switch.hpp"

#include <ucontext.h>

#include <array>

namespace sheaf::plugin::cpu {
namespace {

constexpr std::array fault_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL};

fault_handler kernel_fault_handler = nullptr;
std::array<struct sigaction, NSIG> earlier_actions{};

bool is_raised_by_instruction(const siginfo_t& signal) { return signal.si_code > 0; }

void pass_signal_on(int number, siginfo_t* signal, void* context) {
  const struct sigaction& earlier = earlier_actions[static_cast<std::size_t>(number)];
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
    sigaction(number, &earlier, nullptr);
    // An instruction raises its signal again when this handler returns.
    if (!is_raised_by_instruction(*signal)) raise(number);
  } else if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(number, signal, context);
  } else {
    earlier.sa_handler(number);
  }
}

void on_fault_signal(int number, siginfo_t* signal, void* context) {
  void* rescue = is_raised_by_instruction(*signal) ? kernel_fault_handler(*signal) : nullptr;
  if (rescue == nullptr) {
    pass_signal_on(number, signal, context);
    return;
  }
  auto& registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  registers[REG_RSP] = reinterpret_cast<greg_t>(rescue);
  registers[REG_RIP] = reinterpret_cast<greg_t>(&sheaf_continue_context);
}

} // namespace

void catch_faults(fault_handler handler) {
  kernel_fault_handler = handler;
  struct sigaction action{};
  action.sa_sigaction = on_fault_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int number : fault_signals)
    sigaction(number, &action, &earlier_actions[static_cast<std::size_t>(number)]);
}

void block_asynchronous_signals() {
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int number : fault_signals) sigdelset(&blocked, number);
  sigdelset(&blocked, SIGPROF); // profilers sample with it
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
}

signal_stack::signal_stack(std::span<std::byte> memory) : memory_{memory.data()} {
  stack_t current{};
  if (sigaltstack(nullptr, &current) != 0 || (current.ss_flags & SS_DISABLE) == 0) return;
  const stack_t ours{.ss_sp = memory.data(), .ss_flags = 0, .ss_size = memory.size()};
  sigaltstack(&ours, nullptr);
}

signal_stack::~signal_stack() {
  stack_t current{};
  if (sigaltstack(nullptr, &current) != 0 || current.ss_sp != memory_) return;
  const stack_t none{.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
  sigaltstack(&none, nullptr);
}

} // namespace sheaf::plugin::cpu
