#include "cpu/signals.hpp"

#include "cpu/context_switch.hpp"

#include <ucontext.h>

#include <array>
#include <atomic>
#include <cstdint>

namespace sheaf::plugin::cpu {
namespace {

constexpr std::array fault_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL};

fault_handler kernel_fault_handler = nullptr;
std::array<struct sigaction, NSIG> earlier_actions{};
// Set once an earlier handler with SA_RESETHAND has had its one call. Ours stays, for kernels.
std::array<std::atomic<bool>, NSIG> is_spent{};

bool is_raised_by_instruction(const siginfo_t& signal) { return signal.si_code > 0; }

bool has_flag(const struct sigaction& action, unsigned flag) {
  return (static_cast<unsigned>(action.sa_flags) & flag) != 0;
}

// What the system would block while `handler` runs.
sigset_t mask_for(const struct sigaction& handler, int number, const ucontext_t& interrupted) {
  sigset_t mask = handler.sa_mask;
  for (int other = 1; other < NSIG; ++other)
    if (sigismember(&interrupted.uc_sigmask, other) == 1) sigaddset(&mask, other);
  if (!has_flag(handler, SA_NODEFER)) sigaddset(&mask, number);
  return mask;
}

bool has_moved_to_signal_stack(const ucontext_t& interrupted) {
  const auto is_on_it = [&](std::uintptr_t address) {
    return address - reinterpret_cast<std::uintptr_t>(interrupted.uc_stack.ss_sp) <
           interrupted.uc_stack.ss_size;
  };
  return is_on_it(reinterpret_cast<std::uintptr_t>(&interrupted)) &&
         !is_on_it(static_cast<std::uintptr_t>(interrupted.uc_mcontext.gregs[REG_RSP]));
}

// A handler without SA_ONSTACK expects the interrupted code's stack, and may need more room than the signal
// stack has. So the frame that the system has made for our handler is copied there, and our handler returns
// into the earlier one. That finds all as if the system had called it: it can unwind, jump away or return.
SHEAF_UNWATCHED void continue_on_interrupted_stack(const struct sigaction& handler, siginfo_t* signal,
                                                   ucontext_t& context, const sigset_t& mask) {
  constexpr greg_t red_zone = 128;
  constexpr greg_t state_alignment = 64; // of the saved vector registers
  constexpr greg_t direction_flag = 0x400;
  auto& registers = context.uc_mcontext.gregs;
  // The frame starts with the handler's return address, and ends with the signal stack.
  const auto first = reinterpret_cast<greg_t>(&context) - greg_t{sizeof(void*)};
  const auto end =
      reinterpret_cast<greg_t>(context.uc_stack.ss_sp) + static_cast<greg_t>(context.uc_stack.ss_size);
  const greg_t shift = (registers[REG_RSP] - red_zone - end) & -state_alignment;
  for (greg_t byte = first; byte < end; ++byte)
    *reinterpret_cast<volatile char*>(byte + shift) = *reinterpret_cast<const char*>(byte);
  const auto moved = [shift]<class Part>(Part* part) {
    return reinterpret_cast<Part*>(reinterpret_cast<greg_t>(part) + shift);
  };
  if (context.uc_mcontext.fpregs != nullptr)
    moved(&context)->uc_mcontext.fpregs = moved(context.uc_mcontext.fpregs);

  registers[REG_RIP] = reinterpret_cast<greg_t>(handler.sa_sigaction);
  registers[REG_RSP] = first + shift;
  registers[REG_RDI] = signal->si_signo;
  registers[REG_RSI] = reinterpret_cast<greg_t>(moved(signal));
  registers[REG_RDX] = reinterpret_cast<greg_t>(moved(&context));
  registers[REG_EFL] &= ~direction_flag;
  context.uc_mcontext.fpregs = nullptr; // a handler starts with the default floating-point state
  // The system's mask is one word; the C library's longer type overlaps what follows it in the frame.
  context.uc_sigmask.__val[0] = mask.__val[0];
}

// Does what the system would have done if our handler had never been installed.
void pass_signal_on(int number, siginfo_t* signal, ucontext_t& context) {
  const auto index = static_cast<std::size_t>(number);
  const struct sigaction& earlier = earlier_actions[index];
  if (earlier.sa_handler == SIG_IGN && !is_raised_by_instruction(*signal)) return;
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN ||
      (has_flag(earlier, SA_RESETHAND) && is_spent[index].exchange(true))) {
    std::signal(number, SIG_DFL);
    // An instruction raises its signal again when this handler returns.
    if (!is_raised_by_instruction(*signal)) raise(number);
    return;
  }
  const sigset_t mask = mask_for(earlier, number, context);
  if (!has_flag(earlier, SA_ONSTACK) && has_moved_to_signal_stack(context))
    return continue_on_interrupted_stack(earlier, signal, context, mask);
  pthread_sigmask(SIG_SETMASK, &mask, nullptr); // until this handler returns
  if (has_flag(earlier, SA_SIGINFO))
    earlier.sa_sigaction(number, signal, &context);
  else
    earlier.sa_handler(number);
}

void on_fault_signal(int number, siginfo_t* signal, void* context) {
  auto& registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  void* rescue = is_raised_by_instruction(*signal)
                     ? kernel_fault_handler(*signal, reinterpret_cast<void*>(registers[REG_RIP]))
                     : nullptr;
  if (rescue == nullptr) {
    pass_signal_on(number, signal, *static_cast<ucontext_t*>(context));
    return;
  }
  registers[REG_RSP] = reinterpret_cast<greg_t>(rescue);
  registers[REG_RIP] = reinterpret_cast<greg_t>(&sheaf_continue_context);
}

} // namespace

void catch_faults(fault_handler handler) {
  kernel_fault_handler = handler;
  for (const int number : fault_signals) {
    struct sigaction& earlier = earlier_actions[static_cast<std::size_t>(number)];
    sigaction(number, nullptr, &earlier);
    struct sigaction action{};
    action.sa_sigaction = on_fault_signal;
    // The system decides from our flags whether an interrupted call starts again.
    const bool restarts = has_flag(earlier, SA_RESTART) || earlier.sa_handler == SIG_IGN;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | (restarts ? SA_RESTART : 0);
    sigaction(number, &action, nullptr);
  }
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
