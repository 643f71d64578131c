// Device code that converts, addresses and filters pixels in ordinary memory, as a texture unit would.
// `T` is float, std::int32_t or std::uint32_t.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sheaf/texture.hpp>
#include <sycl/half.hpp>

#include <cstdint>
#include <limits>
#include <type_traits>

namespace sycl::detail {

using sheaf::abi::pixel_format;
using sheaf::abi::pixel_grid;
using sheaf::abi::texture_sampler;

template <class T> struct channels {
  T value[4];
};
// The first axis varies fastest.
template <class T> struct grid_point {
  T axis[3];
};

// A NaN gives `least`.
template <class T> constexpr T bounded(T value, T least, T greatest) {
  return value > greatest ? greatest : value >= least ? value : least;
}

constexpr std::uint32_t largest_channel(pixel_format format) {
  return ~std::uint32_t{0} >> (32 - 8 * format.channel_size + (format.is_signed() ? 1 : 0));
}

// `bits` is a stored channel, with zeros above it.
template <class T> T decode_channel(std::uint32_t bits, pixel_format format) {
  if (format.kind == sheaf::abi::channel_kind::real)
    return static_cast<T>(format.channel_size == 4
                              ? __builtin_bit_cast(float, bits)
                              : float(__builtin_bit_cast(half, static_cast<std::uint16_t>(bits))));
  const unsigned spare = 32 - 8 * format.channel_size;
  const std::int32_t with_sign = static_cast<std::int32_t>(bits << spare) >> spare;
  if (!format.is_normalized()) return format.is_signed() ? static_cast<T>(with_sign) : static_cast<T>(bits);
  const float fraction = float(format.is_signed() ? with_sign : static_cast<std::int32_t>(bits)) /
                         float(largest_channel(format));
  return static_cast<T>(fraction < -1 ? -1 : fraction);
}

// Rounds to nearest and saturates.
template <class T> std::uint32_t encode_channel(T value, pixel_format format) {
  if (format.kind == sheaf::abi::channel_kind::real)
    return format.channel_size == 4 ? __builtin_bit_cast(std::uint32_t, float(value))
                                    : __builtin_bit_cast(std::uint16_t, half(float(value)));
  const std::int64_t greatest = largest_channel(format);
  const std::int64_t unit = format.is_normalized() ? greatest : 1;
  const std::int64_t least = !format.is_signed() ? 0 : format.is_normalized() ? -greatest : -greatest - 1;
  std::int64_t whole = 0;
  if constexpr (std::is_integral_v<T>)
    whole = value * unit;
  else if (!__builtin_isnan(value))
    whole = static_cast<std::int64_t>(__builtin_rintf(bounded(value * float(unit), -0x1p32F, 0x1p32F)));
  return static_cast<std::uint32_t>(bounded(whole, least, greatest));
}

// Null outside the grid, whose rows are taken to hold pixels of `size` bytes.
inline unsigned char* pixel_address(const pixel_grid& grid, grid_point<int> at, std::uint32_t size) {
  const std::uint64_t x = static_cast<std::uint32_t>(at.axis[0]);
  const auto y = static_cast<std::uint32_t>(at.axis[1]);
  const auto z = static_cast<std::uint32_t>(at.axis[2]);
  if ((x + 1) * size > std::uint64_t{grid.format.size()} * static_cast<std::uint32_t>(grid.extent[0]) ||
      y >= static_cast<std::uint32_t>(grid.extent[1]) || z >= static_cast<std::uint32_t>(grid.extent[2]))
    return nullptr;
  return grid.bytes + x * size + y * grid.row_pitch + z * grid.slice_pitch;
}

// The program may have stored the pixels as any type.
using aliasing_uint16 __attribute__((may_alias)) = std::uint16_t;
using aliasing_uint32 __attribute__((may_alias)) = std::uint32_t;

// Zeros outside the grid, and for the channels that it lacks.
template <class T> channels<T> load_pixel(const pixel_grid& grid, grid_point<int> at) {
  const pixel_format format = grid.format;
  channels<T> colour{};
  const unsigned char* stored = detail::pixel_address(grid, at, format.size());
  if (stored == nullptr) return colour;
  for (int c = 0; c < 4; ++c) {
    if (c >= format.channels) continue;
    const std::uint32_t bits = format.channel_size == 4 ? reinterpret_cast<const aliasing_uint32*>(stored)[c]
                               : format.channel_size == 2
                                   ? reinterpret_cast<const aliasing_uint16*>(stored)[c]
                                   : stored[c];
    colour.value[c] = detail::decode_channel<T>(bits, format);
  }
  return colour;
}

// The grid has four channels. Does nothing outside it.
template <class T> void store_pixel(const pixel_grid& grid, grid_point<int> at, channels<T> colour) {
  unsigned char* stored = detail::pixel_address(grid, at, grid.format.size());
  if (stored == nullptr) return;
  for (int c = 0; c < 4; ++c) {
    const std::uint32_t bits = detail::encode_channel(colour.value[c], grid.format);
    if (grid.format.channel_size == 4)
      reinterpret_cast<aliasing_uint32*>(stored)[c] = bits;
    else if (grid.format.channel_size == 2)
      reinterpret_cast<aliasing_uint16*>(stored)[c] = static_cast<std::uint16_t>(bits);
    else
      stored[c] = static_cast<unsigned char>(bits);
  }
}

// Where a sampler finds the pixel of this index along an axis. The border stays outside.
inline int index_within(int index, int extent, sheaf::abi::texture_edge edge) {
  using sheaf::abi::texture_edge;
  if ((index >= 0 && index < extent) || edge == texture_edge::border) return index;
  if (edge == texture_edge::clamp) return index < 0 ? 0 : extent - 1;
  const int reflected = index < 0 ? -1 - index : index;
  const bool is_reversed = edge == texture_edge::mirror ? reflected / extent % 2 != 0 : index < 0;
  return is_reversed ? extent - 1 - reflected % extent : reflected % extent;
}

// The weighted sum of `count` colours. `term(i, weight)` gives one, and may lower its weight from 1.
// As on NVIDIA's texture units, integers of 32 bits are rounded down and shorter ones to nearest.
template <class T, class Term> channels<T> weighted_sum(pixel_format format, int count, Term term) {
  using real = std::conditional_t<std::is_integral_v<T>, double, float>;
  real sum[4] = {};
  channels<T> colour{};
  for (int i = 0; i < count; ++i) {
    float weight = 1;
    colour = term(i, weight);
    if (count == 1) return colour;
    if (weight == 0) continue; // or an infinite neighbour would give a NaN
    for (int c = 0; c < 4; ++c) sum[c] += real(weight) * real(colour.value[c]);
  }
  for (int c = 0; c < 4; ++c)
    if constexpr (std::is_integral_v<T>)
      colour.value[c] =
          static_cast<T>(bounded<real>(__builtin_floor(sum[c] + (format.channel_size < 4 ? 0.5 : 0)),
                                       std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
    else
      colour.value[c] = sum[c];
  return colour;
}

// The first of the pixels that a filter reads, and how far the position lies towards the others.
struct filter_window {
  grid_point<int> first;
  grid_point<float> fraction;
};

template <int Dimensions>
filter_window window_at(const pixel_grid& grid, const texture_sampler& sampler, bool is_linear,
                        grid_point<float> at, int layer) {
  constexpr auto farthest = float(sheaf::abi::max_grid_extent);
  filter_window window{{{0, 0, layer}}, {}};
  for (int d = 0; d < Dimensions; ++d) {
    const float scaled = sampler.is_normalized ? at.axis[d] * float(grid.extent[d]) : at.axis[d];
    float place = bounded(is_linear ? scaled - 0.5F : scaled, -farthest, farthest);
    if (is_linear && sampler.has_short_weights) place = __builtin_rintf(place * 256) / 256;
    const float whole = __builtin_floorf(place);
    window.first.axis[d] = static_cast<int>(whole);
    window.fraction.axis[d] = is_linear ? place - whole : 0;
  }
  return window;
}

// `move` takes a pixel's position to where it is stored.
template <class T, int Dimensions, class Move>
channels<T> filter_grid(const pixel_grid& grid, const texture_sampler& sampler, grid_point<float> at,
                        int layer, Move move) {
  const filter_window window = detail::window_at<Dimensions>(grid, sampler, sampler.is_linear, at, layer);
  return detail::weighted_sum<T>(
      grid.format, sampler.is_linear ? 1 << Dimensions : 1, [&](int corner, float& weight) {
        grid_point<int> index = window.first;
        for (int d = 0; d < Dimensions; ++d) {
          const int step = corner >> d & 1;
          index.axis[d] += step;
          weight *= step != 0 ? window.fraction.axis[d] : 1 - window.fraction.axis[d];
        }
        return detail::load_pixel<T>(grid, move(index));
      });
}

template <int Dimensions>
grid_point<int> point_within(const pixel_grid& grid, const texture_sampler& sampler, grid_point<int> index) {
  for (int d = 0; d < Dimensions; ++d)
    index.axis[d] = detail::index_within(index.axis[d], grid.extent[d], sampler.edges[d]);
  return index;
}

template <class T, int Dimensions>
channels<T> sample_grid(const pixel_grid& grid, const texture_sampler& sampler, grid_point<float> at,
                        int layer = 0) {
  return detail::filter_grid<T, Dimensions>(grid, sampler, at, layer, [&](grid_point<int> index) {
    return detail::point_within<Dimensions>(grid, sampler, index);
  });
}

} // namespace sycl::detail

#include <sycl/detail/epilogue.hpp>
