// What one node does, and a whole graph of such work. A modifiable graph and its executables share each
// node's work, so it is never changed: an update makes a new one.
#pragma once

#include "graph/node_order.hpp"
#include "sched/command_group.hpp"

#include <sycl/ext/oneapi/experimental/graph/common.hpp>

namespace sheaf::graph {

using sycl::ext::oneapi::experimental::node_type;
using index_list = boost::container::small_vector<node_index, 2>;

struct blueprint;
struct work;
class destruction_callbacks;
class owned_block;

// What ext_sheaf_graph_while and ext_sheaf_graph_if run.
struct conditional {
  std::shared_ptr<const blueprint> body;
  const int* condition = nullptr;
  bool repeats = false;
};

// What a launch that stands for several commands needs.
struct fused_work {
  std::shared_ptr<void> code;
  std::vector<std::shared_ptr<const work>> members;
};

// A command group's payload, kept for replays. Its dependencies have become the graph's edges.
struct work
    : sched::payload<std::vector<std::byte>, std::vector<std::uint32_t>, std::vector<sched::requirement>> {
  work() = default;
  // A sub-graph or an allocation gives empty work, for the caller to complete.
  explicit work(const sched::command_group& submission);

  // Makes `submission` a submission of this work, which it borrows the bytes from.
  void restore(sched::command_group& submission) const;
  // What the work needs of a library that may be closed: its kernel or its device_global. May be null.
  const program::unloadable* library_use() const noexcept {
    return kernel != nullptr ? kernel.get() : unloadable.get();
  }

  node_type type = node_type::empty;
  std::shared_ptr<const blueprint> child;    // of a sub-graph; `requirements` then has those of all its steps
  std::shared_ptr<owned_block> memory;       // of async_malloc and async_free
  std::shared_ptr<const conditional> branch; // `requirements` then has those of its body
  std::shared_ptr<const fused_work> fused;
};

using work_ref = std::shared_ptr<const work>;
using callback_list = std::vector<std::shared_ptr<destruction_callbacks>>;

// True if a node with this work only passes the order on.
bool does_nothing(const work& does);

// Shares in the handles of buffers. Whoever drops a buffer's last one writes it back to the user's memory. So
// `work` holds none: a run in flight may keep it on a worker thread after the user's graph has gone, when a
// write-back would come too late.
using buffer_owners = std::vector<std::shared_ptr<void>>;
buffer_owners owners_of(std::span<const sched::requirement> requirements);

// Leaves one requirement for each buffer or sub-buffer, which writes or needs contents if any of its own did.
void merge_requirements(std::vector<sched::requirement>& requirements);

std::string_view name_of(node_type type) noexcept;

template <typename List> void sort_and_unique(List& list) {
  if (list.size() < 2) return;
  std::sort(list.begin(), list.end());
  list.erase(std::unique(list.begin(), list.end()), list.end());
}

// A snapshot of a graph, which later changes to that graph do not reach. Its steps are the nodes, with those
// of sub-graphs inlined, in an order in which they can run.
struct blueprint {
  struct step {
    work_ref does;
    index_list predecessors; // earlier steps, sorted
  };

  // Of all steps, merged.
  std::vector<sched::requirement> requirements() const;

  std::uint64_t graph_id = 0; // of the builder that it was taken from
  std::vector<step> steps;
  std::vector<node_index> step_of_node;    // for a sub-graph, the step that ends it
  sched::ticket_list outside_dependencies; // ordinary events, which every replay follows
  callback_list callbacks;                 // of the builder, and of its sub-graphs
};

} // namespace sheaf::graph
