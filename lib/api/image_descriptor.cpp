#include "api/image_descriptor.hpp"

#include "support/error.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace sycl::ext::oneapi::experimental {

image_descriptor::image_descriptor(range<1> size, unsigned channels, image_channel_type channel,
                                   image_type kind, unsigned levels, unsigned layers, unsigned samples,
                                   std::size_t row_step, std::size_t slice_step)
    : image_descriptor(range<3>(size[0], 0, 0), channels, channel, kind, levels, layers, samples, row_step,
                       slice_step) {}

image_descriptor::image_descriptor(range<2> size, unsigned channels, image_channel_type channel,
                                   image_type kind, unsigned levels, unsigned layers, unsigned samples,
                                   std::size_t row_step, std::size_t slice_step)
    : image_descriptor(range<3>(size[0], size[1], 0), channels, channel, kind, levels, layers, samples,
                       row_step, slice_step) {}

image_descriptor::image_descriptor(range<3> size, unsigned channels, image_channel_type channel,
                                   image_type kind, unsigned levels, unsigned layers, unsigned samples,
                                   std::size_t row_step, std::size_t slice_step)
    : width(size[0]), height(size[1]), depth(size[2]), num_channels(channels), channel_type(channel),
      type(kind), num_levels(levels), array_size(layers), num_samples(samples), row_pitch(row_step),
      slice_pitch(slice_step) {
  verify();
}

image_descriptor image_descriptor::get_mip_level_desc(unsigned level) const {
  if (type != image_type::mipmap) sheaf::fail(errc::invalid, "only the descriptor of a mipmap has levels");
  const auto halved = [&](std::size_t length) {
    return length == 0 ? 0 : std::max<std::size_t>(length >> std::min(level, 63U), 1);
  };
  return {range<3>(halved(width), halved(height), halved(depth)), num_channels, channel_type};
}

void image_descriptor::verify() const {
  const auto require = [&](bool holds, std::string_view rule) {
    if (!holds)
      sheaf::fail(
          errc::invalid,
          "{}; this descriptor has {} x {} x {} pixels, {} channels, {} levels and an array_size of {}", rule,
          width, height, depth, num_channels, num_levels, array_size);
  };
  require(type <= image_type::gather && channel_type <= image_channel_type::fp32,
          "an image's type and channel type must be values of their enums");
  require(num_channels >= 1 && num_channels <= 4, "an image has one to four channels");
  require((type == image_type::mipmap) == (num_levels > 1),
          "a mipmap has several levels, and no other image does");
  require((type == image_type::array || type == image_type::cubemap) == (array_size > 1),
          "an image array or a cubemap has several layers, and no other image does");
  require(type != image_type::array || depth == 0, "the layers of an image array have one or two dimensions");
  require(type != image_type::cubemap || (array_size == 6 && depth == 0 && width == height && width != 0),
          "a cubemap has six square layers");
  require(type != image_type::gather || (width != 0 && height != 0 && depth == 0),
          "an image to gather from has two dimensions");
}

} // namespace sycl::ext::oneapi::experimental

namespace sheaf::api {
namespace {

using sycl::image_channel_type;

struct channel_type_row {
  image_channel_type type;
  abi::channel_kind kind;
  std::uint8_t size;
};

constexpr channel_type_row channel_types[] = {
    {image_channel_type::snorm_int8, abi::channel_kind::snorm, 1},
    {image_channel_type::snorm_int16, abi::channel_kind::snorm, 2},
    {image_channel_type::unorm_int8, abi::channel_kind::unorm, 1},
    {image_channel_type::unorm_int16, abi::channel_kind::unorm, 2},
    {image_channel_type::signed_int8, abi::channel_kind::signed_integer, 1},
    {image_channel_type::signed_int16, abi::channel_kind::signed_integer, 2},
    {image_channel_type::signed_int32, abi::channel_kind::signed_integer, 4},
    {image_channel_type::unsigned_int8, abi::channel_kind::unsigned_integer, 1},
    {image_channel_type::unsigned_int16, abi::channel_kind::unsigned_integer, 2},
    {image_channel_type::unsigned_int32, abi::channel_kind::unsigned_integer, 4},
    {image_channel_type::fp16, abi::channel_kind::real, 2},
    {image_channel_type::fp32, abi::channel_kind::real, 4},
};

// Only normalized coordinates repeat.
abi::texture_edge bindless_edge(sycl::addressing_mode mode, bool is_normalized) {
  if (mode == sycl::addressing_mode::clamp) return abi::texture_edge::border;
  if (mode == sycl::addressing_mode::clamp_to_edge || !is_normalized) return abi::texture_edge::clamp;
  return mode == sycl::addressing_mode::mirrored_repeat ? abi::texture_edge::mirror
                                                        : abi::texture_edge::repeat;
}

} // namespace

bool has_supported_format(const image_descriptor& descriptor) {
  return descriptor.num_channels != 3 && descriptor.num_samples <= 1 &&
         std::ranges::count(channel_types, descriptor.channel_type, &channel_type_row::type) != 0;
}

abi::texture_shape texture_shape_of(const image_descriptor& descriptor) {
  using sycl::ext::oneapi::experimental::image_type;
  static_assert(static_cast<abi::texture_kind>(image_type::array) == abi::texture_kind::layered &&
                static_cast<abi::texture_kind>(image_type::gather) == abi::texture_kind::gather);
  descriptor.verify();
  if (!has_supported_format(descriptor))
    fail(errc::feature_not_supported,
         "no device has images of {}; a pixel is one sample of 1, 2 or 4 channels of 8, 16 or 32 bits",
         descriptor.num_channels == 3 ? "3 channels"
         : descriptor.num_samples > 1 ? "several samples"
                                      : "a packed channel type");
  const auto [width, height, depth] = std::tie(descriptor.width, descriptor.height, descriptor.depth);
  if (width == 0 || (height == 0 && depth != 0))
    fail(errc::invalid, "an image cannot have {} x {} x {} pixels", width, height, depth);
  if (const unsigned most = std::bit_width(std::max({width, height, depth})); descriptor.num_levels > most)
    fail(errc::invalid, "a mipmap of {} x {} x {} pixels has up to {} levels, not {}", width, height, depth,
         most, descriptor.num_levels);
  const channel_type_row& channel =
      *std::ranges::find(channel_types, descriptor.channel_type, &channel_type_row::type);
  return {
      {channel.kind, channel.size, static_cast<std::uint8_t>(descriptor.num_channels)},
      static_cast<abi::texture_kind>(descriptor.type),
      depth != 0    ? 3U
      : height != 0 ? 2U
                    : 1U,
      std::max(descriptor.num_levels, 1U),
      {width, std::max<std::size_t>(height, 1), std::max<std::size_t>({depth, descriptor.array_size, 1})}};
}

image_channel_type channel_type_of(abi::pixel_format format) {
  return std::ranges::find_if(channel_types,
                              [&](const channel_type_row& row) {
                                return row.kind == format.kind && row.size == format.channel_size;
                              })
      ->type;
}

sycl::range<3> range_of(const abi::texture_shape& shape) {
  return {shape.extent[0], shape.dimensions >= 2 ? shape.extent[1] : 0,
          shape.dimensions == 3 ? shape.extent[2] : 0};
}

abi::texture_sampler
texture_sampler_of(const sycl::ext::oneapi::experimental::bindless_image_sampler& sampler,
                   const abi::texture_shape& shape, const abi::texture_limits& limits) {
  const bool is_cube = shape.kind == abi::texture_kind::cube;
  const bool is_mipmap = shape.kind == abi::texture_kind::mipmap;
  const auto within = [](float value, float least, float greatest) {
    return std::fmin(std::fmax(value, least), greatest);
  };
  abi::texture_sampler made{};
  made.is_normalized = is_cube || sampler.coordinate == sycl::coordinate_normalization_mode::normalized;
  made.is_linear = sampler.filtering == sycl::filtering_mode::linear;
  made.is_linear_between_levels = is_mipmap && sampler.mipmap_filtering == sycl::filtering_mode::linear;
  made.has_short_weights = true;
  made.is_seamless = is_cube && sampler.cubemap_filtering ==
                                    sycl::ext::oneapi::experimental::cubemap_filtering_mode::seamless;
  for (unsigned axis = 0; axis < shape.dimensions && !made.is_seamless; ++axis)
    made.edges[axis] = bindless_edge(sampler.addressing[axis], made.is_normalized);
  made.greatest_level = within(sampler.max_mipmap_level_clamp, 0, static_cast<float>(shape.levels - 1));
  made.least_level = within(sampler.min_mipmap_level_clamp, 0, made.greatest_level);
  made.anisotropy = is_mipmap ? std::floor(within(sampler.max_anisotropy, 1, limits.max_anisotropy)) : 1;
  return made;
}

} // namespace sheaf::api
