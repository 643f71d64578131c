// What stands behind a modifiable command_graph: turns command groups into nodes, whether they come from
// recording queues or are added explicitly. Queues do not own it, so its end ends their recording.
// Thread-safe.
#pragma once

#include "graph/owned_memory.hpp"
#include "sched/queue.hpp"

#include <set>
#include <unordered_set>

namespace sheaf::graph {

class recording final : public sched::recorder, public std::enable_shared_from_this<recording> {
public:
  // Where a node that is added explicitly goes, besides what its command group implies.
  struct placement {
    index_list follows;
    bool follows_all_leaves = false;
  };

  recording(site where, bool checks_cycles);
  recording(const recording&) = delete;
  recording& operator=(const recording&) = delete;
  ~recording() override;

  // The graph that a submission to the queue would be recorded into, or null.
  static std::shared_ptr<recording> receiving(sched::queue& source, const sched::ticket_list& dependencies);

  builder& nodes() const noexcept { return *nodes_; }

  // Each takes all of the queues or none.
  void begin(const std::vector<sched::queue*>& sources);
  void end(const std::vector<sched::queue*>& sources);
  void end_all();
  sched::ticket_ref record(sched::queue& source, sched::command_group& group) override;

  // These throw errc::invalid while a queue is recording.
  void require_idle(std::string_view action);
  node& add(proposal command, const placement& where);
  node& add(alternatives& shared, const placement& where);
  void make_edge(const node& from, const node& to);

  proposal propose(const sched::command_group& group);
  // Memory for the async_malloc that `source`, if it is not null, is about to submit.
  std::shared_ptr<owned_block> allocate(sched::queue* source, const sched::ticket_list& dependencies,
                                        const placement& where, std::size_t size, bool zeroed);

private:
  // Outlasts a recording, so that the next one continues from it.
  struct queue_order {
    std::optional<node_index>
        gate; // every later command follows it: the last barrier or, in order, the last node
    std::set<node_index> leaves; // out of order: what the next barrier follows
  };
  using queue_key = std::weak_ptr<sched::queue>;

  void start(sched::queue& source);
  void stop(const queue_key& source);
  void release_buffers() noexcept;
  bool is_recording();
  void check_idle(std::string_view action);
  void place(const placement& where, index_list& follows);
  void sort_dependencies(const sched::ticket_list& dependencies, proposal& into) const;
  proposal make_proposal(const sched::command_group& group) const;
  node& commit(proposal& command);

  const std::shared_ptr<builder> nodes_;

  std::mutex mutex_; // guards all below; comes before the mutexes of the builder and of queues
  std::set<queue_key, std::owner_less<>> sources_;
  std::map<queue_key, queue_order, std::owner_less<>> orders_;
  std::unordered_set<std::shared_ptr<sched::buffer>> recorded_buffers_; // since recording last began
  owned_memory memory_;
};

} // namespace sheaf::graph
