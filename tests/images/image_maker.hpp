// What the tests of bindless images share.
#pragma once

#include "support/modes.hpp"

#include <sycl/ext/oneapi/bindless_images.hpp>

#include <numeric>

namespace ext = sycl::ext::oneapi::experimental;
using ext::image_descriptor;
using ext::image_type;
using sycl::addressing_mode;
using sycl::errc;
using sycl::float2;
using sycl::float3;
using sycl::float4;
using sycl::int2;
using sycl::int3;
using test::check_error;
using enum sycl::coordinate_normalization_mode;
using enum sycl::filtering_mode;
using enum sycl::image_channel_type;

inline const ext::bindless_image_sampler plain_sampler{addressing_mode::clamp_to_edge, unnormalized, nearest};

template <class T> std::vector<T> counting(std::size_t count, T first = 0) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

// Owns the memory and the handles that a test makes.
struct image_maker {
  image_maker() = default;
  image_maker(const image_maker&) = delete;
  image_maker& operator=(const image_maker&) = delete;
  ~image_maker() {
    for (ext::sampled_image_handle& each : sampled_images) ext::destroy_image_handle(each, queue);
    for (ext::unsampled_image_handle& each : unsampled_images) ext::destroy_image_handle(each, queue);
    for (void* each : allocations) sycl::free(each, queue);
  }

  ext::image_mem_handle memory_with(const image_descriptor& shape, const void* pixels = nullptr) {
    const ext::image_mem_handle made = memories.emplace_back(shape, queue).get_handle();
    if (pixels != nullptr) queue.ext_oneapi_copy(pixels, made, shape).wait();
    return made;
  }
  void* rows_with(const image_descriptor& shape, const void* pixels, std::size_t& pitch) {
    void* made = allocations.emplace_back(ext::pitched_alloc_device(&pitch, shape, queue));
    if (pixels != nullptr) queue.ext_oneapi_copy(pixels, made, shape, pitch).wait();
    return made;
  }
  ext::sampled_image_handle sampled(const image_descriptor& shape, const void* pixels,
                                    const ext::bindless_image_sampler& sampler = plain_sampler,
                                    bool is_in_usm = false) {
    if (!is_in_usm)
      return sampled_images.emplace_back(
          ext::create_image(memory_with(shape, pixels), sampler, shape, queue));
    std::size_t pitch = 0;
    void* rows = rows_with(shape, pixels, pitch);
    return sampled_images.emplace_back(ext::create_image(rows, pitch, sampler, shape, queue));
  }
  ext::unsampled_image_handle unsampled(ext::image_mem_handle memory, const image_descriptor& shape) {
    return unsampled_images.emplace_back(ext::create_image(memory, shape, queue));
  }
  template <class T>
  std::vector<T> pixels_of(ext::image_mem_handle memory, const image_descriptor& shape, std::size_t count) {
    std::vector<T> pixels(count);
    queue.ext_oneapi_copy(memory, pixels.data(), shape).wait();
    return pixels;
  }

  // Gives what `function` makes of each number below `count`, in a kernel.
  template <class Function> auto results_of(int count, Function function) {
    auto results = test::make_shared_vector<decltype(function(0))>(queue, count);
    test::run(mode, queue, [&] {
      queue.parallel_for(count, [=, each = results.data()](sycl::id<1> i) { each[i] = function(int(i)); });
    });
    return std::vector(results.begin(), results.end());
  }

  test::mode mode = test::eager;
  sycl::queue queue = test::queue();
  std::vector<ext::image_mem> memories;
  std::vector<ext::sampled_image_handle> sampled_images;
  std::vector<ext::unsampled_image_handle> unsampled_images;
  std::vector<void*> allocations;
};
