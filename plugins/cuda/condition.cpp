#include "cuda/condition.hpp"

#include "cuda/image.hpp"

namespace sheaf::plugin::cuda {
namespace {

// The driver supplies cudaGraphSetConditional.
#define SHEAF_READER_SOURCE(header, start)                                                                   \
  header R"(
.address_size 64
.extern .func cudaGraphSetConditional(.param .b64 handle, .param .b32 value);
.visible .entry sheaf_read_condition(.param .align 8 .b8 arguments[16]) {
  .reg .b64 %handle, %address;
  .reg .b32 %value;
  ld.param.b64 %handle, [arguments];
  ld.param.b64 %address, [arguments+8];
)" start R"(
  ld.volatile.global.u32 %value, [%address];
  min.u32 %value, %value, 1;
  {
    .param .b64 handle;
    .param .b32 value;
    st.param.b64 [handle], %handle;
    st.param.b32 [value], %value;
    call.uni cudaGraphSetConditional, (handle, value);
  }
  ret;
})"

constexpr const char* plain_reader_source = SHEAF_READER_SOURCE(".version 6.0\n.target sm_50", "");
constexpr const char* waiting_reader_source =
    SHEAF_READER_SOURCE(".version 7.8\n.target sm_90", "griddepcontrol.wait;");
#undef SHEAF_READER_SOURCE

} // namespace

// The functions came with 12.3, but NVIDIA dates the nodes from 12.4.
bool has_conditional_nodes() { return CUDA_VERSION >= 12030 && driver.version >= 12040; }

condition_reader::condition_reader(device& gpu, CUgraph graph, const int* condition)
    : gpu_{gpu}, graph_{graph}, arguments_{0, condition} {
  if (!has_conditional_nodes()) fail(abi::status::unsupported, "conditional nodes need CUDA 12.4");
#if CUDA_VERSION >= 12030
  CUgraphConditionalHandle handle = 0;
  gpu.check(driver.cuGraphConditionalHandleCreate(&handle, graph, gpu.context(), 0, 0), "make a condition");
  arguments_.handle = handle;
#endif
}

kernel_operation condition_reader::launch() const {
  const char* source = gpu_.launches_early() ? waiting_reader_source : plain_reader_source;
  return {.function = built_in_kernel(gpu_, source, "sheaf_read_condition"),
          .may_start_early = gpu_.launches_early(),
          .arguments = &arguments_};
}

CUgraph condition_reader::add_node([[maybe_unused]] CUgraphNode& last, [[maybe_unused]] bool repeats) const {
#if CUDA_VERSION >= 12030
  CUgraphNodeParams node{};
  node.type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
  node.conditional.handle = arguments_.handle;
  node.conditional.type = repeats ? CU_GRAPH_COND_TYPE_WHILE : CU_GRAPH_COND_TYPE_IF;
  node.conditional.size = 1;
  node.conditional.ctx = gpu_.context();
  CUgraphNode before = last;
  gpu_.check(driver.cuGraphAddNode(&last, graph_, &before, nullptr, 1, &node), "add a conditional node");
  return node.conditional.phGraph_out[0];
#else
  return nullptr;
#endif
}

} // namespace sheaf::plugin::cuda
