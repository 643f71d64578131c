// The nodes and edges of a modifiable graph. Each sycl node handle owns a share of the builder, so the
// builder may outlive the command_graph that made it. Thread-safe.
#pragma once

#include "backend/context.hpp"
#include "graph/topology.hpp"

#include <unordered_map>

namespace sheaf::graph {

class builder;

// The device and context that a graph is made for.
struct graph_device {
  // Throws errc::invalid unless both are the graph's. `whose` names their owner in the message: "the queue".
  void require_same(const backend::device& other_device,
                    const std::shared_ptr<backend::context>& other_context, std::string_view whose) const;

  backend::device& device;
  std::shared_ptr<backend::context> context;
};

// A node's work, with shares that keep its buffers from being written back. Once it is in a builder, the
// builder's mutex guards it.
struct held_work {
  held_work() = default;
  explicit held_work(work_ref given) : does(std::move(given)), owners(owners_of(does->requirements)) {}

  void swap(held_work& other) noexcept {
    does.swap(other.does);
    owners.swap(other.owners);
  }

  work_ref does;
  buffer_owners owners;
};

// A command group that is ready to become a node, but has not been added yet.
struct pending_node {
  held_work own;
  index_list follows;         // the nodes whose events it depends on
  sched::ticket_list outside; // the ordinary events that it depends on
};

// What stands behind a dynamic_command_group: the commands among which its nodes can be switched.
struct alternatives {
  builder* graph = nullptr;
  std::vector<pending_node> choices;
  std::size_t active = 0;
};

struct node {
  held_work& current() noexcept { return shared != nullptr ? shared->choices[shared->active].own : own; }

  builder* graph = nullptr;
  node_index index = 0;
  held_work own;
  alternatives* shared = nullptr; // for a node of a dynamic command group, whose `own` is empty
};

class builder : public std::enable_shared_from_this<builder> {
public:
  builder(graph_device where, bool checks_cycles);

  const graph_device& where() const noexcept { return where_; }
  std::uint64_t id() const noexcept { return id_; }
  destruction_callbacks& callbacks() const noexcept { return *callbacks_; }

  // Both put the node behind `follows`, and behind the earlier nodes whose use of a buffer conflicts with its
  // own. They leave all of its predecessors in `follows`.
  node& add(held_work&& own, index_list& follows);
  node& add(alternatives& shared, index_list& follows);
  alternatives& add_alternatives(std::vector<pending_node> choices);
  void make_edge(const node& from, const node& to);
  // Makes every replay wait for an ordinary event.
  void follow_outside(const sched::ticket_ref& event);

  // Throws errc::invalid unless the node is one of this graph's.
  node_index index_of(const node& member) const;
  std::shared_ptr<node> handle(node_index index);
  node_index size() const;
  index_list predecessors(node_index index) const;
  index_list successors(node_index index) const;
  index_list leaves();
  // See topology::surely_reaches.
  bool surely_precedes(node_index first, const index_list& lasts);

  // `owners`, if given, gains shares in the work's buffers, so that an edit cannot end them meanwhile.
  work_ref work_of(node& member, buffer_owners* owners = nullptr) const;
  std::size_t active(const alternatives& shared) const;
  void activate(alternatives& shared, std::size_t index);

  // Replaces the target's work by a copy that `change` has edited. If `change` throws, nothing changes.
  template <typename Change> void edit(held_work& target, Change change) {
    edit_chosen([&]() -> held_work& { return target; }, change);
  }
  template <typename Change> void edit(node& target, Change change) {
    edit_chosen([&]() -> held_work& { return target.current(); }, change);
  }

  // `owners` receives shares in all buffers of the blueprint.
  std::shared_ptr<blueprint> snapshot(buffer_owners& owners);

private:
  // The nodes that the next access to a run of a buffer's bytes must follow.
  struct buffer_frontier {
    index_list writer; // at most one
    index_list readers;
  };

  template <typename Choose, typename Change> void edit_chosen(Choose choose, Change change) {
    buffer_owners replaced; // dropping these may wait for a write-back, so they outlive the lock
    const std::scoped_lock lock(mutex_);
    held_work& target = choose();
    std::shared_ptr<work> edited = copy_for_editing(*target.does);
    change(*edited);
    if (!target.owners.empty() || !edited->requirements.empty())
      replaced = std::exchange(target.owners, owners_of(edited->requirements));
    spare_ = std::exchange(target.does, std::move(edited));
  }

  std::shared_ptr<work> copy_for_editing(const work& original);
  void add_implied(const work& does, index_list& follows) const;
  node& append(const index_list& predecessors);
  void note_accesses(const work& does, node_index by);

  const std::shared_ptr<destruction_callbacks>
      callbacks_; // first, so that they run after the nodes have gone
  const graph_device where_;
  const std::uint64_t id_;
  const bool checks_cycles_;

  mutable std::mutex mutex_; // guards all below
  std::deque<node> nodes_;
  std::deque<alternatives> alternatives_;
  topology edges_;
  std::unordered_map<std::shared_ptr<sched::buffer>, range_map<buffer_frontier>>
      frontiers_; // by whole buffer
  sched::frontier outside_dependencies_;
  work_ref spare_; // the work that the last edit replaced, whose memory the next edit may reuse
};

} // namespace sheaf::graph
