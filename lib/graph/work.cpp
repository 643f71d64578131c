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

work::work(const sched::command_group& submission) : type(node_type_of(submission.kind)) {
  assign_but_bytes(submission);
  bytes.assign(submission.bytes.data(), submission.bytes.data() + submission.bytes.size());
}

void work::restore(sched::command_group& submission) const {
  submission.assign_but_bytes(*this);
  // The plan has seen to these two: the address of its partials is in the bytes, and the epilogue is a piece.
  submission.partials = {};
  submission.epilogue = nullptr;
  // The scheduler writes to a command's bytes only to give it partials.
  submission.bytes.borrow({const_cast<std::byte*>(bytes.data()), bytes.size()});
}

bool does_nothing(const work& does) {
  return does.command.kind == abi::command_kind::empty && does.sequence == nullptr && !does.host_function &&
         does.requirements.empty() && does.branch == nullptr;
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
