// sycl_ext_oneapi_graph: record commands once, and replay them. See doc/graphs.md.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/ext/oneapi/experimental/graph/command_graph.hpp>
#include <sycl/ext/oneapi/experimental/graph/dynamic.hpp>

#include <sycl/detail/epilogue.hpp>
