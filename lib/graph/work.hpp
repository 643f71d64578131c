// What one node does. Graphs and executables share it and never change it: an update makes a new one.
#pragma once

#include "graph/node_order.hpp"
#include "sched/command_group.hpp"

#include <sycl/ext/oneapi/experimental/graph/common.hpp>

namespace sheaf::graph {

using sycl::ext::oneapi::experimental::node_type;
using index_list = boost::container::small_vector<node_index, 2>;

struct blueprint;
class owned_block;

// A command group without its dependencies, and far smaller. See sched::command_group for the members.
struct work {
  work() = default;
  // A composite group gives empty work, for the caller to complete.
  explicit work(const sched::command_group& group);

  // The group borrows from this.
  void restore(sched::command_group& group) const;
  // It points into this.
  abi::command resolved_command() const noexcept;
  // Its kernel or its device_global, if it has one.
  const program::unloadable* library_use() const noexcept {
    return kernel != nullptr ? kernel.get() : unloadable.get();
  }

  node_type type = node_type::empty;
  sched::operation kind = sched::operation::empty;
  bool uses_interop = false;
  bool has_fixed_shape = false;
  int dimensions = 0;
  abi::command command{};
  std::shared_ptr<const std::vector<abi::command>> sequence;
  std::vector<std::byte> bytes;
  std::shared_ptr<const program::loaded_kernel> kernel;
  std::shared_ptr<const program::unloadable> unloadable;
  sched::scratch_request scratch;
  std::vector<std::uint32_t> accessor_offsets;
  std::vector<sched::requirement> requirements;
  std::function<void(const sched::host_call&)> host_function;
  std::function<void()> epilogue;

  std::shared_ptr<const blueprint> child; // of a sub-graph, whose requirements are gathered above
  std::shared_ptr<owned_block> memory;    // of async_malloc and async_free
};

using work_ref = std::shared_ptr<const work>;

bool does_nothing(const work& does);

// Holding these keeps buffers alive; the last one to go writes its buffer back. Work does not hold them
// itself, as it may outlive its graph on a worker thread, where a write-back would come too late.
using buffer_owners = std::vector<std::shared_ptr<void>>;
buffer_owners owners_of(std::span<const sched::requirement> requirements);

// Leaves one requirement for each buffer, covering all that there were for it.
void merge_requirements(std::vector<sched::requirement>& requirements);

std::string_view name_of(node_type type) noexcept;

template <typename List> void sort_and_unique(List& list) {
  if (list.size() < 2) return;
  std::sort(list.begin(), list.end());
  list.erase(std::unique(list.begin(), list.end()), list.end());
}

// A graph as it was at one moment, with its sub-graphs inlined, in an order in which it can run.
struct blueprint {
  struct step {
    work_ref does;
    index_list predecessors; // earlier steps, sorted
  };

  std::vector<sched::requirement> requirements() const;

  std::uint64_t graph_id = 0;
  std::vector<step> steps;
  std::vector<node_index> step_of_node;
  sched::ticket_list outside_dependencies; // ordinary events, which every replay follows
};

} // namespace sheaf::graph
