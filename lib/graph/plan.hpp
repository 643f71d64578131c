// A blueprint made ready to run on one device, as pieces that are submitted separately. Work that a native
// graph cannot hold, such as a host task, is a *lone* piece. All other commands with the same number of lone
// pieces before them form one piece: a native graph or, where the plugin has none, a list of commands.
#pragma once

#include "backend/handles.hpp"
#include "graph/builder.hpp"
#include "graph/partials.hpp"
#include "sched/queue.hpp"

#include <boost/container/flat_map.hpp>

#include <deque>

namespace sheaf::graph {

// New work for one step of a blueprint.
struct change {
  node_index step;
  work_ref does;
};
using change_list = boost::container::small_vector<change, 2>;

// Not thread-safe. Runs borrow from their plan, so it must outlive them, and may not be patched while one is
// parked.
class plan final : public program::unloadable {
public:
  static std::unique_ptr<plan> make(const graph_device& where, const blueprint& source, bool updatable);

  void check_loaded() const override;

  // Enqueues every piece behind `after`, then replaces `after` by the ticket of the whole run. If it
  // throws, `after` also covers what was enqueued.
  void run(sched::queue& target, sched::ticket_list& after, bool profiled);

  // Does nothing and returns false if the changes need a new plan. If it throws, this one is spoilt.
  bool patch(change_list& changes);

private:
  static constexpr std::uint32_t nowhere = UINT32_MAX;

  enum class role {
    whole,
    native_body, // at most one piece, whose commands go into the native graph around it
    host_body,   // run by a host task, one piece after the other
  };
  plan(const graph_device& where, const blueprint& source, bool updatable, role plays, bool nests);

  // A command's position in the plan.
  struct place {
    std::uint32_t piece = nowhere;
    std::uint32_t command = 0;

    auto operator<=>(const place&) const = default;
  };
  using place_list = boost::container::small_vector<place, 4>;

  struct piece {
    std::uint32_t depth = 0;            // how many lone pieces lie on the longest path to it
    bool is_lone = false;               // it holds one work, which is submitted like an ordinary command
    bool is_followed = false;           // by another piece; the others end the run
    bool needs_gathering = true;        // `requirements` is out of date; the next run gathers it from `works`
    std::vector<work_ref> works;        // one for each command
    std::vector<abi::command> commands; // these two are dropped once there is a native graph
    std::vector<abi::graph_edge> edges;
    std::vector<sched::requirement> requirements;
    std::vector<std::uint32_t> predecessors; // pieces
    backend::graph_handle native;
  };

  bool has_native_graphs() const { return device_.table().create_graph != nullptr; }
  bool runs_alone(const work& does) const;
  abi::command command_of(const work& does) const;
  bool can_nest(const blueprint& body) const;
  place lower_conditional(const work_ref& does, const place_list& after);
  place lower(node_index step, const work_ref& does, place_list& after);
  place add_lone_piece(work_ref does, const place_list& after);
  place add_command(const work_ref& does, const abi::command& command, const place_list& after);
  void follow(std::uint32_t later, std::uint32_t earlier);
  void instantiate(piece& made);
  static void gather_requirements(piece& of);
  void count_library_use(const work& does, int uses);
  void describe(const piece& part, sched::command_group& submission) const;
  bool can_patch(const change& wanted) const;
  void patch_piece(piece& home, std::span<const change> changes);

  const graph_device where_;
  backend::device& device_ = where_.device;
  const bool updatable_;
  const role role_;
  const bool nests_; // whether the plugin may be given conditionals
  std::vector<std::unique_ptr<plan>> bodies_;
  abi::graph_description as_body_{}; // of a native body
  partials_memory partials_;
  std::deque<piece> pieces_;
  std::vector<std::uint32_t> piece_at_depth_; // the index of that depth's one piece that is not lone
  std::vector<std::uint32_t> order_;          // the pieces, in the order of submission
  std::vector<place> place_of_step_; // for patching; nowhere unless the step is one command or one lone piece
  boost::container::flat_map<const program::unloadable*, int> library_uses_; // how many steps use each
};

} // namespace sheaf::graph
