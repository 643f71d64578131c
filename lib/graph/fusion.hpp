// When an executable graph starts to run fused, and when it stops. See doc/fusion.md.
#pragma once

#include "graph/compile_queue.hpp"
#include "graph/fused_graph.hpp"

namespace sheaf::graph {

enum class fusion_mode { off, background, waiting };
// From SHEAF_FUSION.
fusion_mode usual_fusion_mode();

// Not thread-safe. Nothing here throws: after any failure the graph runs unfused. `unfinished` are the runs
// in flight, for which outdated plans are kept.
class fusion {
public:
  fusion(const graph_device& where, fusion_mode mode, bool updatable)
      : where_(where), mode_(mode), updatable_(updatable) {}

  bool waits() const noexcept { return mode_ == fusion_mode::waiting; }
  // Null for the unfused plan. No run may be parked if there has been an update since the last call.
  plan* plan_for_run(const blueprint& source, const sched::ticket_list& unfinished) noexcept;
  // The search for groups takes time, so where it cannot serve this run it comes after.
  void after_run(const blueprint& source) noexcept;
  void note_update(const change_list& changes, const sched::ticket_list& unfinished) noexcept;
  // For the end of the executable.
  void retire(const sched::ticket_list& unfinished) noexcept;

private:
  enum class state { resting, compiling, ready, finished };

  bool can_fuse(const blueprint& source) const;
  void start(const blueprint& source);
  void finish_compiling(const blueprint& source);
  bool follow_updates(const blueprint& source, const sched::ticket_list& unfinished);
  void start_again(const sched::ticket_list& unfinished) noexcept;
  void give_up(const std::exception& cause) noexcept;

  const graph_device& where_;
  const fusion_mode mode_;
  const bool updatable_;
  state state_ = state::resting;
  std::uint32_t runs_to_rest_ = 0, next_rest_ = 0; // so that updates which keep undoing it cost little
  std::unique_ptr<fused_graph> graph_;
  std::shared_ptr<compile_job> job_;
  std::unique_ptr<plan> plan_;
  std::vector<node_index> changed_; // steps, since the last run
};

} // namespace sheaf::graph
