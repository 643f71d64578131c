// An ordinary CUDA C++ kernel. nvcc turns this file into saxpy.fatbin.
__global__ void saxpy(int count, float factor, const float* x, float* y) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) y[index] = factor * x[index] + y[index];
}
