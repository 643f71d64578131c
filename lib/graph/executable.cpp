#include "graph/executable.hpp"

#include "graph/owned_memory.hpp"
#include "memory/peers.hpp"
#include "memory/usm.hpp"
#include "sched/keep_until.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/trace.hpp"

namespace sheaf::graph {
namespace {

void require_same_shape(const blueprint& current, const blueprint& next) {
  if (current.step_of_node.size() != next.step_of_node.size())
    fail(errc::invalid, "cannot update a graph of {} nodes from one of {}", current.step_of_node.size(),
         next.step_of_node.size());
  if (current.step_of_node != next.step_of_node)
    fail(errc::invalid, "cannot update a graph from one with other edges or sub-graphs");

  for (node_index step = 0; step < current.steps.size(); ++step) {
    const work& before = *current.steps[step].does;
    const work& after = *next.steps[step].does;
    const auto refuse = [&](const std::string& difference) {
      const auto found = std::ranges::find(current.step_of_node, step);
      fail(errc::invalid, "cannot update the graph: {} {}",
           found == current.step_of_node.end() ? "a node of a sub-graph"
                                               : fmt::format("node {}", found - current.step_of_node.begin()),
           difference);
    };
    if (before.type != after.type)
      refuse(fmt::format("is of type {} here, but {} in the other graph", name_of(before.type),
                         name_of(after.type)));
    if (current.steps[step].predecessors != next.steps[step].predecessors)
      refuse("has other edges in the other graph");
    if (before.kernel != after.kernel && before.kernel->entry.kernel_name != after.kernel->entry.kernel_name)
      refuse(fmt::format("runs kernel {} here, but {} in the other graph", before.kernel->name,
                         after.kernel->name));
  }
}

bool can_be_updated_alone(node_type type) {
  return type != node_type::subgraph && type != node_type::native_command &&
         type != node_type::async_malloc && type != node_type::async_free;
}

fusion_mode fusion_mode_for(const executable::options& chosen) {
  if (chosen.profiled) log("a graph with enable_profiling is not fused");
  if (chosen.profiled || usual_fusion_mode() == fusion_mode::off) return fusion_mode::off;
  return chosen.waits_for_fusion ? fusion_mode::waiting : usual_fusion_mode();
}

} // namespace

executable::executable(builder& source, options chosen)
    : where_(source.where()), options_(chosen), origin_id_(source.id()),
      fusion_(where_, fusion_mode_for(chosen), chosen.updatable) {
  const trace::span traced("graph", "finalize");
  buffer_owners owners;
  blueprint_ = source.snapshot(owners);
  if (!owners.empty())
    for (const blueprint::step& each : blueprint_->steps) hold_buffers(*each.does);
  prepare();
  claim_memory();
}

executable::executable(graph_device where, options chosen, std::shared_ptr<blueprint> steps)
    : where_(std::move(where)), options_(chosen), origin_id_(steps->graph_id), blueprint_(std::move(steps)),
      fusion_(where_, fusion_mode_for(chosen), chosen.updatable) {
  prepare();
}

void executable::prepare() {
  unfinished_ = blueprint_->outside_dependencies;
  if (!fusion_.waits() || fusion_.plan_for_run(*blueprint_, {}) == nullptr)
    plan_ = plan::make(where_, *blueprint_, options_.updatable);
}

executable::~executable() {
  if (!memory_.empty()) {
    const auto runs = std::make_shared<sched::ticket_list>(unfinished_);
    for (const std::shared_ptr<owned_block>& block : memory_) block->give_up(runs);
    sched::keep_until(unfinished_, std::make_shared<decltype(memory_)>(std::move(memory_)));
  }
  if (plan_ != nullptr) sched::keep_until(unfinished_, std::move(plan_));
  fusion_.retire(unfinished_);
  sched::keep_until(unfinished_, std::make_shared<callback_list>(blueprint_->callbacks));
}

void executable::hold_buffers(const work& does) {
  for (const sched::requirement& access : does.requirements)
    if (held_buffer& held = buffers_[access.target.get()]; held.uses++ == 0)
      held.owner = access.target->owner.lock();
}

void executable::release_buffers(const work& does, buffer_owners& released) {
  for (const sched::requirement& access : does.requirements)
    if (const auto held = buffers_.find(access.target.get()); --held->second.uses == 0)
      released.push_back(std::move(buffers_.extract(held).mapped().owner));
}

void executable::claim_memory() {
  for (const blueprint::step& each : blueprint_->steps)
    if (each.does->memory != nullptr) memory_.push_back(each.does->memory);
  sort_and_unique(memory_);
  std::vector<owned_block::run_list> earlier_runs;
  earlier_runs.reserve(memory_.size());
  try {
    for (const std::shared_ptr<owned_block>& block : memory_) earlier_runs.push_back(block->claim());
  } catch (...) {
    for (std::size_t claimed = 0; claimed < earlier_runs.size(); ++claimed)
      memory_[claimed]->give_up(earlier_runs[claimed]);
    throw;
  }
  sort_and_unique(earlier_runs);
  for (const owned_block::run_list& runs : earlier_runs)
    if (runs != nullptr)
      std::ranges::remove_copy_if(*runs, std::back_inserter(unfinished_), &sched::ticket::is_finished);
}

std::size_t executable::required_memory() const noexcept {
  std::size_t total = 0;
  for (const std::shared_ptr<owned_block>& block : memory_) total += block->size();
  return total;
}

sched::ticket_ref executable::submit(sched::queue& target, sched::command_group& submission) {
  where_.require_same(target.device(), target.context(), "the queue");
  const std::scoped_lock lock(mutex_);
  plan* const fused = fusion_.plan_for_run(*blueprint_, unfinished_);
  if (fused == nullptr && plan_ == nullptr) plan_ = plan::make(where_, *blueprint_, options_.updatable);
  if (fused != nullptr && plan_ != nullptr && !options_.updatable)
    sched::keep_until(unfinished_, std::move(plan_));
  // The submitting command group may have accessors of its own. An empty command takes its place in their
  // order.
  if (!submission.requirements.empty()) submission.dependencies = {target.enqueue(submission)};
  unfinished_.insert(unfinished_.end(), submission.dependencies.begin(), submission.dependencies.end());
  has_run_ = true;
  (fused != nullptr ? *fused : *plan_).run(target, unfinished_, options_.profiled);
  fusion_.after_run(*blueprint_);
  return unfinished_.front();
}

void executable::check_conditional(const int* condition) const {
  if (!memory_.empty())
    fail(errc::invalid, "a graph that owns allocations cannot be the body of a loop or a branch");
  const void* address = condition;
  if (!memory::find_usm(address, where_.context))
    fail(errc::invalid, "the condition at {} is not in USM of the graph's context", address);
  memory::require_reach(where_.device, where_.context, address, "the condition");
  if (reinterpret_cast<std::uintptr_t>(address) % alignof(int) != 0)
    fail(errc::invalid, "the condition at {} is not aligned to {} bytes", address, alignof(int));
}

// The body may never run, so even what it would overwrite must be there.
void executable::make_conditional(work& node, const int* condition, bool repeats) const {
  node.type = node_type::subgraph;
  node.branch = std::make_shared<conditional>(conditional{blueprint_, condition, repeats});
  std::ranges::copy(blueprint_->requirements(), std::back_inserter(node.requirements));
  merge_requirements(node.requirements);
  for (sched::requirement& access : node.requirements) access.needs_contents = true;
}

held_work executable::as_conditional(const graph_device& parent, std::shared_ptr<work> node,
                                     const int* condition, bool repeats) {
  parent.require_same(where_.device, where_.context, "the body of its loop or branch");
  check_conditional(condition);
  const std::scoped_lock lock(mutex_);
  make_conditional(*node, condition, repeats);
  return held_work(std::move(node));
}

sched::ticket_ref executable::submit_conditionally(sched::queue& target, sched::command_group& submission,
                                                   const int* condition, bool repeats) {
  constexpr std::size_t most_wrappers = 8;
  where_.require_same(target.device(), target.context(), "the queue");
  check_conditional(condition);
  const std::scoped_lock lock(mutex_);
  auto found = std::ranges::find_if(
      wrappers_, [&](const wrapper& each) { return each.condition == condition && each.repeats == repeats; });
  if (found == wrappers_.end()) {
    auto node = std::make_shared<work>();
    make_conditional(*node, condition, repeats);
    auto outer = std::make_shared<blueprint>();
    outer->steps.push_back({std::move(node), {}});
    const options chosen{false, options_.profiled, options_.waits_for_fusion};
    auto graph = std::make_shared<executable>(where_, chosen, std::move(outer));
    if (wrappers_.size() == most_wrappers) wrappers_.erase(wrappers_.begin());
    found = wrappers_.insert(wrappers_.end(), {condition, repeats, std::move(graph)});
  }
  // It counts as a run of this graph.
  submission.dependencies.insert(submission.dependencies.end(), unfinished_.begin(), unfinished_.end());
  has_run_ = true;
  unfinished_ = {found->graph->submit(target, submission)};
  return unfinished_.front();
}

held_work executable::as_sub_graph(const graph_device& parent, std::shared_ptr<work> node) {
  parent.require_same(where_.device, where_.context, "its sub-graph");
  if (!memory_.empty()) fail(errc::invalid, "a graph that owns allocations cannot be a sub-graph");
  const std::scoped_lock lock(mutex_);
  node->type = node_type::subgraph;
  node->child = blueprint_;
  std::ranges::copy(blueprint_->requirements(), std::back_inserter(node->requirements));
  return held_work(std::move(node));
}

void executable::require_updatable() const {
  backend::refuse_forked_child();
  if (!options_.updatable) fail(errc::invalid, "the graph was finalized without property::graph::updatable");
}

// Returns once every earlier run has reached the plugin. A parked run reads the plan only when it is issued.
std::unique_lock<std::mutex> executable::lock_for_update() {
  for (std::unique_lock lock(mutex_);; lock.lock()) {
    const auto found = std::ranges::find_if(unfinished_, &sched::ticket::is_pending);
    if (!has_run_ || found == unfinished_.end()) return lock;
    const sched::ticket_ref pending = *found;
    lock.unlock();
    sched::parking::await(*pending);
  }
}

void executable::update(std::span<node* const> nodes) {
  require_updatable();
  buffer_owners owners; // dropping these two may wait for a write-back, so they outlive the lock
  buffer_owners replaced_owners;
  const std::unique_lock lock = lock_for_update();
  change_list changes;
  for (node* member : nodes) {
    const std::uint64_t id = member->graph->id();
    if ((id != origin_id_ && id != blueprint_->graph_id) || member->index >= blueprint_->step_of_node.size())
      fail(errc::invalid, "the node is not in the executable graph");
    work_ref next = member->graph->work_of(*member, &owners);
    if (!can_be_updated_alone(next->type))
      fail(errc::invalid, "a node of type {} cannot be updated", name_of(next->type));
    changes.push_back({blueprint_->step_of_node[member->index], std::move(next)});
  }
  if (changes.size() > 1) {
    std::ranges::sort(changes, {}, &change::step);
    changes.erase(std::ranges::unique(changes, {}, &change::step).begin(), changes.end());
  }
  apply(changes, true, replaced_owners);
}

void executable::update(builder& source) {
  require_updatable();
  where_.require_same(source.where().device, source.where().context, "the graph to update it from");
  buffer_owners owners;
  buffer_owners replaced_owners;
  const std::shared_ptr<const blueprint> next = source.snapshot(owners);
  if (!memory_.empty() || std::ranges::any_of(next->steps, [](const blueprint::step& each) {
        return each.does->memory != nullptr;
      }))
    fail(errc::invalid, "a graph that owns allocations cannot take part in a whole-graph update");

  const auto replaced_callbacks = std::make_shared<callback_list>(); // may run them, so outlives the lock
  const std::unique_lock lock = lock_for_update();
  require_same_shape(*blueprint_, *next);
  change_list changes;
  for (node_index step = 0; step < next->steps.size(); ++step)
    changes.push_back({step, next->steps[step].does});
  apply(changes, false, replaced_owners);
  *replaced_callbacks = std::exchange(blueprint_->callbacks, next->callbacks);
  sched::keep_until(unfinished_, replaced_callbacks);
  blueprint_->graph_id = next->graph_id;
  blueprint_->outside_dependencies = next->outside_dependencies;
  unfinished_.insert(unfinished_.end(), next->outside_dependencies.begin(), next->outside_dependencies.end());
}

// A new plan takes time in proportion to the graph. Updates of single nodes put it off until the next run, so
// that many of them in a row pay for it once.
void executable::apply(change_list& changes, bool may_put_off_plan, buffer_owners& released) {
  wrappers_.clear();
  if (blueprint_.use_count() > 1) blueprint_ = std::make_shared<blueprint>(*blueprint_);
  const auto is_no_change = [&](const change& each) {
    const work_ref& current = blueprint_->steps[each.step].does;
    return each.does == current || (does_nothing(*each.does) && does_nothing(*current));
  };
  changes.erase(std::ranges::remove_if(changes, is_no_change).begin(), changes.end());
  const auto exchange_work = [&] {
    for (change& each : changes) each.does.swap(blueprint_->steps[each.step].does);
  };

  for (const change& each : changes)
    if (const program::unloadable* used = each.does->library_use()) used->check_loaded();

  bool is_patched = false;
  try {
    is_patched = plan_ != nullptr && plan_->patch(changes);
  } catch (...) {
    sched::keep_until(unfinished_, std::move(plan_));
    throw;
  }
  exchange_work();
  if (!is_patched) {
    if (plan_ != nullptr)
      log("the update changes the structure of the graph's commands, so it is instantiated again");
    try {
      auto next = may_put_off_plan ? nullptr : plan::make(where_, *blueprint_, options_.updatable);
      if (plan_ != nullptr) sched::keep_until(unfinished_, std::move(plan_));
      plan_ = std::move(next);
    } catch (...) {
      exchange_work();
      throw;
    }
  }
  fusion_.note_update(changes, unfinished_);
  // `changes` holds the old work now.
  for (const change& each : changes) hold_buffers(*blueprint_->steps[each.step].does);
  for (const change& each : changes) release_buffers(*each.does, released);
}

} // namespace sheaf::graph
