// Which tunings of a variant are worth a race.
#pragma once

#include "cuda/variants/launch_facts.hpp"

#include <sheaf/plugin.hpp>

namespace sheaf::plugin::cuda {

// Of the kernel as it is.
struct launch_profile {
  std::uint64_t groups;
  std::uint32_t group_size;
  std::uint32_t registers;
  std::uint32_t resident_blocks;
  double microseconds;
  bool can_join_groups;
};

// The first keeps as many blocks resident as there are now.
std::vector<tuning> tunings_for(const launch_profile& launch, const abi::device_info& card);

} // namespace sheaf::plugin::cuda
