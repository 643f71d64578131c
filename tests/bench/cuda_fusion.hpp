// The CUDA twins of the rows on fusion and loops. The functions launch on the stream of cuda_baselines.hpp.
#pragma once

#include "fusion_items.hpp"

#include <functional>
#include <memory>

namespace bench::with_cuda {

using work = std::function<void()>;

// Each gives a function that launches the work as a CUDA graph.
work captured(const work& launches);
// These repeat it until the int on the device is zero: by a copy and a wait each round, or as a `while` node.
work asking_host(const work& launches, const int* condition);
work looping_on_device(const work& launches, const int* condition); // empty before CUDA 12.4

void blend(float* out, const float* a, const float* b, unsigned n);
// Stage s writes at out + s * pitch.
void blend_fused(float* out, size_t pitch, const float* a, const float* b, unsigned n, int stages);
void smooth(float* out, const float* in, unsigned n);
void smooth_in_one_block(float* a, float* b, unsigned n, int steps);
void count_down(int* rounds);
void optimise_in_stages(const optimiser& of, unsigned n);
void optimise_fused(const optimiser& of, unsigned n);
void iterate(const solver& of);

} // namespace bench::with_cuda
