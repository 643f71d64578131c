#include "graph/fused_graph.hpp"

#include "support/log.hpp"

#include <fmt/ranges.h>

namespace sheaf::graph {
namespace {

std::vector<work_ref> members_of(const blueprint& source, node_index first, node_index last) {
  std::vector<work_ref> members;
  for (node_index step = first; step <= last; ++step)
    if (!does_nothing(*source.steps[step].does)) members.push_back(source.steps[step].does);
  return members;
}

std::string describe(const std::vector<work_ref>& members) {
  std::vector<std::string> names;
  names.reserve(members.size());
  for (const work_ref& member : members) names.push_back(graph::describe(*member));
  return fmt::format("{} commands ({})", members.size(), fmt::join(names, "; "));
}

} // namespace

std::string describe(const work& does) {
  return does.kernel != nullptr ? "kernel " + does.kernel->name : fmt::format("a {}", name_of(does.type));
}

fused_graph::fused_graph(const graph_device& where, const blueprint& source, bool updatable) : where_(where) {
  const auto steps = static_cast<node_index>(source.steps.size());
  const fusion_findings found = find_fusion_groups(where, source, 0, steps, !updatable);
  if (log_enabled())
    for (const auto& [step, reason] : found.refusals)
      log("{} is not fused with what comes before it: {}", describe(*source.steps[step].does), reason);
  launches_.reserve(found.groups.size());
  for (const fusion_group& group : found.groups) launches_.push_back(create(source, group));
  for (node_index step = 0; step < steps; ++step)
    if (const auto& branch = source.steps[step].does->branch)
      bodies_[step] = std::make_unique<fused_graph>(where, *branch->body, false);
}

fused_graph::launch fused_graph::create(const blueprint& source, const fusion_group& group) const {
  std::vector<abi::fused_stage> stages;
  stages.reserve(group.stages.size());
  for (const fusion_group::stage& each : group.stages) {
    const work& does = *source.steps[each.step].does;
    if (does.kernel != nullptr) does.kernel->check_loaded();
    stages.push_back({does.resolved_command(),
                      {each.extent[0], each.extent[1], each.extent[2]},
                      does.kernel != nullptr ? does.kernel->item.code.c_str() : nullptr,
                      each.accesses.data(),
                      static_cast<std::uint32_t>(each.accesses.size()),
                      each.starts_phase,
                      each.is_reduction});
  }
  const abi::fused_description description{stages.data(), static_cast<std::uint32_t>(stages.size()),
                                           group.cells.data(),
                                           static_cast<std::uint32_t>(group.cells.size())};
  launch made{group.first(), group.last(), nullptr, nullptr};
  const backend::device& device = where_.device;
  abi::fused_object* object = nullptr;
  if (device.table().create_fused(device.handle(), &description, &object) == abi::status::ok)
    made.object = backend::fused_handle(object, {&device.plugin()});
  else if (log_enabled())
    log("{} are not fused: {}", describe(members_of(source, made.first, made.last)),
        device.table().last_error());
  return made;
}

bool fused_graph::load(const blueprint& source, launch& made, bool may_wait) const {
  if (made.object == nullptr || made.does != nullptr) return true;
  auto does = std::make_shared<work>();
  does->command = {.kind = abi::command_kind::launch, .launch = {}};
  const abi::status result =
      where_.device.table().load_fused(made.object.get(), may_wait, &does->command.launch);
  if (result == abi::status::not_ready) return false;
  std::vector<work_ref> members = members_of(source, made.first, made.last);
  if (result != abi::status::ok) {
    if (log_enabled()) log("{} are not fused: {}", describe(members), where_.device.table().last_error());
    made.object = nullptr;
    return true;
  }

  if (log_enabled()) log("fused {} into one launch", describe(members));
  does->kind = sched::operation::kernel;
  does->type = node_type::kernel;
  const auto* arguments = static_cast<const std::byte*>(does->command.launch.arguments);
  does->bytes.assign(arguments, arguments + does->command.launch.argument_size);
  does->partials = members.back()->partials;
  for (const work_ref& member : members) {
    does->command.priority = std::max(does->command.priority, member->command.priority);
    does->requirements.insert(does->requirements.end(), member->requirements.begin(),
                              member->requirements.end());
  }
  merge_requirements(does->requirements);
  does->fused = std::make_shared<fused_work>(fused_work{made.object, std::move(members)});
  made.does = std::move(does);
  return true;
}

void fused_graph::list_unloaded(std::vector<std::shared_ptr<abi::fused_object>>& objects) const {
  for (const launch& each : launches_)
    if (each.object != nullptr && each.does == nullptr) objects.push_back(each.object);
  for (const auto& [step, body] : bodies_) body->list_unloaded(objects);
}

bool fused_graph::load(const blueprint& source, bool may_wait) {
  return std::ranges::all_of(launches_, [&](launch& each) { return load(source, each, may_wait); }) &&
         std::ranges::all_of(bodies_, [&](const auto& each) {
           return each.second->load(*source.steps[each.first].does->branch->body, may_wait);
         });
}

bool fused_graph::has_launches() const {
  return std::ranges::any_of(launches_, [](const launch& each) { return each.object != nullptr; }) ||
         std::ranges::any_of(bodies_, [](const auto& each) { return each.second->has_launches(); });
}

blueprint fused_graph::assemble(const blueprint& source) {
  std::erase_if(launches_, [](const launch& each) { return each.does == nullptr; });
  blueprint made;
  assembled_step_.resize(source.steps.size());
  auto next = launches_.begin();
  for (node_index step = 0; step < source.steps.size(); ++step) {
    if (next != launches_.end() && step > next->last) ++next;
    const bool is_member = next != launches_.end() && step >= next->first;
    if (!is_member || step == next->first)
      made.steps.push_back({is_member ? next->does : source.steps[step].does, {}});
    blueprint::step& own = made.steps.back();
    assembled_step_[step] = static_cast<node_index>(made.steps.size() - 1);
    for (const node_index earlier : source.steps[step].predecessors)
      if (assembled_step_[earlier] != assembled_step_[step])
        own.predecessors.push_back(assembled_step_[earlier]);
    if (const auto body = bodies_.find(step); body != bodies_.end()) {
      auto does = std::make_shared<work>(*own.does);
      conditional branch = *does->branch;
      branch.body = std::make_shared<blueprint>(body->second->assemble(*branch.body));
      does->branch = std::make_shared<conditional>(std::move(branch));
      own.does = std::move(does);
    }
  }
  for (blueprint::step& each : made.steps) sort_and_unique(each.predecessors);
  return made;
}

std::optional<change_list> fused_graph::follow(const blueprint& source, std::vector<node_index> changed,
                                               std::vector<work_ref>& replaced) {
  sort_and_unique(changed);
  change_list changes;
  for (const node_index step : changed) {
    if (!changes.empty() && changes.back().step == assembled_step_[step]) continue;
    const auto home = std::ranges::lower_bound(launches_, step, {}, &launch::last);
    if (home == launches_.end() || home->first > step) {
      changes.push_back({assembled_step_[step], source.steps[step].does});
      continue;
    }
    const fusion_findings found = find_fusion_groups(where_, source, home->first, home->last + 1, false);
    if (!found.refusals.empty() || found.groups.size() != 1 || found.groups.front().first() != home->first ||
        found.groups.front().last() != home->last)
      return std::nullopt;
    launch again = create(source, found.groups.front());
    if (!load(source, again, false) || again.does == nullptr) return std::nullopt;
    replaced.push_back(std::exchange(*home, std::move(again)).does);
    changes.push_back({assembled_step_[step], home->does});
  }
  return changes;
}

} // namespace sheaf::graph
