#include "cuda/graph_builder.hpp"

#include "common/command_shape.hpp"
#include "cuda/condition.hpp"
#include "cuda/idle_kernel.hpp"
#include "gpu/graph_commands.hpp"

#include <algorithm>
#include <cstring>

namespace sheaf::plugin::cuda {
namespace {

// One call adds the node with its edge.
CUresult add_early_kernel_node(CUgraphNode* added, CUgraph graph, const CUgraphNode* after, std::size_t count,
                               const CUDA_KERNEL_NODE_PARAMS* kernel) {
  CUgraphEdgeData early{};
  early.from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC;
  early.type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC;
  CUgraphNodeParams node{};
  node.type = CU_GRAPH_NODE_TYPE_KERNEL;
  static_assert(sizeof node.kernel == sizeof *kernel); // one layout under two names
  std::memcpy(&node.kernel, kernel, sizeof *kernel);
  return driver.cuGraphAddNode(added, graph, after, &early, count, &node);
}

// A graph without any runs at the priority of the stream that it is launched on.
bool has_urgent_commands(const abi::graph_description& description) {
  return std::ranges::any_of(
      std::span{description.commands, description.command_count}, [](const abi::command& each) {
        return each.kind == abi::command_kind::conditional ? has_urgent_commands(*each.conditional.body)
                                                           : each.priority > 0;
      });
}

class graph_builder final : private operation_sink {
public:
  graph_builder(device& gpu, const abi::graph_description& description, CUgraph graph,
                graph_specializer* variants = nullptr)
      : gpu_{gpu}, graph_{graph}, variants_{variants}, description_{description},
        edges_{description.edges, description.edge_count}, successor_counts_(description.command_count) {
    check_structure(description);
    for (const abi::graph_edge& edge : edges_) ++successor_counts_[edge.from];
    placed_.reserve(description.command_count);
  }

  std::vector<placed_command> build(std::span<const native_graphs> natives) && {
    add_commands(natives);
    return std::move(placed_);
  }

private:
  void add_commands(std::span<const native_graphs> natives) {
    for (std::uint32_t index = 0; index < description_.command_count; ++index) {
      begin_command(index);
      const abi::command& command = description_.commands[index];
      if (command.kind == abi::command_kind::graph) fail_nested_graph();
      if (command.kind == abi::command_kind::conditional)
        add_conditional(command.conditional);
      else if (description_.updatable && does_nothing(command))
        hold_place_of(command);
      else if (command.kind != abi::command_kind::native)
        translate(gpu_, command, description_.updatable ? fill_method::kernel : fill_method::cheapest, *this);
      else if (description_.updatable)
        nest(natives[index]);
      else if (driver.cuStreamBeginCaptureToGraph != nullptr)
        nest(capture_into(gpu_, command, graph(), frontier_));
      else
        nest(capture_apart(gpu_, command));
      end_command();
    }
  }

  CUgraph graph() const { return graph_; }

  // A kernel reads the condition before the node, and again at the end of a loop's body.
  void add_conditional(const abi::conditional_command& command) {
    const condition_reader reader{gpu_, graph(), command.condition};
    add(reader.launch());
    CUgraph inner = reader.add_node(frontier_.front(), command.repeats);
    ++node_count_;
    current_ = {};

    graph_builder body{gpu_, *command.body, inner};
    body.add_commands({});
    if (command.repeats) body.add_last(reader.launch());
  }

  void add_last(const kernel_operation& launch) {
    frontier_.clear();
    current_ = {};
    for (std::size_t index = 0; index < placed_.size(); ++index)
      if (successor_counts_[index] == 0) frontier_.push_back(placed_[index].last);
    chain_predecessor_ = frontier_.size() == 1 ? &placed_.back() : nullptr;
    add(launch);
  }

  void begin_command(std::uint32_t index) {
    frontier_.clear();
    node_count_ = 0;
    priority_ = description_.commands[index].priority;
    current_ = {};
    chain_predecessor_ = nullptr;
    for (; !edges_.empty() && edges_.front().to == index; edges_ = edges_.subspan(1)) {
      placed_command& predecessor = placed_[edges_.front().from];
      const bool is_chain = frontier_.empty() && successor_counts_[edges_.front().from] == 1;
      chain_predecessor_ = is_chain ? &predecessor : nullptr;
      frontier_.push_back(predecessor.last);
    }
  }

  // A copy node cannot be made without memory, so a copy of no bytes gets an empty node.
  void hold_place_of(const abi::command& command) {
    if (command.kind == abi::command_kind::launch || command.kind == abi::command_kind::fill)
      add(idle_launch(gpu_, command));
  }

  // Every command ends in a node of its own, so no successor can depend on one node twice.
  void end_command() {
    if (node_count_ == 0) add_node(node_form::other, driver.cuGraphAddEmptyNode);
    current_.last = frontier_.front();
    placed_.push_back(current_);
  }

  template <class Function, class... Parameters>
  void add_node(node_form form, Function* function, Parameters... parameters) {
    CUgraphNode node = nullptr;
    gpu_.check(function(&node, graph(), frontier_.data(), frontier_.size(), parameters...),
               "add a graph node");
    frontier_.assign(1, node);
    current_.form = ++node_count_ == 1 ? form : node_form::other;
  }

  // Only chains start early. Where a graph branches, waiting blocks would take the room of working ones.
  void add(const kernel_operation& launch) override {
    const kernel_parameters parameters{launch};
    current_.may_start_early = launch.may_start_early;
    current_.starts_early = launch.may_start_early && chain_predecessor_ != nullptr &&
                            chain_predecessor_->may_start_early && driver.cuGraphAddNode != nullptr;
    add_node(launch.has_attributes() ? node_form::other : node_form::kernel,
             current_.starts_early ? add_early_kernel_node : driver.cuGraphAddKernelNode, &parameters);
    if (current_.starts_early) chain_predecessor_->lets_successor_start = true;
    if (variants_ != nullptr) variants_->add(frontier_.front(), launch, current_.starts_early);
    const launch_configuration configuration{launch, nullptr};
    for (const CUlaunchAttribute& each : std::span{configuration.attrs, configuration.numAttrs})
      set_attribute(each.id, each.value);
    if (priority_ > 0)
      set_attribute(CU_KERNEL_NODE_ATTRIBUTE_PRIORITY, {.priority = gpu_.native_priority(priority_)});
  }

  void set_attribute(CUkernelNodeAttrID attribute, const CUkernelNodeAttrValue& value) {
    gpu_.check(driver.cuGraphKernelNodeSetAttribute(frontier_.front(), attribute, &value),
               "set a node's attribute");
  }

  void add(const set_operation& set) override {
    add_node(node_form::other, driver.cuGraphAddMemsetNode, &set, gpu_.context());
  }

  void add(const copy_operation& copy) override {
    add_node(is_linear(copy) ? node_form::linear_copy : node_form::other, driver.cuGraphAddMemcpyNode, &copy,
             gpu_.context());
  }

  static CUresult add_child_node(CUgraphNode* node, CUgraph parent, const CUgraphNode* after,
                                 std::size_t count, CUgraph child) {
    const CUresult result = driver.cuGraphAddChildGraphNode(node, parent, after, count, child);
    if (result == CUDA_ERROR_NOT_SUPPORTED)
      fail(abi::status::unsupported,
           "a native command cannot allocate or free memory, or add a conditional node, in its native graph "
           "or in an updatable one; allocate before it, as with async_malloc");
    return result;
  }

  void nest(const native_graphs& children) {
    for (const owned_graph& child : children) add_node(node_form::other, add_child_node, child.get());
  }

  device& gpu_;
  CUgraph graph_;
  graph_specializer* variants_;
  const abi::graph_description& description_;
  std::span<const abi::graph_edge> edges_; // those still to come
  std::vector<std::uint32_t> successor_counts_;
  std::vector<placed_command> placed_;

  // The command being added.
  placed_command current_;
  std::vector<CUgraphNode> frontier_; // what its next node depends on
  std::size_t node_count_ = 0;
  std::int32_t priority_ = 0;
  placed_command* chain_predecessor_ = nullptr; // its only predecessor, if that has no other successor
};

} // namespace

graph_instance build_graph(device& gpu, const abi::graph_description& description,
                           std::span<const native_graphs> natives, graph_specializer* variants) {
  graph_instance built;
  built.source = make_graph(gpu);
  built.commands = graph_builder{gpu, description, built.source.get(), variants}.build(natives);
  // The first launch uploads it, as in plain CUDA. Doing so here would only move that cost to finalize.
  CUgraphExec runnable = nullptr;
  const unsigned flags = has_urgent_commands(description) ? CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY : 0;
  gpu.check(driver.cuGraphInstantiateWithFlags(&runnable, built.source.get(), flags), "instantiate a graph");
  built.runnable.reset(runnable);
  return built;
}

} // namespace sheaf::plugin::cuda
