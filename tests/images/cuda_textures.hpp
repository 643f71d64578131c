// The CUDA twins of the image benchmark.
#pragma once

#include <cstddef>

#ifdef __CUDACC__
#define BENCH_BOTH __host__ __device__
#else
#define BENCH_BOTH
#endif

namespace bench {

inline constexpr int image_side = 8192;
inline constexpr int image_middle = image_side / 2;
inline constexpr int block_side = 16;

struct image_point {
  float x, y;
};

// Turns the image about its centre. Every product is exact, so both sides sample the same points.
BENCH_BOTH inline image_point turned(int x, int y, int tap) {
  const auto u = float(x - image_middle), v = float(y - image_middle);
  const float centre = image_middle + 0.375F * float(tap);
  return {u * 0.875F - v * 0.3125F + centre, u * 0.3125F + v * 0.875F + centre};
}

namespace with_cuda {

// A square texture with a linear filter and clamped edges, of floats or of four normalized bytes.
class texture_twin {
public:
  texture_twin(const void* pixels, bool has_bytes);
  texture_twin(const texture_twin&) = delete;
  texture_twin& operator=(const texture_twin&) = delete;
  ~texture_twin();

  // For each pixel, the sum of the channels of 1 or 16 samples.
  void sample(int taps, float* sums) const;

private:
  void* array_ = nullptr;
  unsigned long long texture_ = 0;
  bool has_bytes_;
};

void wait_for_textures();

} // namespace with_cuda
} // namespace bench
