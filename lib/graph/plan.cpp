#include "graph/plan.hpp"

#include "graph/host_loop.hpp"
#include "support/log.hpp"

#include <numeric>

namespace sheaf::graph {
namespace {

work_ref epilogue_of(const work_ref& does) {
  auto task = std::make_shared<work>();
  task->kind = sched::operation::host_task;
  task->host_function = [does](const sched::host_call&) { does->epilogue(); };
  return task;
}

} // namespace

// A driver may refuse a body for reasons of its own, such as a copy of pageable memory.
std::unique_ptr<plan> plan::make(const graph_device& where, const blueprint& source, bool updatable) {
  const auto has_conditionals = where.device.table().has_conditionals;
  const auto branches = [](const blueprint::step& each) { return each.does->branch != nullptr; };
  if (has_conditionals != nullptr && std::ranges::any_of(source.steps, branches) &&
      has_conditionals(where.device.handle())) {
    try {
      return std::unique_ptr<plan>(new plan(where, source, updatable, role::whole, true));
    } catch (const sycl::exception& error) {
      log("the host will run the graph's loops and branches: {}", error.what());
    }
  }
  return std::unique_ptr<plan>(new plan(where, source, updatable, role::whole, false));
}

plan::plan(const graph_device& where, const blueprint& source, bool updatable, role plays, bool nests)
    : where_(where), updatable_(updatable), role_(plays), nests_(nests), partials_(device_, source),
      place_of_step_(source.steps.size()) {
  std::vector<place> end_of_step(source.steps.size());
  for (node_index step = 0; step < source.steps.size(); ++step) {
    place_list after;
    for (const node_index earlier : source.steps[step].predecessors)
      if (end_of_step[earlier].piece != nowhere) after.push_back(end_of_step[earlier]);
    sort_and_unique(after);
    end_of_step[step] = lower(step, partials_.bind(step, source.steps[step].does), after);
  }

  order_.resize(pieces_.size());
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::sort(order_, {}, [&](std::uint32_t index) {
    return std::tuple(pieces_[index].depth, pieces_[index].is_lone, index);
  });
  check_loaded();
  for (piece& each : pieces_) {
    sort_and_unique(each.predecessors);
    gather_requirements(each);
    if (role_ == role::native_body)
      as_body_ = {each.commands.data(), static_cast<std::uint32_t>(each.commands.size()), each.edges.data(),
                  each.edges.size(), false};
    else if (!each.is_lone && has_native_graphs())
      instantiate(each);
  }
}

// Besides host tasks, that is work that wants a buffer elsewhere than on the device, such as update_host: the
// scheduler must move the contents in the middle of the run.
bool plan::runs_alone(const work& does) const {
  if (does.kind == sched::operation::host_task) return true;
  if (does.kind == sched::operation::native && !has_native_graphs()) return true;
  return !device_.info().uses_host_memory &&
         std::ranges::any_of(does.requirements, [&](const sched::requirement& access) {
           return access.replica->device != &device_;
         });
}

// A copy or fill of no bytes has an empty command. Where updates may come, it keeps its kind instead, so that
// the plugin can switch the one node off and on.
abi::command plan::command_of(const work& does) const {
  abi::command command = does.resolved_command();
  if (!updatable_ || command.kind != abi::command_kind::empty) return command;
  if (does.kind == sched::operation::copy) return {.kind = abi::command_kind::copy, .copy = {}};
  if (does.kind == sched::operation::fill || does.kind == sched::operation::memset)
    return {.kind = abi::command_kind::fill, .fill = {}};
  return command;
}

bool plan::can_nest(const blueprint& body) const {
  return nests_ && std::ranges::all_of(body.steps, [&](const blueprint::step& each) {
           const work& does = *each.does;
           return !runs_alone(does) && !does.epilogue && does.kind != sched::operation::native &&
                  (does.branch == nullptr || can_nest(*does.branch->body));
         });
}

plan::place plan::lower_conditional(const work_ref& does, const place_list& after) {
  const conditional& branch = *does->branch;
  const bool is_native = !runs_alone(*does) && can_nest(*branch.body);
  plan& body = *bodies_.emplace_back(
      new plan(where_, *branch.body, false, is_native ? role::native_body : role::host_body, nests_));
  if (!is_native) return add_lone_piece(as_host_loop(where_, *does, body), after);
  return add_command(does,
                     {.kind = abi::command_kind::conditional,
                      .conditional = {&body.as_body_, branch.condition, branch.repeats}},
                     after);
}

// Adds a step's commands behind `after`, and returns the place that its successors must follow.
plan::place plan::lower(node_index step, const work_ref& does, place_list& after) {
  if (does_nothing(*does) && command_of(*does).kind == abi::command_kind::empty && after.size() <= 1)
    return after.empty() ? place{} : after.front();
  if (does->branch != nullptr) return lower_conditional(does, after);
  count_library_use(*does, 1);
  const auto then = [&](place added) {
    after.clear();
    after.push_back(added);
  };
  // A reduction that faults leaves its counter above zero. A GPU runs nothing after a fault, but the CPU
  // does, so there each run clears the counter first.
  if (const work_ref reset = has_native_graphs() ? nullptr : partials_.reset_before(step))
    then(add_command(reset, reset->resolved_command(), after));
  if (runs_alone(*does)) {
    then(add_lone_piece(does, after));
  } else if (does->sequence == nullptr) {
    then(add_command(does, command_of(*does), after));
  } else {
    for (const abi::command& command : *does->sequence) then(add_command(does, command, after));
  }
  if (does->epilogue) return add_lone_piece(epilogue_of(does), after);
  if (does->sequence == nullptr) place_of_step_[step] = after.front();
  return after.front();
}

plan::place plan::add_lone_piece(work_ref does, const place_list& after) {
  const auto index = static_cast<std::uint32_t>(pieces_.size());
  piece& added = pieces_.emplace_back();
  added.is_lone = true;
  added.works.push_back(std::move(does));
  for (const place& earlier : after) {
    added.depth = std::max(added.depth, pieces_[earlier.piece].depth);
    follow(index, earlier.piece);
  }
  return {index, 0};
}

plan::place plan::add_command(const work_ref& does, const abi::command& command, const place_list& after) {
  std::uint32_t depth = 0;
  for (const place& earlier : after)
    depth = std::max(depth, pieces_[earlier.piece].depth + (pieces_[earlier.piece].is_lone ? 1 : 0));
  if (piece_at_depth_.size() <= depth) piece_at_depth_.resize(depth + 1, nowhere);
  if (piece_at_depth_[depth] == nowhere) {
    piece_at_depth_[depth] = static_cast<std::uint32_t>(pieces_.size());
    piece& opened = pieces_.emplace_back();
    opened.depth = depth;
    // Most graphs are one piece, so the first gets room for every step.
    const std::size_t expected = pieces_.size() == 1 ? place_of_step_.size() : 0;
    opened.works.reserve(expected);
    opened.commands.reserve(expected);
    opened.edges.reserve(expected);
  }

  piece& home = pieces_[piece_at_depth_[depth]];
  const place added{piece_at_depth_[depth], static_cast<std::uint32_t>(home.commands.size())};
  home.works.push_back(does);
  home.commands.push_back(command);
  for (const place& earlier : after) {
    if (earlier.piece == added.piece)
      home.edges.push_back({earlier.command, added.command});
    else
      follow(added.piece, earlier.piece);
  }
  return added;
}

void plan::follow(std::uint32_t later, std::uint32_t earlier) {
  pieces_[later].predecessors.push_back(earlier);
  pieces_[earlier].is_followed = true;
}

void plan::instantiate(piece& made) {
  struct native_node {
    explicit native_node(backend::device& device) : call(device, submission) {}

    sched::command_group submission;
    sched::native_call call;
  };
  std::deque<native_node> native_nodes;
  for (std::size_t index = 0; index < made.works.size(); ++index) {
    if (made.works[index]->kind != sched::operation::native) continue;
    native_node& added = native_nodes.emplace_back(device_);
    made.works[index]->restore(added.submission);
    made.commands[index] = added.call.command();
    made.commands[index].priority = added.submission.command.priority;
  }

  const abi::graph_description description{made.commands.data(),
                                           static_cast<std::uint32_t>(made.commands.size()),
                                           made.edges.data(), made.edges.size(), updatable_};
  abi::graph_object* graph = nullptr;
  const abi::status result = device_.create_graph(description, &graph);
  for (const native_node& each : native_nodes) each.call.rethrow_failure();
  device_.check(result, "finalize the graph");
  made.native = {graph, {&device_.plugin()}};
  made.commands = std::vector<abi::command>();
  made.edges = std::vector<abi::graph_edge>();
}

void plan::gather_requirements(piece& of) {
  of.requirements.clear();
  for (const work_ref& does : of.works)
    of.requirements.insert(of.requirements.end(), does->requirements.begin(), does->requirements.end());
  merge_requirements(of.requirements);
  of.needs_gathering = false;
}

void plan::count_library_use(const work& does, int uses) {
  const program::unloadable* used = does.library_use();
  if (used != nullptr && (library_uses_[used] += uses) == 0) library_uses_.erase(used);
  if (does.fused != nullptr)
    for (const work_ref& member : does.fused->members) count_library_use(*member, uses);
}

void plan::check_loaded() const {
  for (const auto& [used, uses] : library_uses_) used->check_loaded();
  for (const std::unique_ptr<plan>& body : bodies_) body->check_loaded();
}

// Makes `submission` the submission of one piece.
void plan::describe(const piece& part, sched::command_group& submission) const {
  if (part.is_lone) {
    part.works.front()->restore(submission);
    // Without a native graph to capture it, a native command is called at each replay, as a host task.
    if (submission.kind == sched::operation::native) {
      submission.kind = sched::operation::host_task;
      submission.uses_interop = true;
    }
    return;
  }
  submission.kind = sched::operation::composite;
  // A library may be closed while the run is parked, so the scheduler checks again. The pointer owns nothing.
  submission.unloadable = {std::shared_ptr<void>(), this};
  submission.requirements.assign(part.requirements.begin(), part.requirements.end());
  if (part.native != nullptr) {
    submission.command.kind = abi::command_kind::graph;
    submission.command.graph.graph = part.native.get();
  } else {
    submission.sequence = {std::shared_ptr<void>(), &part.commands};
  }
}

void plan::run(sched::queue& target, sched::ticket_list& after, bool profiled) {
  check_loaded();
  sched::ticket_list tickets(pieces_.size());
  sched::ticket_list ends;
  try {
    for (const std::uint32_t index : order_) {
      piece& part = pieces_[index];
      if (part.needs_gathering) gather_requirements(part);
      sched::command_group submission;
      describe(part, submission);
      submission.can_be_profiled = profiled;
      submission.holds_buffers = role_ == role::host_body;
      if (part.predecessors.empty()) submission.dependencies = after;
      for (const std::uint32_t earlier : part.predecessors)
        submission.dependencies.push_back(tickets[earlier]);
      tickets[index] = target.enqueue(submission);
      if (role_ == role::host_body) target.wait(); // the next piece may have to move a buffer
      if (!part.is_followed) ends.push_back(tickets[index]);
    }
    if (ends.size() != 1) {
      sched::command_group join;
      join.can_be_profiled = profiled;
      join.dependencies = ends.empty() ? after : ends;
      ends = {target.enqueue(join)};
    }
  } catch (...) {
    std::ranges::copy_if(tickets, std::back_inserter(after),
                         [](const sched::ticket_ref& each) { return each != nullptr; });
    throw;
  }
  if (tickets.size() > 1) ends.front()->start_with(tickets[order_.front()]);
  after = std::move(ends);
}

bool plan::can_patch(const change& wanted) const {
  const work& next = *wanted.does;
  const place at = place_of_step_[wanted.step];
  if (at.piece == nowhere || next.sequence != nullptr || next.epilogue || next.branch != nullptr ||
      !partials_.has_room(wanted.step, next))
    return false;
  const piece& home = pieces_[at.piece];
  if (home.is_lone || runs_alone(next)) return home.is_lone && runs_alone(next);
  return next.kind != sched::operation::native &&
         command_of(next).kind == command_of(*home.works[at.command]).kind;
}

bool plan::patch(change_list& changes) {
  if (!std::ranges::all_of(changes, [&](const change& each) { return can_patch(each); })) return false;

  const auto piece_of = [&](const change& each) { return place_of_step_[each.step].piece; };
  if (changes.size() > 1) std::ranges::sort(changes, {}, piece_of);
  for (const change *first = changes.data(), *end = first + changes.size(); first != end;) {
    const change* next =
        std::find_if(first, end, [&](const change& each) { return piece_of(each) != piece_of(*first); });
    patch_piece(pieces_[piece_of(*first)], {first, next});
    first = next;
  }
  return true;
}

void plan::patch_piece(piece& home, std::span<const change> changes) {
  const auto is_same_access = [](const sched::requirement& left, const sched::requirement& right) {
    return left.target == right.target && left.replica == right.replica && left.writes == right.writes &&
           left.needs_contents == right.needs_contents;
  };
  boost::container::small_vector<std::uint32_t, 2> indices;
  boost::container::small_vector<abi::command, 2> commands;
  for (const change& each : changes) {
    const work& next = *each.does;
    work_ref& current = home.works[indices.emplace_back(place_of_step_[each.step].command)];
    home.needs_gathering |= !std::ranges::equal(current->requirements, next.requirements, is_same_access);
    if (next.library_use() != current->library_use() || next.fused != nullptr) {
      count_library_use(next, 1);
      count_library_use(*current, -1);
    }
    current = partials_.bind(each.step, each.does);
    commands.push_back(command_of(*current));
  }

  const auto count = static_cast<std::uint32_t>(indices.size());
  if (home.native != nullptr)
    device_.check(device_.update_graph(home.native.get(), indices.data(), {commands.data(), count}),
                  "update the graph");
  else if (!home.is_lone)
    for (std::uint32_t each = 0; each < count; ++each) home.commands[indices[each]] = commands[each];
}

} // namespace sheaf::graph
