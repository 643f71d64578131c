#include "cuda/variants/tunings.hpp"

#include "support/arithmetic.hpp"

#include <algorithm>

namespace sheaf::plugin::cuda {

std::vector<tuning> tunings_for(const launch_profile& launch, const abi::device_info& card) {
  constexpr std::uint32_t most_resident_blocks = 16; // some cards take no more
  constexpr std::uint32_t registers_that_never_limit = 32;
  constexpr std::uint32_t joined_groups = 4;
  constexpr std::uint64_t many_waves = 8;
  constexpr double brief_block = 0.5; // microseconds of its multiprocessor

  const std::uint64_t queued = divide_up(launch.groups, card.compute_units);
  const auto usual =
      static_cast<std::uint32_t>(std::clamp<std::uint64_t>(queued, 1, std::max(launch.resident_blocks, 1U)));
  std::vector<tuning> fits{{usual, 1}};

  // More blocks hide latency by their number, and fewer by what each can keep in registers.
  const auto room = static_cast<std::uint32_t>(card.max_items_per_compute_unit /
                                               round_up(launch.group_size, abi::sub_group_size));
  const std::uint32_t more = std::min({usual + (usual + 3) / 4, room, std::max(usual, most_resident_blocks)});
  if (launch.registers > registers_that_never_limit && more > usual && queued > usual)
    fits.push_back({more, 1});
  if (usual > 1) fits.push_back({usual * 2 / 3, 1});

  // Starting a block takes longer than a brief one runs.
  if (launch.can_join_groups && queued >= many_waves * usual &&
      launch.microseconds < brief_block * static_cast<double>(queued))
    fits.push_back({usual, joined_groups});
  return fits;
}

} // namespace sheaf::plugin::cuda
