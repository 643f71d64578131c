// Hand-written CUDA, built by nvcc. All of it runs on one stream of its own; a failure throws.
#pragma once

#include <cstddef>
#include <memory>

namespace bench::with_cuda {

using std::size_t;

void wait();
// Values from 0 up to 1.
void fill_with_noise(float* out, size_t n, unsigned seed);
// With no tolerance the bits must be equal. Waits.
bool are_close(const float* a, const float* b, size_t n, float relative_tolerance);

// One element a thread, then tuned by hand with float4.
void copy(float* out, const float* a, size_t n);
void copy_tuned(float* out, const float* a, size_t n);
void triad(float* out, const float* a, const float* b, size_t n);
void triad_tuned(float* out, const float* a, const float* b, size_t n);
void stencil(float* out, const float* a, int n);
void transcendentals(float* out, const float* a, size_t n);

void dot(float* out, const float* a, const float* b, size_t n);
void dot_by_cub(float* out, const float* a, const float* b, size_t n);
void group_reduce_by_cub(float* out, const float* a, size_t n);
void group_scan_by_cub(float* out, const float* a, size_t n);

void matmul(float* out, const float* a, const float* b, int n);
void transpose(float* out, const float* a, int n);
void scan(float* out, const float* a, size_t n);
void histogram(unsigned* out, const float* a, int n);
void n_body(float* out, const float* a, int n);
void softmax(float* out, const float* a, int n);

void copy_bytes(void* to, const void* from, size_t size);

// The driver API, with nothing in between: cuLaunchKernel and cuStreamSynchronize.
void launch_bump(unsigned* counts);
void wait_through_driver();
// Programmatic dependent launch, through cuLaunchKernelEx. It needs code for sm_90 or later.
bool can_start_early();
void launch_bump_early(unsigned* counts);

// In a chain, each node bumps the same small_kernel_items counts. In a fan-out, node n bumps the n-th
// tiny_kernel_items, behind the first node and ahead of the last.
enum class graph_shape { chain, fan_out };

class graph {
public:
  // A chain is captured from the stream; a fan-out, which would need a stream a branch, is built by hand.
  // With `starts_early`, a chain has programmatic edges.
  graph(graph_shape shape, int nodes, unsigned* counts, bool starts_early = false);
  ~graph();
  void launch() const;
  // Changes one node of a chain, in the instance.
  void resize_one_node(int items);

private:
  struct handles;
  std::unique_ptr<handles> handles_;
};

} // namespace bench::with_cuda
