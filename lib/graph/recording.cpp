#include "graph/recording.hpp"

#include "graph/conditional_command.hpp"
#include "graph/memory_command.hpp"
#include "support/error.hpp"

namespace sheaf::graph {

recording::recording(graph_device where, bool checks_cycles)
    : nodes_(std::make_shared<builder>(std::move(where), checks_cycles)) {}

recording::~recording() {
  if (backend::is_forked_child()) return;
  // The queues' weak pointers have expired already. Clearing them spares each later submission a lock.
  for (const queue_key& key : sources_)
    if (const std::shared_ptr<sched::queue> source = key.lock()) source->replace_recorder(nullptr, nullptr);
  release_buffers();
}

std::shared_ptr<recording> recording::receiving(sched::queue& source,
                                                const sched::ticket_list& dependencies) {
  std::shared_ptr<sched::recorder> found = source.current_recorder();
  for (const sched::ticket_ref& dependency : dependencies)
    if (found == nullptr && dependency->recorded() != nullptr) found = dependency->recorded()->graph.lock();
  return std::static_pointer_cast<recording>(found);
}

void recording::begin(const std::vector<sched::queue*>& sources) {
  const std::scoped_lock lock(mutex_);
  std::size_t started = 0;
  try {
    for (; started < sources.size(); ++started) start(*sources[started]);
  } catch (...) {
    while (started > 0) stop(sources[--started]->weak_from_this());
    throw;
  }
}

void recording::end(const std::vector<sched::queue*>& sources) {
  for (sched::queue* source : sources)
    if (const auto current = source->current_recorder(); current != nullptr && current.get() != this)
      fail(errc::invalid, "cannot end the recording of a queue that records to another graph");
  const std::scoped_lock lock(mutex_);
  for (sched::queue* source : sources) stop(source->weak_from_this());
}

void recording::end_all() {
  const std::scoped_lock lock(mutex_);
  while (!sources_.empty()) stop(queue_key(*sources_.begin()));
}

void recording::start(sched::queue& source) {
  nodes_->where().require_same(source.device(), source.context(), "the queue");
  if (!source.replace_recorder(nullptr, shared_from_this()))
    fail(errc::invalid, "the queue is already recording");
  sources_.insert(source.weak_from_this());
}

void recording::stop(const queue_key& source) {
  if (const std::shared_ptr<sched::queue> alive = source.lock()) alive->replace_recorder(this, nullptr);
  sources_.erase(source);
  if (sources_.empty()) release_buffers();
}

void recording::release_buffers() noexcept {
  for (const std::shared_ptr<sched::buffer>& each : recorded_buffers_) --each->storage.recordings;
  recorded_buffers_.clear();
}

bool recording::is_recording() {
  while (!sources_.empty() && sources_.begin()->expired()) sources_.erase(sources_.begin());
  if (sources_.empty()) release_buffers();
  return !sources_.empty();
}

sched::ticket_ref recording::record(sched::queue& source, sched::command_group& submission) {
  const queue_key key = source.weak_from_this();
  const std::scoped_lock lock(mutex_);
  submission.command.priority = source.priority();
  pending_node command = make_pending_node(submission);
  // A queue that is not recording starts to when it is given a command that depends on one of the graph's
  // events.
  if (!sources_.contains(key)) {
    if (command.follows.empty())
      fail(errc::invalid, "the queue's recording ended while a command was being submitted to it");
    if (!is_recording())
      fail(errc::invalid, "the command depends on an event of a graph whose recording has ended");
    start(source);
  }

  queue_order& order = orders_[key];
  const bool is_barrier = submission.kind == sched::operation::barrier;
  if (is_barrier && submission.follows_queue && !order.leaves.empty())
    command.follows.insert(command.follows.end(), order.leaves.begin(), order.leaves.end());
  else if (order.gate)
    command.follows.push_back(*order.gate);
  for (const sched::requirement& access : command.own.does->requirements)
    if (recorded_buffers_.insert(access.target).second) ++access.target->storage.recordings;

  const node_index added = commit(command).index;
  if (is_barrier || source.is_in_order()) order.gate = added;
  if (!source.is_in_order()) {
    for (const node_index earlier : command.follows) order.leaves.erase(earlier);
    order.leaves.insert(order.leaves.end(), added);
  }
  return sched::ticket::make(&source.device(), sched::recorded_command{weak_from_this(), added});
}

void recording::sort_dependencies(const sched::ticket_list& dependencies, pending_node& into) const {
  for (const sched::ticket_ref& dependency : dependencies) {
    const sched::recorded_command* recorded = dependency->recorded();
    if (recorded == nullptr)
      into.outside.push_back(dependency);
    else if (recorded->graph.lock().get() == this)
      into.follows.push_back(static_cast<node_index>(recorded->node));
    else
      fail(errc::invalid, "a command of one graph cannot depend on an event of another graph");
  }
}

pending_node recording::make_pending_node(const sched::command_group& submission) const {
  pending_node made;
  sort_dependencies(submission.dependencies, made);
  auto does = std::make_shared<work>(submission);
  if (auto* child = dynamic_cast<executable*>(submission.parts.get())) {
    made.own = child->as_sub_graph(nodes_->where(), std::move(does));
    return made;
  }
  if (const auto* command = dynamic_cast<const conditional_command*>(submission.parts.get())) {
    made.own =
        command->body->as_conditional(nodes_->where(), std::move(does), command->condition, command->repeats);
    return made;
  }
  if (const auto* command = dynamic_cast<const memory_command*>(submission.parts.get())) {
    does->type = command->type;
    does->memory = command->type == node_type::async_free && command->address != nullptr
                       ? memory_.find(command->address)
                       : command->block;
  }
  made.own.owners = owners_of(does->requirements);
  made.own.does = std::move(does);
  return made;
}

pending_node recording::prepare(const sched::command_group& submission) {
  if (submission.kind == sched::operation::barrier)
    fail(errc::invalid, "a barrier can be recorded but not added; use an empty node with edges");
  const std::scoped_lock lock(mutex_);
  return make_pending_node(submission);
}

// Leaves all of the node's predecessors in `command.follows`.
node& recording::commit(pending_node& command) {
  const work_ref does = command.own.does;
  node& added = nodes_->add(std::move(command.own), command.follows);
  for (const sched::ticket_ref& event : command.outside) nodes_->follow_outside(event);
  memory_.note(*does, added.index);
  return added;
}

void recording::check_idle(std::string_view action) {
  if (is_recording()) fail(errc::invalid, "cannot {} while a queue is recording to the graph", action);
}

void recording::require_idle(std::string_view action) {
  backend::refuse_forked_child();
  const std::scoped_lock lock(mutex_);
  check_idle(action);
}

void recording::place(const placement& where, index_list& follows) {
  if (where.follows_all_leaves) {
    const index_list leaves = nodes_->leaves();
    follows.insert(follows.end(), leaves.begin(), leaves.end());
  }
  follows.insert(follows.end(), where.follows.begin(), where.follows.end());
}

node& recording::add(pending_node command, const placement& where) {
  const std::scoped_lock lock(mutex_);
  check_idle("add a node");
  place(where, command.follows);
  return commit(command);
}

node& recording::add(alternatives& shared, const placement& where) {
  const std::scoped_lock lock(mutex_);
  check_idle("add a node");
  index_list follows;
  place(where, follows);
  node& added = nodes_->add(shared, follows);
  for (const pending_node& choice : shared.choices)
    for (const sched::ticket_ref& event : choice.outside) nodes_->follow_outside(event);
  return added;
}

void recording::make_edge(const node& from, const node& to) {
  const std::scoped_lock lock(mutex_);
  check_idle("make an edge");
  nodes_->make_edge(from, to);
}

std::shared_ptr<owned_block> recording::allocate(sched::queue* source, const sched::ticket_list& dependencies,
                                                 const placement& where, std::size_t size, bool zeroed) {
  pending_node command;
  sort_dependencies(dependencies, command);
  const std::scoped_lock lock(mutex_);
  place(where, command.follows);
  if (source != nullptr)
    if (const std::optional<node_index> gate = orders_[source->weak_from_this()].gate)
      command.follows.push_back(*gate);
  return memory_.allocate(*nodes_, command.follows, size, zeroed);
}

} // namespace sheaf::graph
