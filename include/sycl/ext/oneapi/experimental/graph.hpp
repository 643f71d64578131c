// sycl_ext_oneapi_graph: record commands once, and replay them. See doc/graphs.md.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/ext/oneapi/experimental/graph/command_graph.hpp>
#include <sycl/ext/oneapi/experimental/graph/dynamic.hpp>

#define SYCL_EXT_ONEAPI_GRAPH 1

#include <sycl/detail/epilogue.hpp>
