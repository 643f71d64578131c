// Runs compiled kernels on the calling thread, on a guarded stack of their own.
//
// The stack lets a kernel be left at any point: for good after a fault, or until its turn comes again
// at a barrier. The items of a group take turns on the one stack, and the frames of a suspended item
// are copied aside. An item that never suspends therefore costs a call, a group of any size needs
// one mapping, and sanitizers need not be told, as only code that they do not watch runs there. The items of
// a debug form take the same turns, on stacks of their own.
#pragma once

#include <sheaf/cpu_kernel.hpp>

#include <barrier>
#include <string_view>

namespace sheaf::plugin::cpu {

struct kernel_call {
  abi::cpu_entry entry;
  const void* arguments;
  bool runs_one_item;
  std::uint64_t private_memory_size; // for a whole group
  std::barrier<>* root;              // if each group of the launch has a thread; else null
  std::uint32_t local_memory_size;
};

// Runs the share that `work` describes, with this thread's memory. Throws if the kernel faults.
void run_share(const kernel_call& call, abi::cpu_work work);

// One of the services of cpu_kernel.hpp or cpu_debug.hpp, or null.
void* find_service(std::string_view name);

} // namespace sheaf::plugin::cpu
