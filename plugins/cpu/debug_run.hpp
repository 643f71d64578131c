// One thread's share of a launch of a debug form (<sheaf/cpu_debug.hpp>): what its services and the scheduler
// keep beyond that of an ordinary kernel.
#pragma once

#include "cpu/fiber.hpp"
#include "cpu/item_stacks.hpp"
#include "cpu/kernel_checks.hpp"
#include "cpu/local_blocks.hpp"

#include <exception>

namespace sheaf::plugin::cpu {

class debug_run {
public:
  // It may give `work` other local memory.
  debug_run(const abi::debug_kernel& kernel, const kernel_call& call, abi::cpu_work& work,
            item_stacks& stacks);
  debug_run(const debug_run&) = delete;
  debug_run& operator=(const debug_run&) = delete;
  ~debug_run();

  // The item keeps this stack until end_item.
  item_stack& give_turn(fiber& item, std::uint32_t rank);
  void end_item();
  const item_stack& stack() const { return *stacks_by_rank_[rank_]; }
  std::uint32_t rank() const { return rank_; }

  // Runs one item of an nd_range kernel, or all the share's items of any other.
  static void entry(const void* arguments, const abi::cpu_work* work);

  const abi::debug_kernel& kernel;
  const void* const arguments;
  local_blocks local_memory;
  std::optional<kernel_checks> checks;
  std::exception_ptr failure; // of a service, which cannot throw through the kernel

private:
  item_stacks& stacks_;
  std::vector<item_stack*> stacks_by_rank_;
  abi::cpu_item* item_ = nullptr;
  std::uint32_t rank_ = 0;
};

// One of the services of cpu_debug.hpp, or null.
void* find_debug_service(std::string_view name);

} // namespace sheaf::plugin::cpu
