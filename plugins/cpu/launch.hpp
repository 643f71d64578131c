// Divides a launch among threads.
#pragma once

#include "common/table.hpp"
#include "cpu/thread_pool.hpp"

#include <barrier>
#include <sheaf/cpu_kernel.hpp>

#include <limits>

namespace sheaf::plugin::cpu {

// What a launch command names.
class launchable : public abi::kernel_object {
public:
  explicit launchable(std::uint32_t argument_alignment) : argument_alignment{argument_alignment} {}
  virtual ~launchable() = default;

  virtual void check(const abi::launch_command& launch) const = 0;
  // Returns when the whole launch has run. Throws if the kernel faults.
  virtual void run(const abi::launch_command& launch, origin from) = 0;

  const std::uint32_t argument_alignment;

protected:
  // Calls `run_units(begin, end)` for pieces of [0, units), on other threads too if that is worth it.
  void divide(std::uint64_t units, std::uint64_t unit_items, origin from,
              const std::function<void(std::uint64_t, std::uint64_t)>& run_units);

private:
  // What an item cost last time. Only a measurement tells a small launch from a short one.
  std::atomic<float> cycles_per_item_{std::numeric_limits<float>::infinity()};
};

class kernel final : public launchable {
public:
  kernel(abi::cpu_entry entry, const abi::entry_view& description);

  void max_resident_groups(std::uint32_t group_size, std::uint32_t local_size, std::uint32_t* count) const;
  void check(const abi::launch_command& launch) const override;
  void run(const abi::launch_command& launch, origin from) override;
  // Runs the launch's items or work-groups [begin, end) on this thread.
  void run_part(const abi::launch_command& launch, std::uint64_t begin, std::uint64_t end,
                std::barrier<>* root = nullptr) const;

  const abi::kernel_info info;

private:
  void run_together(const abi::launch_command& launch) const;

  abi::cpu_entry entry_;
  bool runs_one_item_;
};

} // namespace sheaf::plugin::cpu
