#include "cuda_fusion.hpp"
#include "cuda_support.cuh"
#include "shapes.hpp"

#include <utility>

namespace bench::with_cuda {
namespace {

__device__ unsigned item() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void blend_kernel(float* out, const float* a, const float* b) {
  out[item()] = blended(a[item()], b[item()]);
}

__global__ void blend_fused_kernel(float4* out, size_t pitch, const float4* a, const float4* b, int stages) {
  float4 x = a[item()];
  const float4 y = b[item()];
  for (int stage = 0; stage < stages; ++stage) {
    x = {blended(x.x, y.x), blended(x.y, y.y), blended(x.z, y.z), blended(x.w, y.w)};
    if (pitch != 0) out[stage * pitch + item()] = x;
  }
  if (pitch == 0) out[item()] = x;
}

__global__ void smooth_kernel(float* out, const float* in, unsigned n) {
  out[item()] = smoothed(in, item(), n);
}

__global__ void smooth_block_kernel(float* a, float* b, unsigned n, int steps) {
  for (int step = 0; step < steps; step += 2) {
    b[item()] = smoothed(a, item(), n);
    __syncthreads();
    a[item()] = smoothed(b, item(), n);
    __syncthreads();
  }
}

__global__ void count_down_kernel(int* rounds) { --*rounds; }

template <int Stage> __global__ void optimise_kernel(optimiser of) { optimise<Stage>(of, item()); }

template <int... Stage>
void launch_stages(const optimiser& of, unsigned n, std::integer_sequence<int, Stage...>) {
  (optimise_kernel<Stage><<<n / group_size, group_size, 0, stream()>>>(of), ...);
}

template <int... Stage>
__device__ void all_stages(const optimiser& of, unsigned i, std::integer_sequence<int, Stage...>) {
  (optimise<Stage>(of, i), ...);
}

__global__ void optimise_fused_kernel(optimiser of) {
  const auto own = [](float* array) { return reinterpret_cast<float4*>(array) + item(); };
  float4 weight = *own(of.weight), gradient = *own(of.gradient), mean = *own(of.mean),
         square = *own(of.square), step;
  for (unsigned i = 0; i < 4; ++i)
    all_stages({&weight.x, &gradient.x, &mean.x, &square.x, &step.x}, i,
               std::make_integer_sequence<int, optimiser_stages>());
  *own(of.weight) = weight, *own(of.gradient) = gradient, *own(of.mean) = mean, *own(of.square) = square;
  *own(of.step) = step;
}

__device__ void add_block_sum(double* total, double term) {
  __shared__ double sums[group_size / 32];
  for (int distance = 16; distance > 0; distance /= 2) term += __shfl_down_sync(~0U, term, distance);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = term;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < group_size / 32; ++warp) term += sums[warp];
  atomicAdd(total, term);
}

__global__ void multiply_kernel(solver of) { add_block_sum(&of.now->p_ap, multiply(of, item())); }
__global__ void descend_kernel(solver of) { add_block_sum(&of.now->next_r_r, descend(of, item())); }
__global__ void turn_kernel(solver of) { turn(of, item()); }
__global__ void advance_kernel(solver of) { advance(of); }

work launcher_of(cudaGraph_t graph) {
  cudaGraphExec_t made = nullptr;
  check(cudaGraphInstantiate(&made, graph, 0));
  cudaGraphDestroy(graph);
  return [instance = std::shared_ptr<CUgraphExec_st>(made, cudaGraphExecDestroy)] {
    check(cudaGraphLaunch(instance.get(), stream()));
  };
}

#if CUDART_VERSION >= 12040
__global__ void decide(cudaGraphConditionalHandle again, const int* condition) {
  cudaGraphSetConditional(again, *condition != 0);
}
#endif

} // namespace

work captured(const work& launches) {
  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeThreadLocal));
  launches();
  check(cudaStreamEndCapture(stream(), &graph));
  return launcher_of(graph);
}

work asking_host(const work& launches, const int* condition) {
  int* pinned = nullptr;
  check(cudaMallocHost(&pinned, sizeof(int)));
  const work round = captured([&] {
    launches();
    check(cudaMemcpyAsync(pinned, condition, sizeof(int), cudaMemcpyDeviceToHost, stream()));
  });
  return [round, seen = std::shared_ptr<int>(pinned, cudaFreeHost)] {
    do {
      round();
      check(cudaStreamSynchronize(stream()));
    } while (*seen != 0);
  };
}

work looping_on_device([[maybe_unused]] const work& launches, [[maybe_unused]] const int* condition) {
#if CUDART_VERSION >= 12040
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t node = nullptr;
  cudaGraphNodeParams loop{cudaGraphNodeTypeConditional};
  check(cudaGraphCreate(&graph, 0));
  check(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1, cudaGraphCondAssignDefault));
  loop.conditional.type = cudaGraphCondTypeWhile;
  loop.conditional.size = 1;
#if CUDART_VERSION >= 13000
  check(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop));
#else
  check(cudaGraphAddNode(&node, graph, nullptr, 0, &loop));
#endif
  cudaGraph_t body = loop.conditional.phGraph_out[0];
  check(cudaStreamBeginCaptureToGraph(stream(), body, nullptr, nullptr, 0, cudaStreamCaptureModeThreadLocal));
  launches();
  decide<<<1, 1, 0, stream()>>>(loop.conditional.handle, condition);
  check(cudaStreamEndCapture(stream(), &body));
  return launcher_of(graph);
#else
  return {};
#endif
}

void blend(float* out, const float* a, const float* b, unsigned n) {
  blend_kernel<<<n / group_size, group_size, 0, stream()>>>(out, a, b);
}

void blend_fused(float* out, size_t pitch, const float* a, const float* b, unsigned n, int stages) {
  blend_fused_kernel<<<n / 4 / group_size, group_size, 0, stream()>>>(
      reinterpret_cast<float4*>(out), pitch / 4, reinterpret_cast<const float4*>(a),
      reinterpret_cast<const float4*>(b), stages);
}

void smooth(float* out, const float* in, unsigned n) {
  smooth_kernel<<<n / group_size, group_size, 0, stream()>>>(out, in, n);
}

void smooth_in_one_block(float* a, float* b, unsigned n, int steps) {
  smooth_block_kernel<<<1, n, 0, stream()>>>(a, b, n, steps);
}

void count_down(int* rounds) { count_down_kernel<<<1, 1, 0, stream()>>>(rounds); }

void optimise_in_stages(const optimiser& of, unsigned n) {
  launch_stages(of, n, std::make_integer_sequence<int, optimiser_stages>());
}

void optimise_fused(const optimiser& of, unsigned n) {
  optimise_fused_kernel<<<n / 4 / group_size, group_size, 0, stream()>>>(of);
}

void iterate(const solver& of) {
  for (const auto kernel : {multiply_kernel, descend_kernel, turn_kernel})
    kernel<<<solver::cells / group_size, group_size, 0, stream()>>>(of);
  advance_kernel<<<1, 1, 0, stream()>>>(of);
}

} // namespace bench::with_cuda
