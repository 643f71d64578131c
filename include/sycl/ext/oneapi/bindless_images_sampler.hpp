// sycl_ext_oneapi_bindless_images: how a sampled image is read.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/pixels.hpp>

namespace sycl::ext::oneapi::experimental {

enum class cubemap_filtering_mode : unsigned { disjointed, seamless };

struct bindless_image_sampler {
private:
  // One addressing mode for all dimensions, or an array of three.
  struct modes {
    modes(addressing_mode all) noexcept : each{all, all, all} {}
    modes(const addressing_mode* three) noexcept : each{three[0], three[1], three[2]} {}

    addressing_mode each[3];
  };

public:
  bindless_image_sampler() = default;
  bindless_image_sampler(modes edges, coordinate_normalization_mode unit, filtering_mode filter,
                         cubemap_filtering_mode seams = cubemap_filtering_mode::disjointed) noexcept
      : addressing{edges.each[0], edges.each[1], edges.each[2]}, coordinate(unit), filtering(filter),
        cubemap_filtering(seams) {}
  bindless_image_sampler(modes edges, coordinate_normalization_mode unit, filtering_mode filter,
                         filtering_mode between_levels, float least_level, float greatest_level,
                         float anisotropy) noexcept
      : addressing{edges.each[0], edges.each[1], edges.each[2]}, coordinate(unit), filtering(filter),
        mipmap_filtering(between_levels), min_mipmap_level_clamp(least_level),
        max_mipmap_level_clamp(greatest_level), max_anisotropy(anisotropy) {}

  addressing_mode addressing[3] = {addressing_mode::none, addressing_mode::none, addressing_mode::none};
  coordinate_normalization_mode coordinate = coordinate_normalization_mode::unnormalized;
  filtering_mode filtering = filtering_mode::nearest;
  filtering_mode mipmap_filtering = filtering_mode::nearest;
  cubemap_filtering_mode cubemap_filtering = cubemap_filtering_mode::disjointed;
  float min_mipmap_level_clamp = 0, max_mipmap_level_clamp = 0;
  float max_anisotropy = 0;
};

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
