// Graphs and their nodes, and the members of queue and handler that concern them.
#include <sycl/ext/oneapi/experimental/graph.hpp>

#include "api/graph_parameter.hpp"
#include "api/group_builder.hpp"
#include "graph/conditional_command.hpp"
#include "graph/destruction_callbacks.hpp"
#include "graph/dot.hpp"
#include "sched/launch.hpp"
#include "support/error.hpp"

namespace sycl::ext::oneapi::experimental {
namespace {

using sheaf::graph::builder;
using sheaf::graph::recording;
using sycl::detail::executable_graph;
using sycl::detail::from_impl;
using sycl::detail::impl_of;
using sycl::detail::modifiable_graph;
using sycl::detail::property_id;

void allow_only(const property_list& properties, std::initializer_list<property_id> allowed,
                std::string_view taker) {
  if (!properties.sheaf_holds_only(allowed))
    sheaf::fail(errc::invalid, "{} was given a property that is meant for something else", taker);
}

node handle_of(builder& graph, sheaf::graph::node_index index) {
  return from_impl<node>(graph.handle(index));
}

std::vector<node> handles_of(builder& graph, const sheaf::graph::index_list& indices) {
  std::vector<node> nodes;
  nodes.reserve(indices.size());
  for (const sheaf::graph::node_index index : indices) nodes.push_back(handle_of(graph, index));
  return nodes;
}

std::vector<sheaf::sched::queue*> queues_behind(const std::vector<queue>& handles) {
  sheaf::backend::refuse_forked_child();
  std::vector<sheaf::sched::queue*> queues;
  queues.reserve(handles.size());
  for (const queue& each : handles) queues.push_back(impl_of(each).get());
  return queues;
}

std::shared_ptr<recording> make_recording(const context& owner, const device& target,
                                          const property_list& properties) {
  if (properties.has_property<property::graph::enable_native_recording>())
    sheaf::fail(errc::feature_not_supported, "enable_native_recording is not supported; "
                                             "ext_codeplay_enqueue_native_command records library calls");
  allow_only(properties, {property_id::graph_no_cycle_check, property_id::graph_assume_buffer_outlives_graph},
             "command_graph");
  return std::make_shared<recording>(sheaf::graph::graph_device{*impl_of(target), impl_of(owner)},
                                     !properties.has_property<property::graph::no_cycle_check>());
}

recording::placement placement_from(const property_list& properties, const builder& graph) {
  allow_only(properties, {property_id::node_depends_on, property_id::node_depends_on_all_leaves},
             "command_graph::add");
  recording::placement where;
  where.follows_all_leaves = properties.has_property<property::node::depends_on_all_leaves>();
  if (properties.has_property<property::node::depends_on>()) {
    const auto given = properties.get_property<property::node::depends_on>();
    for (const node& earlier : given.get_dependencies())
      where.follows.push_back(graph.index_of(*impl_of(earlier)));
  }
  return where;
}

// A command group that has been built for a graph, but is not in it yet.
class prepared_command {
public:
  prepared_command(recording& graph, const recording::placement& where,
                   sycl::detail::group_function function) {
    const sheaf::graph::graph_device& target = graph.nodes().where();
    sheaf::api::explicit_command command{graph, where, {}};
    sheaf::api::group_builder builder(target.device, target.context);
    builder.added_to_graph = &command;
    pending = graph.prepare(builder.build(function));
    if (command.arguments.empty() && builder.dynamic_local_memory().empty()) return;

    if (pending.own.does->type != node_type::kernel)
      sheaf::fail(errc::invalid, "only a kernel can have dynamic parameters, not a node of type {}",
                  sheaf::graph::name_of(pending.own.does->type));
    const auto kernel = std::make_shared<sheaf::graph::work>(*pending.own.does);
    const auto layout = std::make_shared<sheaf::api::local_layout>();
    layout->fixed_size = kernel->command.launch.local_memory_size;
    for (const auto& [index, parameter] : command.arguments) {
      uses_.push_back(parameter->locate(builder, index, *kernel, layout, uses_));
      parameters_.push_back(parameter);
    }
    for (const auto& [offset, parameter] : builder.dynamic_local_memory())
      if (auto added = parameter->bind_capture(offset, *kernel, layout)) {
        uses_.push_back(std::move(*added));
        parameters_.push_back(parameter);
      }
    pending.own.does = kernel;
  }

  // Says where the work has been added, so that its dynamic parameters can reach it.
  void settle(builder& graph, sheaf::graph::held_work& kernel) {
    for (std::size_t index = 0; index < uses_.size(); ++index) {
      uses_[index].graph = graph.weak_from_this();
      uses_[index].kernel = &kernel;
      parameters_[index]->add_use(std::move(uses_[index]));
    }
  }

  sheaf::graph::pending_node pending;

private:
  std::vector<sycl::detail::parameter_ref> parameters_;
  std::vector<sheaf::api::graph_parameter::use> uses_; // one for each
};

void check_alternative(node_type type, node_type first) {
  if (type != first)
    sheaf::fail(errc::invalid, "a dynamic command group cannot mix the types {} and {}",
                sheaf::graph::name_of(first), sheaf::graph::name_of(type));
  if (type != node_type::kernel && type != node_type::host_task && type != node_type::memcpy &&
      type != node_type::memset && type != node_type::memfill)
    sheaf::fail(errc::invalid,
                "a dynamic command group holds kernels, host tasks, copies or fills, not the type {}",
                sheaf::graph::name_of(type));
}

std::shared_ptr<sheaf::graph::alternatives>
make_alternatives(recording& graph, const std::vector<std::function<void(handler&)>>& functions) {
  if (functions.empty())
    sheaf::fail(errc::invalid, "a dynamic command group needs at least one command group");
  std::vector<prepared_command> commands;
  std::vector<sheaf::graph::pending_node> choices;
  for (const std::function<void(handler&)>& function : functions) {
    if (!function)
      sheaf::fail(errc::invalid, "function {} of the dynamic command group is empty", choices.size());
    choices.push_back(std::move(commands.emplace_back(graph, recording::placement{}, function).pending));
    check_alternative(choices.back().own.does->type, choices.front().own.does->type);
  }
  sheaf::graph::alternatives& added = graph.nodes().add_alternatives(std::move(choices));
  for (std::size_t index = 0; index < commands.size(); ++index)
    commands[index].settle(graph.nodes(), added.choices[index].own);
  return {graph.nodes().shared_from_this(), &added};
}

} // namespace

node_type node::get_type() const { return impl_->graph->work_of(*impl_)->type; }

std::vector<node> node::get_predecessors() const {
  return handles_of(*impl_->graph, impl_->graph->predecessors(impl_->index));
}

std::vector<node> node::get_successors() const {
  return handles_of(*impl_->graph, impl_->graph->successors(impl_->index));
}

node node::get_node_from_event(const event& recorded) {
  const sheaf::sched::recorded_command* command =
      impl_of(recorded) != nullptr ? impl_of(recorded)->recorded() : nullptr;
  const auto graph =
      std::static_pointer_cast<recording>(command != nullptr ? command->graph.lock() : nullptr);
  if (graph == nullptr)
    sheaf::fail(errc::invalid, "the event is not of a command recorded to a graph that still exists");
  return handle_of(graph->nodes(), static_cast<sheaf::graph::node_index>(command->node));
}

void node::update_shape(const sycl::detail::launch_shape& shape) {
  impl_->graph->edit(*impl_, [&](sheaf::graph::work& does) {
    if (does.type != node_type::kernel)
      sheaf::fail(errc::invalid, "only a kernel has a range, not a node of type {}",
                  sheaf::graph::name_of(does.type));
    if (does.dimensions != shape.dimensions)
      sheaf::fail(errc::invalid, "kernel {} has {} dimensions, but the new range has {}", does.kernel->name,
                  does.dimensions, shape.dimensions);
    if (does.has_fixed_shape)
      sheaf::fail(errc::invalid,
                  "kernel {} has reductions or is hierarchical, so its range changes only through a dynamic "
                  "command group or a whole-graph update",
                  does.kernel->name);
    sheaf::sched::set_shape(does.command.launch, *does.kernel, shape);
  });
}

modifiable_graph::command_graph(const context& owner, const device& target, const property_list& properties)
    : reference_type(make_recording(owner, target, properties)) {}

node modifiable_graph::add(const property_list& properties) {
  return add([](handler& /*commands*/) {}, properties);
}

node modifiable_graph::add_group(sycl::detail::group_function function, const property_list& properties) {
  impl_->require_idle("add a node");
  const recording::placement where = placement_from(properties, impl_->nodes());
  prepared_command command(*impl_, where, function);
  sheaf::graph::node& added = impl_->add(std::move(command.pending), where);
  command.settle(impl_->nodes(), added.own);
  return handle_of(impl_->nodes(), added.index);
}

node modifiable_graph::add(const dynamic_command_group& alternatives, const property_list& properties) {
  return handle_of(impl_->nodes(),
                   impl_->add(*impl_of(alternatives), placement_from(properties, impl_->nodes())).index);
}

void modifiable_graph::make_edge(const node& from, const node& to) {
  impl_->make_edge(*impl_of(from), *impl_of(to));
}

void modifiable_graph::begin_recording(const queue& source, const property_list& properties) {
  begin_recording(std::vector{source}, properties);
}

void modifiable_graph::begin_recording(const std::vector<queue>& sources, const property_list& properties) {
  allow_only(properties, {}, "begin_recording");
  impl_->begin(queues_behind(sources));
}

void modifiable_graph::end_recording() { impl_->end_all(); }

void modifiable_graph::end_recording(const queue& source) { end_recording(std::vector{source}); }

void modifiable_graph::end_recording(const std::vector<queue>& sources) {
  impl_->end(queues_behind(sources));
}

executable_graph modifiable_graph::finalize(const property_list& properties) const {
  allow_only(properties,
             {property_id::graph_updatable, property_id::graph_enable_profiling,
              property_id::graph_enable_fusion, property_id::graph_require_fusion},
             "finalize");
  sheaf::backend::refuse_forked_child();
  const sheaf::graph::executable::options chosen{
      .updatable = properties.has_property<property::graph::updatable>(),
      .profiled = properties.has_property<property::graph::enable_profiling>(),
      .waits_for_fusion = properties.has_property<property::graph::enable_fusion>() ||
                          properties.has_property<property::graph::require_fusion>()};
  return from_impl<executable_graph>(std::make_shared<sheaf::graph::executable>(impl_->nodes(), chosen));
}

void modifiable_graph::add_callback(std::shared_ptr<void> kept, void (*call)(void*)) {
  impl_->nodes().callbacks().add([owned = std::move(kept), call] { call(owned.get()); });
}

void modifiable_graph::print_graph(const std::string& path, bool verbose) const {
  sheaf::graph::write_dot(impl_->nodes(), path, verbose);
}

std::vector<node> modifiable_graph::get_nodes() const {
  std::vector<node> nodes;
  for (sheaf::graph::node_index index = 0; index < impl_->nodes().size(); ++index)
    nodes.push_back(handle_of(impl_->nodes(), index));
  return nodes;
}

std::vector<node> modifiable_graph::get_root_nodes() const {
  std::vector<node> roots = get_nodes();
  std::erase_if(roots,
                [&](const node& each) { return !impl_->nodes().predecessors(impl_of(each)->index).empty(); });
  return roots;
}

bool modifiable_graph::empty() const { return impl_->nodes().size() == 0; }

std::size_t modifiable_graph::get_id() const noexcept { return impl_->nodes().id(); }

void executable_graph::update(const node& changed) {
  sheaf::graph::node* const only = impl_of(changed).get();
  impl_->update({&only, 1});
}

void executable_graph::update(const std::vector<node>& changed) {
  std::vector<sheaf::graph::node*> nodes;
  nodes.reserve(changed.size());
  for (const node& each : changed) nodes.push_back(impl_of(each).get());
  impl_->update(nodes);
}

void executable_graph::update(const modifiable_graph& source) { impl_->update(impl_of(source)->nodes()); }

std::size_t executable_graph::get_required_mem_size() const { return impl_->required_memory(); }

dynamic_command_group::dynamic_command_group(const command_graph<>& graph,
                                             const std::vector<std::function<void(handler&)>>& functions)
    : reference_type(make_alternatives(*impl_of(graph), functions)) {}

std::size_t dynamic_command_group::get_active_index() const { return impl_->graph->active(*impl_); }

void dynamic_command_group::set_active_index(std::size_t index) { impl_->graph->activate(*impl_, index); }

} // namespace sycl::ext::oneapi::experimental

namespace sycl {

void handler::ext_oneapi_graph(const detail::executable_graph& graph) {
  builder_.begin(sheaf::sched::operation::composite).parts = detail::impl_of(graph);
}

void handler::ext_sheaf_graph_while(const detail::executable_graph& body, const int* condition) {
  builder_.begin(sheaf::sched::operation::composite).parts =
      std::make_shared<sheaf::graph::conditional_command>(detail::impl_of(body), condition, true);
}

void handler::ext_sheaf_graph_if(const detail::executable_graph& body, const int* condition) {
  builder_.begin(sheaf::sched::operation::composite).parts =
      std::make_shared<sheaf::graph::conditional_command>(detail::impl_of(body), condition, false);
}

ext::oneapi::experimental::queue_state queue::ext_oneapi_get_state() const {
  using enum ext::oneapi::experimental::queue_state;
  return impl_->current_recorder() != nullptr ? recording : executing;
}

detail::modifiable_graph queue::ext_oneapi_get_graph() const {
  auto graph = sheaf::graph::recording::receiving(*impl_, {});
  if (graph == nullptr) sheaf::fail(errc::invalid, "the queue is not recording, so it has no graph");
  return detail::from_impl<detail::modifiable_graph>(std::move(graph));
}

} // namespace sycl
