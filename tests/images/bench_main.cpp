// Bilinear sampling of a bindless image, beside CUDA's texture objects in the same process.
#include "bench/harness.hpp"
#include "cuda_textures.hpp"

#include <sycl/ext/oneapi/bindless_images.hpp>
#include <sycl/sycl.hpp>

#include <algorithm>
#include <random>

namespace bench {
namespace {

namespace ext = sycl::ext::oneapi::experimental;

constexpr std::size_t pixel_count = std::size_t{image_side} * image_side;
constexpr int kernels_in_batch = 8;
constexpr double target_ratio = 1.05;

float sum_of(float colour) { return colour; }
float sum_of(sycl::float4 colour) { return colour.x() + colour.y() + colour.z() + colour.w(); }

template <class Colour, int Taps>
void sum_samples(sycl::queue& queue, ext::sampled_image_handle image, float* sums) {
  queue.parallel_for(sycl::nd_range<2>{{image_side, image_side}, {block_side, block_side}},
                     [=](sycl::nd_item<2> item) {
                       const int x = static_cast<int>(item.get_global_id(1));
                       const int y = static_cast<int>(item.get_global_id(0));
                       float sum = 0;
                       for (int tap = 0; tap < Taps; ++tap) {
                         const image_point at = turned(x, y, tap);
                         sum += sum_of(ext::sample_image<Colour>(image, sycl::float2{at.x, at.y}));
                       }
                       sums[y * image_side + x] = sum;
                     });
}

// Both formats have four bytes to a pixel.
template <class Colour> void add_rows(report& table, sycl::queue& queue, const std::string& name) {
  constexpr bool has_bytes = std::is_same_v<Colour, sycl::float4>;
  std::vector<std::uint32_t> pixels(pixel_count);
  std::mt19937 random{std::random_device{}()};
  for (std::uint32_t& each : pixels) {
    const auto bits = static_cast<std::uint32_t>(random());
    each = has_bytes ? bits : sycl::bit_cast<std::uint32_t>(static_cast<float>(bits) * 0x1p-32F);
  }
  const ext::image_descriptor shape{{image_side, image_side},
                                    has_bytes ? 4 : 1,
                                    has_bytes ? sycl::image_channel_type::unorm_int8
                                              : sycl::image_channel_type::fp32};
  const ext::image_mem memory{shape, queue};
  queue.ext_oneapi_copy(pixels.data(), memory.get_handle(), shape).wait();
  ext::sampled_image_handle image =
      ext::create_image(memory,
                        {sycl::addressing_mode::clamp_to_edge,
                         sycl::coordinate_normalization_mode::unnormalized, sycl::filtering_mode::linear},
                        shape, queue);
  const with_cuda::texture_twin twin{pixels.data(), has_bytes};
  float* sums = sycl::malloc_device<float>(pixel_count, queue);

  const auto add = [&](int taps, auto kernel) {
    const sample ours =
        batch_of(kernels_in_batch, [&] { kernel(queue, image, sums); }, [&] { queue.wait(); });
    const sample theirs =
        batch_of(kernels_in_batch, [&] { twin.sample(taps, sums); }, with_cuda::wait_for_textures);
    const auto result_of = [&](const sample& side) {
      std::vector<float> result(pixel_count);
      queue.memset(sums, 0xff, pixel_count * sizeof(float)).wait(); // NaNs, which agree with nothing
      side();
      queue.copy(sums, result.data(), pixel_count).wait();
      return result;
    };
    table.compare(
        "image/bilinear " + name + " x" + std::to_string(taps), target_ratio, ours, {{"tex2D", theirs}}, [&] {
          const std::vector<float> result = result_of(ours);
          return result == result_of(theirs) && !std::equal(result.begin() + 1, result.end(), result.begin());
        });
  };
  add(1, sum_samples<Colour, 1>);
  add(16, sum_samples<Colour, 16>);
  sycl::free(sums, queue);
  ext::destroy_image_handle(image, queue);
}

} // namespace
} // namespace bench

int main(int argc, char** argv) {
  bench::report table{argc, argv};
  sycl::queue queue{sycl::gpu_selector_v, sycl::property::queue::in_order{}};
  table.describe(queue.get_device().get_info<sycl::info::device::name>() + ", " +
                 queue.get_device().get_info<sycl::info::device::driver_version>());
  bench::add_rows<float>(table, queue, "float");
  bench::add_rows<sycl::float4>(table, queue, "rgba8");
  return table.finish();
}
