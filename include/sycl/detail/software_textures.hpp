// Mipmaps, cubemaps and gathering, for devices without texture units.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/software_sampler.hpp>

namespace sycl::detail {

using sheaf::abi::software_texture;

template <class T, int Dimensions>
channels<T> sample_level(const software_texture& texture, grid_point<float> at, float level) {
  const texture_sampler& sampler = texture.sampler;
  level = bounded(level, sampler.least_level, sampler.greatest_level);
  const int first = static_cast<int>(sampler.is_linear_between_levels ? level : level + 0.5F);
  const float fraction = sampler.is_linear_between_levels ? level - float(first) : 0;
  return detail::weighted_sum<T>(texture.levels->format, fraction > 0 ? 2 : 1, [&](int step, float& weight) {
    weight = step != 0 ? fraction : 1 - fraction;
    return detail::sample_grid<T, Dimensions>(texture.levels[first + step], sampler, at);
  });
}

// Spreads samples along the longer gradient, at the level where each covers about one pixel.
template <class T, int Dimensions>
channels<T> sample_gradients(const software_texture& texture, grid_point<float> at, grid_point<float> one,
                             grid_point<float> other) {
  const auto pixels_along = [&](grid_point<float> gradient) {
    float squares = 0;
    for (int d = 0; d < Dimensions; ++d) {
      const float pixels = gradient.axis[d] * float(texture.levels[0].extent[d]);
      squares += pixels * pixels;
    }
    return __builtin_sqrtf(squares);
  };
  const float lengths[] = {pixels_along(one), pixels_along(other)};
  const bool is_one_longer = lengths[0] > lengths[1];
  const float longer = is_one_longer ? lengths[0] : lengths[1];
  const float shorter = is_one_longer ? lengths[1] : lengths[0];
  const float count = Dimensions == 1 ? 1
                                      : bounded(__builtin_ceilf(longer / (shorter > 1 ? shorter : 1)), 1.0F,
                                                texture.sampler.anisotropy);
  return detail::weighted_sum<T>(
      texture.levels->format, static_cast<int>(count), [&](int tap, float& weight) {
        weight = 1 / count;
        grid_point<float> moved = at;
        for (int d = 0; d < Dimensions; ++d)
          moved.axis[d] +=
              ((float(tap) + 0.5F) / count - 0.5F) * (is_one_longer ? one.axis[d] : other.axis[d]);
        return detail::sample_level<T, Dimensions>(texture, moved, __builtin_log2f(longer / count));
      });
}

// The faces are +x, -x, +y, -y, +z and -z. On each, `s` and `t` run from 0 to 1.
struct cube_point {
  float s, t;
  int face;
};

inline cube_point point_towards(grid_point<float> direction) {
  const auto [x, y, z] = direction.axis;
  const float size[] = {__builtin_fabsf(x), __builtin_fabsf(y), __builtin_fabsf(z)};
  const auto on = [](int face, float s, float t, float distance) {
    return cube_point{(s / distance + 1) / 2, (t / distance + 1) / 2, face};
  };
  if (size[0] > size[1] && size[0] > size[2]) return on(x < 0 ? 1 : 0, x < 0 ? z : -z, -y, size[0]);
  if (size[1] > size[2]) return on(y < 0 ? 3 : 2, x, y < 0 ? -z : z, size[1]);
  return on(z < 0 ? 5 : 4, z < 0 ? -x : x, -y, size[2]);
}

// The pixel of the next face that stands in for one beyond this face's edge.
inline grid_point<int> across_seam(grid_point<int> index, int extent) {
  const float s = float(2 * index.axis[0] + 1) / float(extent) - 1;
  const float t = float(2 * index.axis[1] + 1) / float(extent) - 1;
  const int face = index.axis[2];
  const float sign = face % 2 == 0 ? 1 : -1;
  const cube_point next = detail::point_towards(face < 2   ? grid_point<float>{{sign, -t, -sign * s}}
                                                : face < 4 ? grid_point<float>{{s, sign, sign * t}}
                                                           : grid_point<float>{{sign * s, -t, sign}});
  const auto pixel_at = [&](float place) {
    return bounded(static_cast<int>(place * float(extent)), 0, extent - 1);
  };
  return {{pixel_at(next.s), pixel_at(next.t), next.face}};
}

template <class T> channels<T> sample_cube(const software_texture& texture, grid_point<float> direction) {
  const pixel_grid& grid = texture.levels[0];
  const texture_sampler& sampler = texture.sampler;
  const cube_point at = detail::point_towards(direction);
  return detail::filter_grid<T, 2>(grid, sampler, {{at.s, at.t}}, at.face, [&](grid_point<int> index) {
    const grid_point<int> within = detail::point_within<2>(grid, sampler, index);
    const bool is_outside = within.axis[0] != index.axis[0] || within.axis[1] != index.axis[1];
    return is_outside && sampler.is_seamless && sampler.is_linear
               ? detail::across_seam({{bounded(index.axis[0], -1, grid.extent[0]),
                                       bounded(index.axis[1], -1, grid.extent[1]), at.face}},
                                     grid.extent[0])
               : within;
  });
}

// Goes round the window from the second row's first pixel.
template <class T>
channels<T> gather_channel(const software_texture& texture, grid_point<float> at, unsigned channel) {
  const pixel_grid& grid = texture.levels[0];
  const filter_window window = detail::window_at<2>(grid, texture.sampler, true, at, 0);
  channels<T> gathered{};
  for (int corner = 0; corner < 4; ++corner) {
    grid_point<int> index = window.first;
    index.axis[0] += corner == 1 || corner == 2 ? 1 : 0;
    index.axis[1] += corner < 2 ? 1 : 0;
    gathered.value[corner] =
        detail::load_pixel<T>(grid, detail::point_within<2>(grid, texture.sampler, index)).value[channel];
  }
  return gathered;
}

} // namespace sycl::detail

#include <sycl/detail/epilogue.hpp>
