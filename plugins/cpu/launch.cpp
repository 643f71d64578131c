#include "cpu/launch.hpp"

#include "common/command_shape.hpp"
#include "cpu/device.hpp"
#include "cpu/fiber.hpp"
#include "support/arithmetic.hpp"

#include <x86intrin.h>

#include <future>

namespace sheaf::plugin::cpu {
namespace {

// About ten microseconds: a shorter launch ends before other threads could help.
constexpr float cycles_worth_sharing = 25'000;
// A launch that was short last time runs this fraction first, in case its arguments make it long now.
constexpr std::uint64_t trial_fraction = 16;
// More pieces even out the threads' loads, but shorter ones move too many cache lines between them.
constexpr float fewest_pieces_per_thread = 3, most_pieces_per_thread = 16, cycles_worth_a_piece = 20'000;
// What a piece costs beside its items: the call, and cache lines that other threads held.
constexpr float cycles_per_piece = 500;
// Pieces of a range that are multiples of this keep vector loops whole and cache lines unshared.
constexpr std::uint64_t whole_vectors = 64;
// A shorter piece of a range would run its items one by one.
constexpr std::uint64_t one_vector = 16;

std::uint64_t piece_size(std::uint64_t units, std::uint64_t pieces, std::uint64_t least) {
  const std::uint64_t size = divide_up(units, pieces);
  return round_up(size, size < whole_vectors ? least : whole_vectors);
}

} // namespace

kernel::kernel(abi::cpu_entry entry, const abi::entry_view& description)
    : launchable{std::clamp(description.argument_alignment, 1U, abi::max_argument_alignment)},
      info{abi::max_group_size, 0, description.resources.static_local_memory,
           description.resources.private_memory},
      entry_{entry}, runs_one_item_{(description.resources.flags & abi::entry_runs_one_item) != 0} {
  if (info.static_local_memory > abi::max_static_local_memory)
    fail(abi::status::out_of_memory, "the kernel declares {} bytes of local memory; the limit is {}",
         info.static_local_memory, abi::max_static_local_memory);
}

void kernel::max_resident_groups(std::uint32_t group_size, std::uint32_t local_size,
                                 std::uint32_t* count) const {
  *count = group_size <= info.max_group_size && local_size <= local_memory_size ? 1 : 0;
}

void kernel::check(const abi::launch_command& launch) const {
  const abi::device_info& limits = *device::instance().describe();
  if (has_groups(launch)) check_groups(launch, limits, info.max_group_size);
  check_local_memory(launch.local_memory_size, limits);
  std::int64_t units = 1;
  for (const std::uint64_t extent : launch.extent)
    if (__builtin_mul_overflow(units, extent, &units))
      fail(abi::status::invalid_launch, "a launch of {} by {} by {} exceeds the limit of 2^63 - 1",
           launch.extent[2], launch.extent[1], launch.extent[0]);
}

void kernel::run_part(const abi::launch_command& launch, std::uint64_t begin, std::uint64_t end,
                      std::barrier<>* root) const {
  abi::cpu_work work{};
  for (unsigned axis = 0; axis < abi::axes; ++axis) {
    work.extent[axis] = launch.extent[axis];
    work.group_size[axis] = std::max(launch.group_size[axis], 1U);
  }
  work.begin = begin;
  work.end = end;
  const std::uint64_t unit_items = has_groups(launch) ? items_per_group(launch) : 1;
  run_share({entry_, launch.arguments, runs_one_item_,
             info.private_memory * round_up(unit_items, whole_vectors), root, launch.local_memory_size},
            work);
}

// The pool's threads may be busy with other streams, so each group gets one of its own.
void kernel::run_together(const abi::launch_command& launch) const {
  const std::uint64_t groups = saturated_product(launch.extent);
  std::barrier<> root(static_cast<std::ptrdiff_t>(groups));
  std::vector<std::future<void>> running; // each waits for its thread, also if another has failed
  running.reserve(groups);
  // However a group ends, or fails to start, no other may wait for it.
  const auto leave = [](std::barrier<>* left) { left->arrive_and_drop(); };
  using membership = std::unique_ptr<std::barrier<>, decltype(leave)>;
  std::vector<membership> members(groups);
  for (membership& each : members) each.reset(&root);
  for (std::uint64_t group = 0; group < groups; ++group)
    running.push_back(std::async(
        std::launch::async, [&, group](membership own) { run_part(launch, group, group + 1, own.get()); },
        std::move(members[group])));
  for (std::future<void>& each : running) each.get();
}

void kernel::run(const abi::launch_command& launch, origin from) {
  if ((launch.flags & abi::launch_is_cooperative) != 0 && saturated_product(launch.extent) > 1)
    return run_together(launch);
  divide(launch.extent[0] * launch.extent[1] * launch.extent[2],
         has_groups(launch) ? items_per_group(launch) : 1, from,
         [this, &launch](std::uint64_t begin, std::uint64_t end) { run_part(launch, begin, end); });
}

void launchable::divide(std::uint64_t units, std::uint64_t unit_items, origin from,
                        const std::function<void(std::uint64_t, std::uint64_t)>& run_units) {
  thread_pool& pool = thread_pool::instance();
  if (units == 1 || pool.width() == 1) {
    run_units(0, units);
    return;
  }

  const auto cycles_of = [](const auto& action) {
    const std::uint64_t start = __rdtsc();
    action();
    return static_cast<float>(__rdtsc() - start);
  };
  const float items = static_cast<float>(units) * static_cast<float>(unit_items);
  const float expected = cycles_per_item_.load(std::memory_order_relaxed) * items;
  bool is_short = expected < cycles_worth_sharing;
  const std::uint64_t least = unit_items == 1 && units >= one_vector * pool.width() ? one_vector : 1;
  std::uint64_t done = 0;
  float cycles = 0;
  if (is_short) {
    done = piece_size(units, trial_fraction, least);
    cycles = cycles_of([&] { run_units(0, done); });
    is_short = cycles < cycles_worth_sharing;
  }
  if (is_short) {
    cycles += cycles_of([&] { run_units(done, units); });
  } else {
    // Only time inside the kernel counts, or the cost of sharing would keep a short launch shared.
    std::atomic<float> shared_cycles{0};
    const auto run_piece = [&](std::uint64_t begin, std::uint64_t end) {
      const float spent = cycles_of([&] { run_units(begin, end); }) - cycles_per_piece;
      if (spent > 0) shared_cycles.fetch_add(spent, std::memory_order_relaxed);
    };
    const float worth = std::max(expected, cycles * trial_fraction) / cycles_worth_a_piece / pool.width();
    const auto pieces_per_thread =
        static_cast<std::uint64_t>(std::clamp(worth, fewest_pieces_per_thread, most_pieces_per_thread));
    pool.share(from, done, units, piece_size(units, pool.width() * pieces_per_thread, least), run_piece);
    cycles += shared_cycles;
  }
  cycles_per_item_.store(cycles / items, std::memory_order_relaxed);
}

} // namespace sheaf::plugin::cpu
