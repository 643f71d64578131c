// What stands behind a modifiable command_graph: turns command groups into nodes, whether they come from
// recording queues or are added explicitly. Queues refer to it weakly, so they stop recording when the
// user's last handle goes. Thread-safe.
#pragma once

#include "graph/owned_memory.hpp"
#include "sched/queue.hpp"

#include <set>
#include <unordered_set>

namespace sheaf::graph {

class recording final : public sched::recorder, public std::enable_shared_from_this<recording> {
public:
  // The predecessors that command_graph::add was given through its properties.
  struct placement {
    index_list follows;
    bool follows_all_leaves = false;
  };

  recording(graph_device where, bool checks_cycles);
  recording(const recording&) = delete;
  recording& operator=(const recording&) = delete;
  ~recording() override;

  // The graph that a submission to the queue would be recorded into, or null.
  static std::shared_ptr<recording> receiving(sched::queue& source, const sched::ticket_list& dependencies);

  builder& nodes() const noexcept { return *nodes_; }

  // If one of the queues is refused, begin and end leave them all as they were.
  void begin(const std::vector<sched::queue*>& sources);
  void end(const std::vector<sched::queue*>& sources);
  void end_all();
  sched::ticket_ref record(sched::queue& source, sched::command_group& submission) override;

  // These throw errc::invalid while a queue is recording.
  void require_idle(std::string_view action);
  node& add(pending_node command, const placement& where);
  node& add(alternatives& shared, const placement& where);
  void make_edge(const node& from, const node& to);

  // Turns a command group into work and dependencies, without adding a node.
  pending_node prepare(const sched::command_group& submission);
  // Memory for an async_malloc that is about to become a node. `source` is its queue, or null for `add`.
  std::shared_ptr<owned_block> allocate(sched::queue* source, const sched::ticket_list& dependencies,
                                        const placement& where, std::size_t size, bool zeroed);

private:
  // What a queue's next command must follow. It outlasts end_recording, so that a later recording continues
  // the queue's order.
  struct queue_order {
    std::optional<node_index> gate; // of an in-order queue its last node; of another its last barrier
    std::set<node_index> leaves;    // of an out-of-order queue: its nodes that none of its own follows
  };
  using queue_key = std::weak_ptr<sched::queue>;

  void start(sched::queue& source);
  void stop(const queue_key& source);
  void release_buffers() noexcept;
  bool is_recording();
  void check_idle(std::string_view action);
  void place(const placement& where, index_list& follows);
  void sort_dependencies(const sched::ticket_list& dependencies, pending_node& into) const;
  pending_node make_pending_node(const sched::command_group& submission) const;
  node& commit(pending_node& command);

  const std::shared_ptr<builder> nodes_;

  std::mutex mutex_; // guards all below; comes before the mutexes of the builder and of queues
  std::set<queue_key, std::owner_less<>> sources_; // the queues that are recording
  std::map<queue_key, queue_order, std::owner_less<>> orders_;
  std::unordered_set<std::shared_ptr<sched::buffer>> recorded_buffers_; // host accessors to these are refused
  owned_memory memory_;
};

} // namespace sheaf::graph
