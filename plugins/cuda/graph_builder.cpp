#include "cuda/graph_builder.hpp"

#include "common/command_shape.hpp"
#include "cuda/idle_kernel.hpp"

namespace sheaf::plugin::cuda {
namespace {

class graph_builder final : private operation_sink {
public:
  graph_builder(device& gpu, const abi::graph_description& description)
      : gpu_{gpu}, description_{description}, edges_{description.edges, description.edge_count},
        successor_counts_(description.command_count) {
    for (std::size_t index = 0; index < edges_.size(); ++index) {
      const abi::graph_edge& edge = edges_[index];
      if (edge.from >= edge.to || edge.to >= description.command_count ||
          (index > 0 && edge.to < edges_[index - 1].to))
        fail(abi::status::invalid_value, "the edge from {} to {} is out of order", edge.from, edge.to);
      ++successor_counts_[edge.from];
    }
    built_.source = make_graph(gpu);
    built_.commands.reserve(description.command_count);
  }

  graph_instance build(std::span<const native_graphs> natives) && {
    for (std::uint32_t index = 0; index < description_.command_count; ++index) {
      begin_command(index);
      const abi::command& command = description_.commands[index];
      if (command.kind == abi::command_kind::graph)
        fail(abi::status::invalid_value, "a graph cannot be a command of another");
      if (description_.updatable && does_nothing(command))
        hold_place_of(command);
      else if (command.kind != abi::command_kind::native)
        translate(gpu_, command, description_.updatable ? fill_method::kernel : fill_method::cheapest, *this);
      else if (description_.updatable)
        nest(natives[index]);
      else if (driver.cuStreamBeginCaptureToGraph != nullptr)
        nest(capture_into(gpu_, command.native, graph(), frontier_));
      else
        nest(capture_apart(gpu_, command.native));
      end_command();
    }

    // The first launch uploads it, as in plain CUDA. Doing so here would only move that cost to finalize.
    CUgraphExec runnable = nullptr;
    gpu_.check(driver.cuGraphInstantiateWithFlags(&runnable, graph(), 0), "instantiate a graph");
    built_.runnable.reset(runnable);
    return std::move(built_);
  }

private:
  CUgraph graph() const { return built_.source.get(); }

  void begin_command(std::uint32_t index) {
    frontier_.clear();
    node_count_ = 0;
    current_ = {};
    chain_predecessor_ = nullptr;
    for (; !edges_.empty() && edges_.front().to == index; edges_ = edges_.subspan(1)) {
      placed_command& predecessor = built_.commands[edges_.front().from];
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
    built_.commands.push_back(current_);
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
                            chain_predecessor_->may_start_early && driver.cuGraphAddDependencies != nullptr;
    if (current_.starts_early) frontier_.clear();
    add_node(node_form::kernel, driver.cuGraphAddKernelNode, &parameters);
    if (!current_.starts_early) return;

    CUgraphEdgeData early{};
    early.from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC;
    early.type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC;
    gpu_.check(driver.cuGraphAddDependencies(graph(), &chain_predecessor_->last, frontier_.data(), &early, 1),
               "add a graph edge");
    chain_predecessor_->lets_successor_start = true;
  }

  void add(const set_operation& set) override {
    add_node(node_form::other, driver.cuGraphAddMemsetNode, &set, gpu_.context());
  }

  void add(const copy_operation& copy) override {
    add_node(is_linear(copy) ? node_form::linear_copy : node_form::other, driver.cuGraphAddMemcpyNode, &copy,
             gpu_.context());
  }

  void nest(const native_graphs& children) {
    for (const owned_graph& child : children)
      add_node(node_form::other, driver.cuGraphAddChildGraphNode, child.get());
  }

  device& gpu_;
  const abi::graph_description& description_;
  std::span<const abi::graph_edge> edges_; // those still to come
  std::vector<std::uint32_t> successor_counts_;
  graph_instance built_;

  // The command being added.
  placed_command current_;
  std::vector<CUgraphNode> frontier_; // what its next node depends on
  std::size_t node_count_ = 0;
  placed_command* chain_predecessor_ = nullptr; // its only predecessor, if that has no other successor
};

} // namespace

graph_instance build_graph(device& gpu, const abi::graph_description& description,
                           std::span<const native_graphs> natives) {
  return graph_builder{gpu, description}.build(natives);
}

} // namespace sheaf::plugin::cuda
