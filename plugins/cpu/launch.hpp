// Divides a launch among threads.
#pragma once

#include "common/table.hpp"
#include "cpu/thread_pool.hpp"

#include <sheaf/cpu_kernel.hpp>

#include <limits>

namespace sheaf::plugin::cpu {

class kernel : public abi::kernel_object {
public:
  kernel(abi::cpu_entry entry, const abi::entry_view& description);

  void max_resident_groups(std::uint32_t group_size, std::uint32_t local_size, std::uint32_t* count) const;
  void check(const abi::launch_command& launch) const;
  // Returns when the whole launch has run. Throws if the kernel faults.
  void run(const abi::launch_command& launch, origin from);

  const abi::kernel_info info;
  const std::uint32_t argument_alignment;

private:
  abi::cpu_entry entry_;
  bool runs_one_item_;
  // What an item cost last time. Only a measurement tells a small launch from a short one.
  std::atomic<float> cycles_per_item_{std::numeric_limits<float>::infinity()};
};

} // namespace sheaf::plugin::cpu
