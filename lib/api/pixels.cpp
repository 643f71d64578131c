// Image formats and samplers. Conversion and filtering follow OpenCL's rules, since SYCL gives none.
#include "support/error.hpp"

#include <sycl/half.hpp>
#include <sycl/image.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <optional>

namespace sycl::detail {
namespace {

// Calls `visit` with a value of the type in which the format stores a channel.
template <class Visit> auto with_channel_type(image_format format, Visit visit) {
  using enum image_format;
  switch (format) {
  case r8g8b8a8_unorm:
  case b8g8r8a8_unorm:
  case r8g8b8a8_uint: return visit(std::uint8_t{});
  case r16g16b16a16_unorm:
  case r16g16b16a16_uint: return visit(std::uint16_t{});
  case r32b32g32a32_uint: return visit(std::uint32_t{});
  case r8g8b8a8_sint: return visit(std::int8_t{});
  case r16g16b16a16_sint: return visit(std::int16_t{});
  case r32b32g32a32_sint: return visit(std::int32_t{});
  case r16b16g16a16_sfloat: return visit(half{});
  case r32g32b32a32_sfloat: break;
  }
  return visit(float{});
}

// What a channel of 1.0 is stored as.
template <class Channel> double channel_unit(image_format format) {
  using enum image_format;
  const bool is_normalized =
      format == r8g8b8a8_unorm || format == b8g8r8a8_unorm || format == r16g16b16a16_unorm;
  return is_normalized ? double(std::numeric_limits<Channel>::max()) : 1;
}

// Its own inverse.
pixel in_stored_order(image_format format, pixel colour) {
  if (format == image_format::b8g8r8a8_unorm) std::swap(colour[0], colour[2]);
  return colour;
}

std::optional<std::size_t> pixel_offset(const pixel_layout& layout, by_image_axis<int> position) {
  std::size_t offset = 0;
  for (std::size_t axis = 0; axis < position.size(); ++axis) {
    if (position[axis] < 0 || std::size_t(position[axis]) >= layout.extent[axis]) return std::nullopt;
    offset += position[axis] * layout.stride[axis];
  }
  return offset;
}

// Where a sampler finds the pixel of this index along an axis; -1 for the border.
int addressed_index(addressing_mode mode, double index, double extent) {
  const auto wrapped = [&](double period) { return index - period * std::floor(index / period); };
  if (mode == addressing_mode::clamp_to_edge) index = std::max(0.0, std::min(index, extent - 1));
  if (mode == addressing_mode::repeat) index = wrapped(extent);
  if (mode == addressing_mode::mirrored_repeat)
    index = std::min(wrapped(2 * extent), 2 * extent - 1 - wrapped(2 * extent));
  return index >= 0 && index < std::min<double>(extent, INT32_MAX) ? static_cast<int>(index) : -1;
}

pixel_format stored_format_of(image_format format) {
  using enum sheaf::abi::channel_kind;
  return with_channel_type(format, [&]<class Channel>(Channel) {
    const auto integer = std::is_signed_v<Channel>            ? signed_integer
                         : channel_unit<Channel>(format) != 1 ? unorm
                                                              : unsigned_integer;
    return pixel_format{std::is_integral_v<Channel> ? integer : real, sizeof(Channel), 4};
  });
}

sheaf::abi::texture_edge edge_of(addressing_mode mode) {
  using sheaf::abi::texture_edge;
  switch (mode) {
  case addressing_mode::mirrored_repeat: return texture_edge::mirror;
  case addressing_mode::repeat: return texture_edge::repeat;
  case addressing_mode::clamp_to_edge: return texture_edge::clamp;
  default: return texture_edge::border;
  }
}

} // namespace

pixel_layout::pixel_layout(image_format format, image_sampler sampler, int dimensions,
                           by_image_axis<std::size_t> extent, std::array<std::size_t, 2> pitch)
    : format(format), sampler(sampler), dimensions(dimensions), extent(extent) {
  std::size_t size = with_channel_type(format, [](auto channel) { return 4 * sizeof(channel); });
  for (std::size_t axis = 0; axis < extent.size(); ++axis) {
    const std::size_t given = axis == 0 ? 0 : pitch[axis - 1];
    if (given != 0 && given < size)
      sheaf::fail(errc::invalid, "an image's pitch of {} bytes is less than the {} that a {} takes", given,
                  size, axis == 1 ? "row" : "slice");
    stride[axis] = std::max(given, size);
    if (__builtin_mul_overflow(stride[axis], extent[axis], &size))
      sheaf::fail(errc::memory_allocation, "an image of {} x {} x {} pixels is more than memory can hold",
                  extent[0], extent[1], extent[2]);
  }
  byte_size = size;
}

pixel pixel_layout::read(const std::byte* bytes, by_image_axis<int> position) const noexcept {
  const auto offset = pixel_offset(*this, position);
  if (!offset) return {};
  return with_channel_type(format, [&]<class Channel>(Channel) {
    std::array<Channel, 4> stored{};
    std::memcpy(stored.data(), bytes + *offset, sizeof(stored));
    pixel colour;
    std::ranges::transform(stored, colour.begin(),
                           [&](Channel each) { return double(each) / channel_unit<Channel>(format); });
    return in_stored_order(format, colour);
  });
}

void pixel_layout::write(std::byte* bytes, by_image_axis<int> position, const pixel& colour) const {
  const auto offset = pixel_offset(*this, position);
  if (!offset)
    sheaf::fail(errc::invalid, "pixel ({}, {}, {}) is outside an image of {} x {} x {}", position[0],
                position[1], position[2], extent[0], extent[1], extent[2]);
  with_channel_type(format, [&]<class Channel>(Channel) {
    std::array<Channel, 4> stored{};
    std::ranges::transform(in_stored_order(format, colour), stored.begin(), [&](double each) {
      using limits = std::numeric_limits<Channel>;
      if constexpr (limits::is_integer) {
        const double scaled = std::isnan(each) ? 0 : std::rint(each * channel_unit<Channel>(format));
        each = std::clamp<double>(scaled, limits::min(), limits::max());
      }
      return static_cast<Channel>(each);
    });
    std::memcpy(bytes + *offset, stored.data(), sizeof(stored));
  });
}

pixel pixel_layout::sample(const std::byte* bytes, by_image_axis<float> position) const noexcept {
  const bool is_linear = sampler.filtering == filtering_mode::linear;
  const bool is_normalized = sampler.coordinate == coordinate_normalization_mode::normalized;
  pixel sum{};
  // Each bit of `corner` chooses between the two pixels whose centres are nearest along an axis.
  for (unsigned corner = 0; corner < (is_linear ? 1U << dimensions : 1); ++corner) {
    by_image_axis<int> index{};
    double weight = 1;
    for (int axis = 0; axis < dimensions; ++axis) {
      const auto size = static_cast<double>(extent[axis]);
      const double place = position[axis] * (is_normalized ? size : 1) - (is_linear ? 0.5 : 0);
      const double chosen = std::floor(place) + (corner >> axis & 1);
      if (is_linear) weight *= 1 - std::abs(place - chosen);
      index[axis] = addressed_index(sampler.addressing, chosen, size);
    }
    if (weight == 0) continue; // or an infinite neighbour would give a NaN
    const pixel colour = read(bytes, index);
    for (std::size_t channel = 0; channel < sum.size(); ++channel) sum[channel] += weight * colour[channel];
  }
  return sum;
}

kernel_pixels::kernel_pixels(const pixel_layout& layout)
    : row_pitch(layout.stride[1]), slice_pitch(layout.stride[2]), extent{},
      format(stored_format_of(layout.format)), is_blue_first(layout.format == image_format::b8g8r8a8_unorm),
      sampler{} {
  for (std::size_t axis = 0; axis < layout.extent.size(); ++axis) {
    if (layout.extent[axis] > sheaf::abi::max_grid_extent)
      sheaf::fail(errc::invalid, "a kernel cannot access an image that is {} pixels long; the limit is {}",
                  layout.extent[axis], sheaf::abi::max_grid_extent);
    if (layout.stride[axis] % format.channel_size != 0)
      sheaf::fail(
          errc::invalid,
          "a kernel cannot access an image whose pitch of {} bytes is no multiple of its channels' {}",
          layout.stride[axis], format.channel_size);
    extent[axis] = static_cast<std::int32_t>(layout.extent[axis]);
    // An empty image has no pixel to repeat.
    sampler.edges[axis] =
        extent[axis] != 0 ? edge_of(layout.sampler.addressing) : sheaf::abi::texture_edge::border;
  }
  sampler.is_normalized = layout.sampler.coordinate == coordinate_normalization_mode::normalized;
  sampler.is_linear = layout.sampler.filtering == filtering_mode::linear;
}

} // namespace sycl::detail
