#include "cpu/textures.hpp"

#include "common/allocation.hpp"
#include "cpu/mapping.hpp"
#include "support/arithmetic.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

namespace sheaf::plugin::cpu {
namespace {

// A mipmap has only levels, which are textures too.
struct stored_texture {
  abi::pixel_grid grid{};
  std::optional<mapping> pixels;
  std::vector<std::unique_ptr<stored_texture>> levels;
};

// A kernel's handle is the address of the base.
struct texture_handle : abi::software_texture {
  std::vector<abi::pixel_grid> grids;
};

stored_texture& stored_at(abi::texture_object* texture) {
  return *reinterpret_cast<stored_texture*>(texture);
}

abi::pixel_grid grid_of(const abi::texture_shape& shape, void* pixels, std::uint64_t row_pitch) {
  abi::pixel_grid grid{
      static_cast<unsigned char*>(pixels), row_pitch, row_pitch * shape.extent[1], {}, shape.format};
  std::ranges::transform(shape.extent, grid.extent,
                         [](std::uint64_t length) { return static_cast<std::int32_t>(length); });
  return grid;
}

std::unique_ptr<stored_texture> make_texture(const abi::texture_shape& shape) {
  auto made = std::make_unique<stored_texture>();
  if (shape.kind == abi::texture_kind::mipmap) {
    for (std::uint32_t level = 0; level < shape.levels; ++level)
      made->levels.push_back(make_texture(abi::level_of(shape, level)));
    return made;
  }
  const std::uint64_t row_size = shape.extent[0] * shape.format.size();
  const std::uint64_t size = saturated_product({row_size, shape.extent[1], shape.extent[2]});
  check_allocation(size, 0, host_memory_size());
  made->grid = grid_of(shape, made->pixels.emplace(size).data(), row_size);
  return made;
}

struct byte_box {
  unsigned char* start;
  std::uint64_t row_pitch, slice_pitch;
};

byte_box box_at(const abi::texture_copy_command::side& side) {
  if (side.texture == nullptr)
    return {reinterpret_cast<unsigned char*>(side.start), side.row_pitch,
            std::uint64_t{side.row_pitch} * side.rows_per_slice};
  const abi::pixel_grid& grid = stored_at(side.texture).grid;
  return {grid.bytes + side.start + side.first_row * grid.row_pitch + side.first_slice * grid.slice_pitch,
          grid.row_pitch, grid.slice_pitch};
}

} // namespace

// A float cannot tell the pixels of a longer side apart.
abi::texture_limits software_texture_limits() {
  constexpr std::uint32_t side = 1U << 24U;
  constexpr abi::texture_extents extents{{side, 1, 1},    {side, side, 1},    {side, side, side},
                                         {side, 1, side}, {side, side, side}, {side, side, 6}};
  return {.max_row_pitch = INT32_MAX,
          .sampled = extents,
          .unsampled = extents,
          .mipmap_line = {side, 1, 1},
          .mipmap_plane = {side, side, 1},
          .gather = {side, side, 1},
          .rows = {side, side, 1},
          .long_row_length = abi::max_grid_extent,
          .address_alignment = sizeof(float),
          .pitch_alignment = sizeof(float),
          .max_anisotropy = 16};
}

void allocate_texture(abi::device_object* /*owner*/, const abi::texture_shape* shape,
                      abi::texture_object** result) {
  *result = reinterpret_cast<abi::texture_object*>(make_texture(*shape).release());
}

void get_texture_level(abi::device_object* /*owner*/, abi::texture_object* mipmap, std::uint32_t level,
                       abi::texture_object** result) {
  *result = reinterpret_cast<abi::texture_object*>(stored_at(mipmap).levels.at(level).get());
}

void free_texture(abi::device_object* /*owner*/, abi::texture_object* texture,
                  const abi::texture_shape* /*shape*/) {
  delete &stored_at(texture);
}

void create_texture_handle(abi::device_object* /*owner*/, const abi::texture_view* view,
                           std::uint64_t* handle) {
  auto made = std::make_unique<texture_handle>();
  if (view->texture == nullptr)
    made->grids.push_back(grid_of(view->shape, view->address, view->row_pitch));
  else if (view->shape.kind != abi::texture_kind::mipmap)
    made->grids.push_back(stored_at(view->texture).grid);
  else
    for (const auto& level : stored_at(view->texture).levels) made->grids.push_back(level->grid);
  for (abi::pixel_grid& grid : made->grids) grid.format = view->shape.format;
  made->levels = made->grids.data();
  if (view->sampler != nullptr) made->sampler = *view->sampler;
  *handle = reinterpret_cast<std::uint64_t>(static_cast<abi::software_texture*>(made.release()));
}

void destroy_texture_handle(abi::device_object* /*owner*/, std::uint64_t handle, bool /*is_sampled*/) {
  delete static_cast<texture_handle*>(reinterpret_cast<abi::software_texture*>(handle));
}

abi::copy_command as_plain_copy(const abi::texture_copy_command& copy) {
  const byte_box to = box_at(copy.destination);
  const byte_box from = box_at(copy.source);
  return {to.start,     from.start,     copy.width,     copy.height,     copy.depth,
          to.row_pitch, to.slice_pitch, from.row_pitch, from.slice_pitch};
}

} // namespace sheaf::plugin::cpu
