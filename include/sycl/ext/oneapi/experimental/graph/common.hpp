// The names of sycl_ext_oneapi_graph that queues, handlers and the runtime need.
#pragma once
#include <sycl/detail/prologue.hpp>

namespace sycl::ext::oneapi::experimental {

enum class graph_state { modifiable, executable };
enum class queue_state { executing, recording };

enum class node_type {
  empty,
  subgraph,
  kernel,
  memcpy,
  memset,
  memfill,
  prefetch,
  memadvise,
  ext_oneapi_barrier,
  host_task,
  native_command,
  async_malloc,
  async_free
};

template <graph_state State = graph_state::modifiable> class command_graph;
template <typename Value> class dynamic_parameter;

} // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {
using modifiable_graph = ext::oneapi::experimental::command_graph<>;
using executable_graph =
    ext::oneapi::experimental::command_graph<ext::oneapi::experimental::graph_state::executable>;
} // namespace sycl::detail

#include <sycl/detail/epilogue.hpp>
