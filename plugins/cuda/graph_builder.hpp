// Builds a CUDA graph from commands and edges, and instantiates it. The context is current.
#pragma once

#include "cuda/capture.hpp"
#include "cuda/translate.hpp"
#include "cuda/variants/graph_specializer.hpp"

#include <span>

namespace sheaf::plugin::cuda {

// Which node, if any, can take a new version of a command.
enum class node_form : std::uint8_t { other, kernel, linear_copy };

struct placed_command {
  CUgraphNode last = nullptr; // what its successors depend on
  node_form form = node_form::other;
  bool may_start_early = false;
  bool starts_early = false; // it has a programmatic edge from its predecessor
  bool lets_successor_start = false;
  bool is_enabled = true;
};

struct graph_instance {
  owned_graph source; // kept for updates, which name its nodes
  owned_instance runnable;
  std::vector<placed_command> commands;
};

// For an updatable graph, `natives` has an entry for each command, with its work if it is a native one.
// Otherwise it is empty, native commands are captured now, and `variants` is shown the kernels.
graph_instance build_graph(device& gpu, const abi::graph_description& description,
                           std::span<const native_graphs> natives, graph_specializer* variants = nullptr);

} // namespace sheaf::plugin::cuda
