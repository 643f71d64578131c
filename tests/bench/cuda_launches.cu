// What launches and graphs cost in plain CUDA.
#include "cuda_baselines.hpp"
#include "cuda_support.cuh"
#include "shapes.hpp"

#include <cuda.h>
#include <dlfcn.h>

#include <vector>

namespace bench::with_cuda {
namespace {

__global__ void bump(unsigned* counts, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) ++counts[i];
}

__global__ void bump_after_waiting(unsigned* counts, int n) {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) ++counts[i];
}

// The driver is not linked, so that the program also starts without one.
template <class Function> Function* driver_function(const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
}

void check_driver(CUresult result) { check(static_cast<cudaError_t>(result)); }

CUfunction function_of(void (*kernel)(unsigned*, int)) {
  CUfunction found = nullptr;
  check(cudaGetFuncBySymbol(&found, reinterpret_cast<void*>(kernel)));
  return found;
}

void launch_early(unsigned* counts, int items, unsigned block_size) {
  static const auto launch = driver_function<decltype(cuLaunchKernelEx)>("cuLaunchKernelEx");
  static const CUfunction function = function_of(bump_after_waiting);
  CUlaunchAttribute overlap{};
  overlap.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
  overlap.value.programmaticStreamSerializationAllowed = 1;
  const CUlaunchConfig config{items / block_size, 1, 1, block_size, 1, 1, 0, stream(), &overlap, 1};
  void* arguments[] = {&counts, &items};
  check_driver(launch(&config, function, arguments, nullptr));
}

struct bump_node : cudaKernelNodeParams {
  bump_node(unsigned* counts, int items) : cudaKernelNodeParams{}, counts{counts}, items{items} {
    func = reinterpret_cast<void*>(bump);
    blockDim = dim3(items < group_size ? items : group_size);
    gridDim = dim3(items / blockDim.x);
    kernelParams = arguments;
  }
  unsigned* counts;
  int items;
  void* arguments[2] = {&counts, &items};
};

cudaGraph_t capture_chain(int nodes, unsigned* counts, bool starts_early) {
  cudaGraph_t chain = nullptr;
  check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeThreadLocal));
  for (int node = 0; node < nodes; ++node) {
    if (starts_early)
      launch_early(counts, small_kernel_items, group_size);
    else
      bump<<<small_kernel_items / group_size, group_size, 0, stream()>>>(counts, small_kernel_items);
  }
  check(cudaStreamEndCapture(stream(), &chain));
  return chain;
}

cudaGraph_t build_fan_out(int nodes, unsigned* counts) {
  cudaGraph_t fan = nullptr;
  check(cudaGraphCreate(&fan, 0));
  std::vector<cudaGraphNode_t> added(nodes);
  for (int node = 0; node < nodes; ++node) {
    const bump_node parameters{counts + node * tiny_kernel_items, tiny_kernel_items};
    const bool is_last = node == nodes - 1;
    check(cudaGraphAddKernelNode(&added[node], fan, &added[is_last ? 1 : 0], is_last ? nodes - 2 : node > 0,
                                 &parameters));
  }
  return fan;
}

} // namespace

void copy_bytes(void* to, const void* from, size_t size) {
  check(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, stream()));
}

void launch_bump(unsigned* counts) {
  static const auto launch = driver_function<decltype(cuLaunchKernel)>("cuLaunchKernel");
  static const CUfunction function = function_of(bump);
  int items = tiny_kernel_items;
  void* arguments[] = {&counts, &items};
  check_driver(launch(function, 1, 1, 1, tiny_kernel_items, 1, 1, 0, stream(), arguments, nullptr));
}

bool can_start_early() {
  cudaFuncAttributes loaded{};
  check(cudaFuncGetAttributes(&loaded, bump_after_waiting));
  return loaded.ptxVersion >= 90;
}

void launch_bump_early(unsigned* counts) { launch_early(counts, tiny_kernel_items, tiny_kernel_items); }

void wait_through_driver() {
  static const auto synchronize = driver_function<decltype(cuStreamSynchronize)>("cuStreamSynchronize");
  check_driver(synchronize(stream()));
}

struct graph::handles {
  unsigned* counts;
  cudaGraph_t source;
  cudaGraphExec_t instance = nullptr;
  cudaGraphNode_t changing = nullptr;
};

graph::graph(graph_shape shape, int nodes, unsigned* counts, bool starts_early)
    : handles_{new handles{counts, shape == graph_shape::chain ? capture_chain(nodes, counts, starts_early)
                                                               : build_fan_out(nodes, counts)}} {
  check(cudaGraphInstantiate(&handles_->instance, handles_->source, 0));
}

graph::~graph() {
  cudaGraphExecDestroy(handles_->instance);
  cudaGraphDestroy(handles_->source);
}

void graph::launch() const { check(cudaGraphLaunch(handles_->instance, stream())); }

void graph::resize_one_node(int items) {
  size_t count = 1;
  if (handles_->changing == nullptr)
    check(cudaGraphGetRootNodes(handles_->source, &handles_->changing, &count));
  const bump_node parameters{handles_->counts, items};
  check(cudaGraphExecKernelNodeSetParams(handles_->instance, handles_->changing, &parameters));
}

} // namespace bench::with_cuda
