// Moves a thread between two stacks. A context is the stack pointer of code that has been left, with
// its callee-saved registers on top.
#pragma once

#include <sheaf/cpu_kernel.hpp>

// Hides a function from sanitizers. For those whose frames are copied or dropped at will, as on the kernel
// stack, and those that copy frames.
#ifdef __clang__
#define SHEAF_UNWATCHED __attribute__((disable_sanitizer_instrumentation, no_sanitize("address", "thread")))
#else
#define SHEAF_UNWATCHED __attribute__((no_sanitize("address", "thread")))
#endif

extern "C" {

// Saves the caller in `*from`, and calls the entry on the stack that ends at `stack_top`. When the
// entry returns, continues in the context that is in `*from` by then.
void sheaf_start_context(const void* arguments, const sheaf::abi::cpu_work* work, sheaf::abi::cpu_entry entry,
                         void* stack_top, void** from);

// Saves the caller in `*from`, and continues in `to`.
void sheaf_switch_context(void** from, void* to);

// Continues in the context that the stack pointer names. Not to be called: a signal handler returns here.
void sheaf_continue_context();
}
