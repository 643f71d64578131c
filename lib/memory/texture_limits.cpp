#include "memory/texture_limits.hpp"

#include <fmt/ranges.h>

namespace sheaf::memory {
namespace {

using abi::texture_kind;
using extent_limit = std::span<const std::uint32_t, 3>;

extent_limit limit_in(const abi::texture_extents& all, const abi::texture_shape& shape) {
  if (shape.kind == texture_kind::cube) return all.cube;
  if (shape.kind == texture_kind::layered)
    return shape.dimensions == 1 ? all.layered_line : all.layered_plane;
  return shape.dimensions == 1 ? all.line : shape.dimensions == 2 ? all.plane : all.volume;
}

std::string extent_text(const abi::texture_shape& shape) {
  const bool has_layers = shape.kind == texture_kind::layered || shape.kind == texture_kind::cube;
  return fmt::format("{}{} pixels", has_layers ? fmt::format("{} layers of ", shape.extent[2]) : "",
                     fmt::join(std::span(shape.extent, shape.dimensions), " x "));
}

std::string excess_over(extent_limit limit, const backend::device& device, const abi::texture_shape& shape,
                        std::string_view what) {
  if (std::ranges::equal(shape.extent, limit, std::less_equal())) return {};
  abi::texture_shape largest = shape;
  std::ranges::copy(limit, largest.extent);
  return fmt::format("{} has {}; the limit of {} is {}", what, extent_text(shape), device.name(),
                     extent_text(largest));
}

std::string obstacle_to_placement(const backend::device& device, const abi::texture_view& view) {
  const abi::texture_limits& limits = device.info().textures;
  const std::uint64_t width = view.shape.extent[0];
  if (reinterpret_cast<std::uintptr_t>(view.address) % limits.address_alignment != 0)
    return fmt::format("the address {} is no multiple of the {} bytes that {} needs", view.address,
                       limits.address_alignment, device.name());
  if (width > limits.rows[0] && (view.sampler->is_linear || view.sampler->is_normalized))
    return fmt::format("a row of {} pixels cannot have normalized coordinates or a linear filter; {} has "
                       "those for rows of up to {}",
                       width, device.name(), limits.rows[0]);
  if (view.shape.dimensions == 1) return {};
  if (const std::uint64_t row_size = width * view.shape.format.size(); view.row_pitch < row_size)
    return fmt::format("a pitch of {} bytes is less than the {} that a row takes", view.row_pitch, row_size);
  if (view.row_pitch % limits.pitch_alignment != 0 || view.row_pitch > limits.max_row_pitch)
    return fmt::format("the pitch is {} bytes; {} needs a multiple of {}, up to {}", view.row_pitch,
                       device.name(), limits.pitch_alignment, limits.max_row_pitch);
  return {};
}

} // namespace

std::string shape_text(const abi::texture_shape& shape) {
  return fmt::format("{} of {} bytes", extent_text(shape), shape.format.size());
}

std::string obstacle_to_texture(const backend::device& device, const abi::texture_shape& shape) {
  const abi::texture_limits& limits = device.info().textures;
  if (shape.kind == texture_kind::gather)
    return excess_over(limits.gather, device, shape, "an image to gather from");
  if (shape.kind == texture_kind::mipmap && shape.dimensions < 3)
    return excess_over(shape.dimensions == 1 ? limits.mipmap_line : limits.mipmap_plane, device, shape,
                       "a mipmap");
  return excess_over(limit_in(limits.sampled, shape), device, shape, "an image");
}

std::string obstacle_to_surface(const backend::device& device, const abi::texture_shape& shape) {
  if (shape.kind == texture_kind::mipmap)
    return "a mipmap needs a sampler; only its levels can be unsampled images";
  return excess_over(limit_in(device.info().textures.unsampled, shape), device, shape, "an unsampled image");
}

std::string obstacle_to_rows(const backend::device& device, const abi::texture_shape& shape) {
  const abi::texture_limits& limits = device.info().textures;
  if (shape.kind != texture_kind::plain || shape.dimensions == 3)
    return "USM holds only standard images of one or two dimensions; use alloc_image_mem";
  const std::uint32_t one_row[] = {limits.long_row_length, 1, 1};
  return excess_over(shape.dimensions == 1 ? one_row : limits.rows, device, shape, "an image in USM");
}

std::string obstacle_to_view(const backend::device& device, const abi::texture_view& view) {
  if (view.sampler == nullptr) return obstacle_to_surface(device, view.shape);
  if (view.shape.kind == texture_kind::mipmap && !view.sampler->is_normalized)
    return "a mipmap needs normalized coordinates";
  if (view.texture != nullptr) return {};
  const std::string obstacle = obstacle_to_rows(device, view.shape);
  return obstacle.empty() ? obstacle_to_placement(device, view) : obstacle;
}

} // namespace sheaf::memory
