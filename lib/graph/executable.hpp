// What stands behind a command_graph<graph_state::executable>: a blueprint, and the plan that runs it.
// Thread-safe.
#pragma once

#include "graph/builder.hpp"
#include "graph/fusion.hpp"

namespace sheaf::graph {

class executable final : public sched::composite {
public:
  struct options {
    bool updatable = false;
    bool profiled = false;
    bool waits_for_fusion = false;
  };

  executable(builder& source, options chosen);
  executable(graph_device where, options chosen, std::shared_ptr<blueprint> steps);
  executable(const executable&) = delete;
  executable& operator=(const executable&) = delete;
  // Does not wait. The plan and the memory are kept until the runs in flight have finished.
  ~executable() override;

  sched::ticket_ref submit(sched::queue& target, sched::command_group& submission) override;
  // Makes `node` a sub-graph that runs this executable as it is now. `node` keeps the buffers that its own
  // command group has asked for.
  held_work as_sub_graph(const graph_device& parent, std::shared_ptr<work> node);

  // The same two for a loop or a branch around this graph. They throw unless the device can read `condition`.
  sched::ticket_ref submit_conditionally(sched::queue& target, sched::command_group& submission,
                                         const int* condition, bool repeats);
  held_work as_conditional(const graph_device& parent, std::shared_ptr<work> node, const int* condition,
                           bool repeats);

  // Each changes nothing if it throws. Each first waits for parked runs, which would see the new values.
  void update(std::span<node* const> nodes);
  void update(builder& source);

  std::size_t required_memory() const noexcept;

private:
  // Counting the steps that use a buffer lets an update release it without a look at the other steps.
  struct held_buffer {
    std::shared_ptr<void> owner;
    std::size_t uses = 0;
  };

  // An executable with one step: a loop or a branch around this one.
  struct wrapper {
    const int* condition;
    bool repeats;
    std::shared_ptr<executable> graph;
  };

  void prepare();
  void check_conditional(const int* condition) const;
  void make_conditional(work& node, const int* condition, bool repeats) const;
  void claim_memory();
  void require_updatable() const;
  std::unique_lock<std::mutex> lock_for_update();
  void apply(change_list& changes, bool may_put_off_plan, buffer_owners& released);
  void hold_buffers(const work& does);
  void release_buffers(const work& does, buffer_owners& released);

  const graph_device where_;
  const options options_;
  const std::uint64_t origin_id_; // of the finalized graph, whose nodes stay valid after a whole-graph update
  std::vector<std::shared_ptr<owned_block>>
      memory_; // of its async_malloc nodes; constant after the constructor

  std::mutex mutex_; // guards all below
  std::unordered_map<const sched::buffer*, held_buffer> buffers_;
  std::shared_ptr<blueprint> blueprint_; // copied before a change if a parent graph shares it
  std::unique_ptr<plan> plan_; // unfused; null if it is outdated or not in use, until a run needs it
  fusion fusion_;
  std::vector<wrapper> wrappers_; // the latest few
  sched::ticket_list unfinished_; // what the next run follows: the previous run, and outside events
  bool has_run_ = false;
};

} // namespace sheaf::graph
