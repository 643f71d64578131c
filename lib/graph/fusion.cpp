#include "graph/fusion.hpp"

#include "sched/keep_until.hpp"
#include "support/log.hpp"
#include "support/trace.hpp"

namespace sheaf::graph {
namespace {

constexpr std::uint32_t longest_rest = 1024; // runs
constexpr std::size_t most_noted_changes = std::size_t{1} << 20U;

bool has_native_command(const blueprint& source) {
  return std::ranges::any_of(source.steps, [](const blueprint::step& each) {
    const work& does = *each.does;
    return does.kind == sched::operation::native ||
           (does.branch != nullptr && has_native_command(*does.branch->body));
  });
}

} // namespace

fusion_mode usual_fusion_mode() {
  static const fusion_mode mode = lower_case(text_setting("SHEAF_FUSION")) == "wait" ? fusion_mode::waiting
                                  : switch_setting("SHEAF_FUSION", true)             ? fusion_mode::background
                                                                                     : fusion_mode::off;
  return mode;
}

bool fusion::can_fuse(const blueprint& source) const {
  const abi::plugin_table& table = where_.device.table();
  if (mode_ == fusion_mode::off || table.create_fused == nullptr) return false;
  if (mode_ == fusion_mode::waiting || table.create_graph == nullptr || !has_native_command(source))
    return true;
  log("the graph is not fused, since its native commands would be called again; enable_fusion avoids that");
  return false;
}

void fusion::start(const blueprint& source) {
  state_ = state::finished;
  if (!can_fuse(source)) return;
  const trace::span traced("graph", "fuse");
  graph_ = std::make_unique<fused_graph>(where_, source, updatable_);
  state_ = state::compiling;
  if (graph_->load(source, false)) return;

  const auto job = std::make_shared<compile_job>();
  job->device = &where_.device;
  graph_->list_unloaded(job->objects);
  if (mode_ == fusion_mode::waiting)
    for (const auto& object : job->objects) where_.device.table().compile_fused(object.get());
  else
    compile_in_background(job_ = job);
}

// Loading code waits for running kernels, which may themselves be waiting for this thread. So unless the user
// has asked to wait, it is put off to a run that finds the device idle.
void fusion::finish_compiling(const blueprint& source) {
  if (job_ != nullptr && !job_->is_done) return;
  job_ = nullptr;
  if (!graph_->load(source,
                    mode_ == fusion_mode::waiting || !sched::stream::is_any_busy(where_.device.plugin())))
    return;
  state_ = state::finished;
  if (!graph_->has_launches()) return graph_.reset();
  plan_ = plan::make(where_, graph_->assemble(source), updatable_);
  state_ = state::ready;
  if (!updatable_) graph_.reset();
}

bool fusion::follow_updates(const blueprint& source, const sched::ticket_list& unfinished) {
  const auto replaced = std::make_shared<std::vector<work_ref>>();
  bool is_patched = false;
  try {
    auto changes = graph_->follow(source, std::exchange(changed_, {}), *replaced);
    is_patched = changes && plan_->patch(*changes);
  } catch (const std::exception& error) {
    log("cannot update the fused graph: {}", error.what());
  }
  if (!replaced->empty()) sched::keep_until(unfinished, replaced);
  return is_patched;
}

plan* fusion::plan_for_run(const blueprint& source, const sched::ticket_list& unfinished) noexcept {
  try {
    if (!changed_.empty() && !follow_updates(source, unfinished)) {
      log("the update undoes the graph's fusion, so that is worked out again");
      start_again(unfinished);
    }
    if (state_ == state::resting && (mode_ == fusion_mode::waiting ||
                                     (runs_to_rest_ == 0 && where_.device.table().compile_fused == nullptr)))
      start(source);
    if (state_ == state::compiling) finish_compiling(source);
  } catch (const std::exception& error) {
    give_up(error);
  }
  return plan_.get();
}

void fusion::after_run(const blueprint& source) noexcept {
  if (state_ != state::resting) return;
  if (runs_to_rest_ > 0) {
    --runs_to_rest_;
    return;
  }
  try {
    start(source);
  } catch (const std::exception& error) {
    give_up(error);
  }
}

void fusion::note_update(const change_list& changes, const sched::ticket_list& unfinished) noexcept {
  if (changes.empty() || state_ == state::resting) return;
  if (state_ != state::ready || changed_.size() > most_noted_changes) return start_again(unfinished);
  for (const change& each : changes)
    if (changed_.empty() || changed_.back() != each.step) changed_.push_back(each.step);
}

void fusion::start_again(const sched::ticket_list& unfinished) noexcept {
  retire(unfinished);
  state_ = state::resting;
  runs_to_rest_ = std::exchange(next_rest_, std::min(2 * next_rest_ + 1, longest_rest));
}

void fusion::retire(const sched::ticket_list& unfinished) noexcept {
  if (plan_ != nullptr) sched::keep_until(unfinished, std::move(plan_));
  job_ = nullptr;
  graph_.reset();
  changed_.clear();
}

void fusion::give_up(const std::exception& cause) noexcept {
  log("the graph is not fused: {}", cause.what());
  retire({});
  state_ = state::finished;
}

} // namespace sheaf::graph
