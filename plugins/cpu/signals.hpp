// Turns the signals that a faulty kernel raises into errors of its launch.
#pragma once

#include <csignal>
#include <cstddef>
#include <span>

namespace sheaf::plugin::cpu {

// Runs in the signal handler. Gives the context to continue in, or null if this thread is not inside
// a kernel; the signal then goes to whatever handled it before, with that handler's flags and mask.
using fault_handler = void* (*)(const siginfo_t& signal, void* instruction);

// For the whole process. Call it once.
void catch_faults(fault_handler handler);

// Keeps all other signals from the calling thread, so that the program's own threads get them.
void block_asynchronous_signals();

// Lets this thread handle a stack overflow, unless it already can.
class signal_stack {
public:
  explicit signal_stack(std::span<std::byte> memory);
  signal_stack(const signal_stack&) = delete;
  signal_stack& operator=(const signal_stack&) = delete;
  ~signal_stack();

private:
  void* memory_;
};

} // namespace sheaf::plugin::cpu
