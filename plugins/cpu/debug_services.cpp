// What a debug form calls for its builtins. These run on the item's stack.
#include "cpu/context_switch.hpp"
#include "cpu/debug_run.hpp"

#include <emmintrin.h>

namespace sheaf::plugin::cpu {
namespace {
namespace debug_services {

debug_run& run() { return *running_debug_form(); }
const abi::cpu_work& work() { return *running_item().work; }

// Kernels have no exceptions, so one ends the launch from here.
template <class Action> void or_fault(const Action& action) {
  try {
    return action();
  } catch (...) {
    run().failure = std::current_exception();
  }
  suspend_item(item_state::faulted);
}

template <class Check> void if_checked(const Check& check) {
  if (std::optional<kernel_checks>& checks = run().checks) or_fault([&] { check(*checks); });
}

SHEAF_UNWATCHED bool is_running() { return running_debug_form() != nullptr; }

unsigned valid(unsigned axis) { return std::min(axis, abi::axes - 1); }
std::size_t local_id(unsigned axis) { return running_item().local_id[valid(axis)]; }
std::size_t local_size(unsigned axis) { return work().group_size[valid(axis)]; }
std::size_t group_id(unsigned axis) { return running_item().group_id[valid(axis)]; }
std::size_t group_count(unsigned axis) { return work().extent[valid(axis)]; }
std::uint32_t lane_id() { return run().rank() % abi::sub_group_size; }
std::uint32_t running_lanes() { return 1U << lane_id(); }

void group_barrier() { suspend_item(item_state::at_group_barrier); }
void root_barrier() { suspend_item(item_state::at_root_barrier); }
void yield() { suspend_item(item_state::yielding); }
template <item_state Barrier> void lane_barrier(std::uint32_t members) { suspend_item(Barrier, members); }

// Every lane publishes a value; between two barriers, `read` may look at those of its sub-group.
template <class Read>
std::uint32_t exchange(item_state barrier, std::uint32_t members, std::uint32_t value, const Read& read) {
  std::uint32_t& own = work().exchange[run().rank()];
  own = value;
  suspend_item(barrier, members);
  const std::uint32_t result = read(&own - lane_id());
  suspend_item(barrier, members);
  own = 0; // a lane that has returned casts no vote
  return result;
}

enum class shuffle_mode : std::uint32_t { index, up, down, butterfly };

std::uint32_t source_lane(shuffle_mode mode, std::uint32_t operand, std::uint32_t width) {
  const std::uint32_t lane = lane_id(), amount = operand % abi::sub_group_size, first = lane & ~(width - 1);
  if (mode == shuffle_mode::butterfly) return lane ^ amount;
  if (mode == shuffle_mode::index) return first | (amount & (width - 1));
  const std::uint32_t source = mode == shuffle_mode::up ? lane - amount : lane + amount;
  return source - first < width ? source : lane;
}

template <item_state Barrier>
std::uint32_t shuffle(shuffle_mode mode, std::uint32_t members, std::uint32_t value, std::uint32_t operand,
                      std::uint32_t width) {
  return exchange(Barrier, members, value,
                  [&](const std::uint32_t* lanes) { return lanes[source_lane(mode, operand, width)]; });
}

template <item_state Barrier> std::uint32_t ballot(std::uint32_t members, bool vote) {
  return exchange(Barrier, members, vote ? 1 : 0, [&](const std::uint32_t* lanes) {
    std::uint32_t votes = 0;
    for (std::uint32_t lane = 0; lane < abi::sub_group_size; ++lane)
      votes |= (lanes[lane] != 0 ? 1U : 0U) << lane;
    return votes & members;
  });
}

void fence(int order, std::uint32_t /*scope*/) {
  if (order == __ATOMIC_RELAXED) return;
  _mm_mfence();
  if_checked([&](kernel_checks& checks) {
    checks.note_fence(order != __ATOMIC_RELEASE, order >= __ATOMIC_RELEASE);
  });
}

void* local_memory() { return work().local_memory; }
void* collective_memory(std::size_t /*size*/, std::size_t /*alignment*/) { return work().collective_memory; }

void* static_local_memory(std::size_t size, std::size_t alignment, const void* site) {
  void* memory = nullptr;
  or_fault([&] { memory = run().local_memory.find_or_add(site, size, alignment); });
  return memory;
}

void* hook_local_accessor(void* first, const std::uint32_t* extents, int dimensions, std::size_t size) {
  if ((run().kernel.flags & abi::debug_separates_accessors) == 0) return first;
  for (const std::uint32_t extent : std::span{extents, static_cast<std::size_t>(dimensions)}) size *= extent;
  return static_local_memory(size, abi::cpu_memory_alignment, first);
}

void share(const std::byte* variable, std::size_t size) {
  or_fault([&] { run().local_memory.add_borrowed({variable, size}); });
}
void unshare(const void* variable) { run().local_memory.remove_borrowed(variable); }

const void* specialization_constant(std::uint32_t host_symbol) {
  for (const abi::debug_constant& constant : std::span{run().kernel.constants, run().kernel.constant_count})
    if (constant.host_symbol == host_symbol)
      return static_cast<const std::byte*>(run().arguments) + constant.offset;
  return nullptr;
}

// A lane that may pause while it holds a lock must also pause while it spins, so atomics are steps too.
void access(const void* address, std::size_t size, std::uint32_t kinds, const abi::debug_site* site) {
  const debug_run& own = run();
  const bool is_local = own.local_memory.holds(address);
  const bool may_signal = (kinds & (abi::debug_is_atomic | abi::debug_is_volatile)) != 0;
  if (!is_local && !may_signal) return;
  if ((own.kernel.flags & (abi::debug_keeps_lockstep | abi::debug_is_hierarchical)) ==
          abi::debug_keeps_lockstep &&
      (may_signal || (kinds & abi::debug_reads) != 0))
    suspend_item(item_state::at_lane_step);
  if_checked([&](kernel_checks& checks) { checks.check_access(address, size, kinds, site, is_local); });
}

void enter(const abi::debug_site* site) {
  if_checked([&](kernel_checks& checks) { checks.enter(site); });
}
void leave() {
  if_checked([](kernel_checks& checks) { checks.leave(); });
}
void cross_scope() {
  if_checked([](kernel_checks& checks) { checks.cross_scope(); });
}
void hook_index(std::size_t index, std::size_t extent, int dimension) {
  if_checked([&](const kernel_checks& checks) { checks.check_index(index, extent, dimension); });
}
void hook_item(std::size_t rank, const std::size_t* local, const std::size_t* group) {
  if_checked([&](kernel_checks& checks) { checks.start_scope_item(rank, local, group); });
}

void* find(std::string_view name) {
  const auto address = [](auto* function) { return reinterpret_cast<void*>(function); };
  constexpr item_state whole = item_state::at_sub_group_barrier, part = item_state::at_part_barrier;
  const std::pair<std::string_view, void*> services[] = {
      {"is_running", address(is_running)},
      {"local_id", address(local_id)},
      {"local_size", address(local_size)},
      {"group_id", address(group_id)},
      {"group_count", address(group_count)},
      {"lane_id", address(lane_id)},
      {"running_lanes", address(running_lanes)},
      {"group_barrier", address(group_barrier)},
      {"root_barrier", address(root_barrier)},
      {"yield", address(yield)},
      {"sub_group_barrier", address(lane_barrier<whole>)},
      {"shuffle", address(shuffle<whole>)},
      {"ballot", address(ballot<whole>)},
      {"part_barrier", address(lane_barrier<part>)},
      {"part_shuffle", address(shuffle<part>)},
      {"part_ballot", address(ballot<part>)},
      {"fence", address(fence)},
      {"local_memory", address(local_memory)},
      {"collective_memory", address(collective_memory)},
      {"static_local_memory", address(static_local_memory)},
      {"space_of", find_service("__sheaf_cpu_address_space")},
      {"share", address(share)},
      {"unshare", address(unshare)},
      {"specialization_constant", address(specialization_constant)},
      {"access", address(access)},
      {"enter", address(enter)},
      {"leave", address(leave)},
      {"begin_items", address(cross_scope)},
      {"end_items", address(cross_scope)},
      {"hook_index", address(hook_index)},
      {"hook_item", address(hook_item)},
      {"hook_local_accessor", address(hook_local_accessor)},
  };
  for (const auto& [known, service] : services)
    if (known == name) return service;
  return nullptr;
}

} // namespace debug_services
} // namespace

void* find_debug_service(std::string_view name) {
  return name.starts_with(abi::debug_service_prefix)
             ? debug_services::find(name.substr(abi::debug_service_prefix.size()))
             : nullptr;
}

} // namespace sheaf::plugin::cpu
