#include "graph/work.hpp"

#include <array>

namespace sheaf::graph {
namespace {

node_type node_type_of(sched::operation kind) {
  switch (kind) {
  case sched::operation::kernel: return node_type::kernel;
  case sched::operation::copy: return node_type::memcpy;
  case sched::operation::memset: return node_type::memset;
  case sched::operation::fill: return node_type::memfill;
  case sched::operation::prefetch: return node_type::prefetch;
  case sched::operation::advise: return node_type::memadvise;
  case sched::operation::barrier: return node_type::ext_oneapi_barrier;
  case sched::operation::host_task: return node_type::host_task;
  case sched::operation::native: return node_type::native_command;
  default: return node_type::empty;
  }
}

} // namespace

work::work(const sched::command_group& group)
    : type(node_type_of(group.kind)), kind(group.kind), uses_interop(group.uses_interop),
      has_fixed_shape(group.has_fixed_shape), dimensions(group.dimensions), command(group.command),
      sequence(group.sequence), bytes(group.bytes.data(), group.bytes.data() + group.bytes.size()),
      kernel(group.kernel), unloadable(group.unloadable), scratch(group.scratch),
      accessor_offsets(group.accessor_offsets.begin(), group.accessor_offsets.end()),
      requirements(group.requirements.begin(), group.requirements.end()), host_function(group.host_function),
      epilogue(group.epilogue) {}

void work::restore(sched::command_group& group) const {
  group.kind = kind;
  group.uses_interop = uses_interop;
  group.command = command;
  group.sequence = sequence;
  // Only scratch space is written into a group's bytes, and the scheduler is asked for none.
  group.bytes.borrow({const_cast<std::byte*>(bytes.data()), bytes.size()});
  group.kernel = kernel;
  group.unloadable = unloadable;
  group.requirements.assign(requirements.begin(), requirements.end());
  group.host_function = host_function;
}

abi::command work::resolved_command() const noexcept {
  abi::command resolved = command;
  if (resolved.kind == abi::command_kind::launch) resolved.launch.arguments = bytes.data();
  if (resolved.kind == abi::command_kind::fill) resolved.fill.pattern = bytes.data();
  return resolved;
}

bool does_nothing(const work& does) {
  return does.command.kind == abi::command_kind::empty && does.sequence == nullptr && !does.host_function &&
         does.requirements.empty();
}

buffer_owners owners_of(std::span<const sched::requirement> requirements) {
  buffer_owners owners;
  for (const sched::requirement& access : requirements) owners.push_back(access.target->owner.lock());
  return owners;
}

void merge_requirements(std::vector<sched::requirement>& requirements) {
  std::ranges::sort(requirements, {}, [](const sched::requirement& access) { return access.target.get(); });
  std::vector<sched::requirement> merged;
  for (const sched::requirement& access : requirements) {
    if (merged.empty() || merged.back().target != access.target) merged.push_back(access);
    merged.back().writes |= access.writes;
    merged.back().needs_contents |= access.needs_contents;
  }
  requirements = std::move(merged);
}

std::string_view name_of(node_type type) noexcept {
  static constexpr std::array names = {"empty",          "subgraph",     "kernel",    "memcpy",  "memset",
                                       "memfill",        "prefetch",     "memadvise", "barrier", "host_task",
                                       "native_command", "async_malloc", "async_free"};
  static_assert(names.size() == static_cast<std::size_t>(node_type::async_free) + 1);
  return names[static_cast<std::size_t>(type)];
}

std::vector<sched::requirement> blueprint::requirements() const {
  std::vector<sched::requirement> all;
  for (const step& each : steps)
    all.insert(all.end(), each.does->requirements.begin(), each.does->requirements.end());
  merge_requirements(all);
  return all;
}

} // namespace sheaf::graph
