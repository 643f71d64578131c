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

// The driver is not linked, so that the program also starts without one.
template <class Function> Function* driver_function(const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
}

void check_driver(CUresult result) { check(static_cast<cudaError_t>(result)); }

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

cudaGraph_t capture_chain(int nodes, unsigned* counts) {
  cudaGraph_t chain = nullptr;
  check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeThreadLocal));
  for (int node = 0; node < nodes; ++node)
    bump<<<small_kernel_items / group_size, group_size, 0, stream()>>>(counts, small_kernel_items);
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
  static const CUfunction function = [] {
    CUfunction found = nullptr;
    check(cudaGetFuncBySymbol(&found, reinterpret_cast<void*>(bump)));
    return found;
  }();
  int items = tiny_kernel_items;
  void* arguments[] = {&counts, &items};
  check_driver(launch(function, 1, 1, 1, tiny_kernel_items, 1, 1, 0, stream(), arguments, nullptr));
}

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

graph::graph(graph_shape shape, int nodes, unsigned* counts)
    : handles_{new handles{counts, shape == graph_shape::chain ? capture_chain(nodes, counts)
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
