#include "graph/builder.hpp"

#include "graph/destruction_callbacks.hpp"
#include "support/error.hpp"

namespace sheaf::graph {
namespace {

std::atomic<std::uint64_t> next_graph_id = 0;

// Inlines `child` behind `after`, and returns the steps that end it.
index_list inline_child(blueprint& into, const blueprint& child, const index_list& after) {
  const auto first = static_cast<node_index>(into.steps.size());
  std::vector<bool> is_followed(child.steps.size());
  for (const blueprint::step& each : child.steps) {
    index_list predecessors = each.predecessors.empty() ? after : each.predecessors;
    for (std::size_t i = 0; i < each.predecessors.size(); ++i) {
      is_followed[predecessors[i]] = true;
      predecessors[i] += first;
    }
    into.steps.push_back({each.does, std::move(predecessors)});
  }
  for (const sched::ticket_ref& event : child.outside_dependencies)
    into.outside_dependencies.push_back(event);

  index_list ends;
  for (node_index step = 0; step < child.steps.size(); ++step)
    if (!is_followed[step]) ends.push_back(first + step);
  return ends.empty() ? after : ends;
}

// Replaces the last step, a sub-graph, by the child's steps. An empty step stands at either end; without
// those, each predecessor would need an edge to each of the child's roots.
void expand_sub_graph(blueprint& into, const blueprint& child) {
  auto boundary = std::make_shared<work>();
  boundary->type = node_type::subgraph;
  into.steps.back().does = boundary;
  into.callbacks.insert(into.callbacks.end(), child.callbacks.begin(), child.callbacks.end());
  index_list ends = inline_child(into, child, {static_cast<node_index>(into.steps.size() - 1)});
  into.steps.push_back({std::move(boundary), std::move(ends)});
}

} // namespace

void graph_device::require_same(const backend::device& other_device,
                                const std::shared_ptr<backend::context>& other_context,
                                std::string_view whose) const {
  if (&other_device != &device)
    fail(errc::invalid, "the graph is for {}, but {} is for another device, {}", device.label(), whose,
         other_device.label());
  if (other_context != context) fail(errc::invalid, "the graph and {} have different contexts", whose);
}

builder::builder(graph_device where, bool checks_cycles)
    : callbacks_(std::make_shared<destruction_callbacks>()), where_(std::move(where)), id_(next_graph_id++),
      checks_cycles_(checks_cycles) {
  backend::refuse_forked_child();
  if (!where_.context->contains(where_.device))
    fail(errc::invalid, "cannot make a graph for {}: the device is not in the given context",
         where_.device.name());
}

node& builder::add(held_work&& own, index_list& follows) {
  const std::scoped_lock lock(mutex_);
  add_implied(*own.does, follows);
  node& added = append(follows);
  added.own.swap(own);
  note_accesses(*added.own.does, added.index);
  return added;
}

node& builder::add(alternatives& shared, index_list& follows) {
  if (shared.graph != this) fail(errc::invalid, "the dynamic command group was made for another graph");
  const std::scoped_lock lock(mutex_);
  const auto implied_by = [&](const pending_node& choice) {
    index_list implied = choice.follows;
    add_implied(*choice.own.does, implied);
    return implied;
  };
  const index_list implied = implied_by(shared.choices.front());
  for (std::size_t index = 1; index < shared.choices.size(); ++index)
    if (implied_by(shared.choices[index]) != implied)
      fail(errc::invalid, "command groups 0 and {} of the dynamic command group have different dependencies",
           index);
  follows.insert(follows.end(), implied.begin(), implied.end());
  sort_and_unique(follows);

  node& added = append(follows);
  added.shared = &shared;
  for (const pending_node& choice : shared.choices) note_accesses(*choice.own.does, added.index);
  return added;
}

alternatives& builder::add_alternatives(std::vector<pending_node> choices) {
  const std::scoped_lock lock(mutex_);
  return alternatives_.emplace_back(alternatives{this, std::move(choices)});
}

// In a loop of edits and updates, the executable has dropped the work that the previous edit replaced.
// Copying into that work's memory makes such a loop free of allocations.
std::shared_ptr<work> builder::copy_for_editing(const work& original) {
  if (spare_.use_count() != 1) return std::make_shared<work>(original);
  // use_count() does not synchronise. Taking a reference does, with the thread that dropped the last other
  // one.
  std::shared_ptr<work> reused = std::const_pointer_cast<work>(spare_);
  *reused = original;
  return reused;
}

// A writer follows the readers since the last writer, which follow that writer in turn.
void builder::add_implied(const work& does, index_list& follows) const {
  for (const sched::requirement& access : does.requirements) {
    const auto found = frontiers_.find(access.target->storage.whole().shared_from_this());
    if (found == frontiers_.end()) continue;
    for (const auto& [first_byte, frontier] : found->second.overlapping(access.target->ordered_bytes())) {
      const index_list& earlier =
          access.writes && !frontier.readers.empty() ? frontier.readers : frontier.writer;
      follows.insert(follows.end(), earlier.begin(), earlier.end());
    }
  }
  sort_and_unique(follows);
}

node& builder::append(const index_list& predecessors) {
  node& added = nodes_.emplace_back();
  added.graph = this;
  added.index = edges_.add_node(predecessors);
  return added;
}

void builder::note_accesses(const work& does, node_index by) {
  for (const sched::requirement& access : does.requirements) {
    const byte_range bytes = access.target->ordered_bytes();
    sched::buffer& whole = access.target->storage.whole();
    auto& runs = frontiers_.try_emplace(whole.shared_from_this(), whole.ordered_bytes().end).first->second;
    if (access.writes && bytes.size() != 0)
      runs.merge(bytes) = {{by}, {}};
    else
      for (auto& [first_byte, frontier] : runs.isolate(bytes)) frontier.readers.push_back(by);
  }
}

void builder::make_edge(const node& from, const node& to) {
  const node_index first = index_of(from);
  const node_index second = index_of(to);
  if (first == second) fail(errc::invalid, "an edge cannot lead from node {} to itself", first);
  const std::scoped_lock lock(mutex_);
  if (!checks_cycles_)
    edges_.add_edge(first, second);
  else if (!edges_.add_edge_unless_cyclic(first, second))
    fail(errc::invalid, "an edge from node {} to node {} would make a cycle", first, second);
}

void builder::follow_outside(const sched::ticket_ref& event) {
  if (event->is_finished()) return;
  const std::scoped_lock lock(mutex_);
  outside_dependencies_.add(event);
}

node_index builder::index_of(const node& member) const {
  if (member.graph != this) fail(errc::invalid, "the node belongs to another graph");
  return member.index;
}

std::shared_ptr<node> builder::handle(node_index index) {
  const std::scoped_lock lock(mutex_);
  return {shared_from_this(), &nodes_[index]};
}

node_index builder::size() const {
  const std::scoped_lock lock(mutex_);
  return edges_.size();
}

index_list builder::predecessors(node_index index) const {
  const std::scoped_lock lock(mutex_);
  return edges_.predecessors(index);
}

index_list builder::successors(node_index index) const {
  const std::scoped_lock lock(mutex_);
  return edges_.successors(index);
}

index_list builder::leaves() {
  const std::scoped_lock lock(mutex_);
  const std::vector<node_index>& found = edges_.leaves();
  return {found.begin(), found.end()};
}

bool builder::surely_precedes(node_index first, const index_list& lasts) {
  const std::scoped_lock lock(mutex_);
  return edges_.surely_reaches(first, lasts);
}

work_ref builder::work_of(node& member, buffer_owners* owners) const {
  const std::scoped_lock lock(mutex_);
  const held_work& current = member.current();
  if (owners != nullptr) std::ranges::copy(current.owners, std::back_inserter(*owners));
  return current.does;
}

std::size_t builder::active(const alternatives& shared) const {
  const std::scoped_lock lock(mutex_);
  return shared.active;
}

void builder::activate(alternatives& shared, std::size_t index) {
  if (index >= shared.choices.size())
    fail(errc::invalid, "cannot activate command group {}: the dynamic command group has only {}", index,
         shared.choices.size());
  const std::scoped_lock lock(mutex_);
  shared.active = index;
}

std::shared_ptr<blueprint> builder::snapshot(buffer_owners& owners) {
  const std::scoped_lock lock(mutex_);
  auto made = std::make_shared<blueprint>();
  made->graph_id = id_;
  made->callbacks = {callbacks_};
  made->outside_dependencies = outside_dependencies_.tickets();
  made->steps.reserve(nodes_.size());
  made->step_of_node.resize(nodes_.size());
  for (const node_index index : edges_.running_order()) {
    const work_ref& does = nodes_[index].current().does;
    blueprint::step& added = made->steps.emplace_back();
    added.does = does;
    for (const node_index earlier : edges_.predecessors(index))
      added.predecessors.push_back(made->step_of_node[earlier]);
    sort_and_unique(added.predecessors);
    if (does->child != nullptr) expand_sub_graph(*made, *does->child);
    if (does->branch != nullptr)
      std::ranges::copy(does->branch->body->outside_dependencies,
                        std::back_inserter(made->outside_dependencies));
    made->step_of_node[index] = static_cast<node_index>(made->steps.size() - 1);
  }
  sort_and_unique(made->callbacks);
  owners = owners_of(made->requirements());
  return made;
}

} // namespace sheaf::graph
