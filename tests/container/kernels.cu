// Kernels for the tests of prebuilt binaries, with parameters of every size and alignment.
struct alignas(16) terms {
  double offset;
  char unused[9];
};

struct long_table {
  char values[5000];
};

extern "C" __global__ void affine(char step, float factor, float* values, terms extra, int count) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) values[index] = factor * values[index] + extra.offset + step;
}

namespace tools {
__global__ void look_up(long_table table, int* index) { *index = table.values[*index]; }
__global__ void idle() {}
} // namespace tools
