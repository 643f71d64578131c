// ext_oneapi_copy.
#include <sycl/queue.hpp>

#include "api/group_builder.hpp"
#include "api/image_descriptor.hpp"
#include "memory/commands.hpp"
#include "memory/texture_limits.hpp"
#include "memory/textures.hpp"
#include "memory/usm.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"

#include <fmt/ranges.h>

namespace sycl::detail {
namespace {

using side_layout = image_copy_side::layout;
using pixel_counts = std::array<std::uint64_t, sheaf::abi::axes>;

// A side whose layout is settled.
struct copied_pixels {
  sheaf::abi::texture_object* texture = nullptr;
  std::uintptr_t address = 0;
  std::uint64_t pixel_size = 0, row_pitch = 0, rows_per_slice = 0;
  pixel_counts extent{}, origin{};
};

// Programs write 0 or 1 for a dimension that the image lacks.
pixel_counts counts_in(const range<3>& given, const sheaf::abi::texture_shape& shape) {
  pixel_counts counts{given[0], given[1], given[2]};
  for (unsigned axis = 1; axis < counts.size(); ++axis)
    if (counts[axis] == 0 && shape.extent[axis] == 1) counts[axis] = 1;
  return counts;
}

copied_pixels pixels_of(const image_copy_side& side, side_layout is, const sheaf::backend::device& device) {
  const sheaf::abi::texture_shape shape = sheaf::api::texture_shape_of(*side.descriptor);
  copied_pixels made{.pixel_size = shape.format.size(), .extent = std::to_array(shape.extent)};
  if (side.offset != nullptr) made.origin = {(*side.offset)[0], (*side.offset)[1], (*side.offset)[2]};
  if (is == side_layout::opaque) {
    made.texture = sheaf::api::texture_of({side.memory});
    const sheaf::abi::texture_shape stored = sheaf::memory::shape_of(device, made.texture);
    if (stored.kind == sheaf::abi::texture_kind::mipmap)
      sheaf::fail(errc::invalid, "a mipmap is copied level by level; see get_mip_level_mem_handle");
    if (stored.format.size() != made.pixel_size)
      sheaf::fail(errc::invalid, "the descriptor has {}, but its memory has {}",
                  sheaf::memory::shape_text(shape), sheaf::memory::shape_text(stored));
    made.extent = std::to_array(stored.extent);
    return made;
  }
  if (side.memory == 0) sheaf::fail(errc::invalid, "cannot copy an image from or to a null pointer");
  made.address = side.memory;
  if (is == side_layout::packed && side.extent != nullptr)
    made.extent = {(*side.extent)[0], std::max<std::size_t>((*side.extent)[1], 1),
                   std::max<std::size_t>((*side.extent)[2], 1)};
  const std::uint64_t row_size = sheaf::saturated_product({made.extent[0], made.pixel_size});
  const bool is_packed = is == side_layout::packed || (made.extent[1] == 1 && made.extent[2] == 1);
  made.row_pitch = is_packed ? row_size : side.row_pitch != 0 ? side.row_pitch : side.descriptor->row_pitch;
  if (made.row_pitch < row_size)
    sheaf::fail(errc::invalid, "a pitch of {} bytes is less than the {} that a row takes", made.row_pitch,
                row_size);
  made.rows_per_slice = made.extent[1];
  if (const std::size_t slice_pitch = side.descriptor->slice_pitch; !is_packed && slice_pitch != 0) {
    made.rows_per_slice = slice_pitch / made.row_pitch;
    if (slice_pitch % made.row_pitch != 0 || made.rows_per_slice < made.extent[1])
      sheaf::fail(errc::invalid, "a slice_pitch of {} bytes is not {} or more whole rows of {}", slice_pitch,
                  made.extent[1], made.row_pitch);
  }
  if (sheaf::saturated_product({made.row_pitch, made.rows_per_slice, made.extent[2]}) > PTRDIFF_MAX)
    sheaf::fail(errc::invalid, "{} pixels with a pitch of {} bytes are more than memory can hold",
                fmt::join(made.extent, " x "), made.row_pitch);
  return made;
}

// The pitched side is the one whose memory is more the device's own.
std::pair<side_layout, side_layout> settled_layouts(const image_copy_side& source,
                                                    const image_copy_side& destination,
                                                    const sheaf::api::group_builder& builder) {
  if (source.is != side_layout::either) return {source.is, destination.is};
  const auto nearness = [&](const image_copy_side& side) {
    const auto found = sheaf::memory::find_usm(reinterpret_cast<const void*>(side.memory), builder.context());
    using enum sheaf::abi::memory_kind;
    return !found ? 0 : found->kind == host ? 1 : found->kind == shared ? 2 : 3;
  };
  const int from = nearness(source);
  const int to = nearness(destination);
  if (from == to && from < 2)
    sheaf::fail(errc::invalid, "cannot tell which side of an image's copy has the pitch, as both are the "
                               "host's; give a descriptor and a pitch for each");
  return {from >= to ? side_layout::pitched : side_layout::packed,
          to >= from ? side_layout::pitched : side_layout::packed};
}

void check_within(const copied_pixels& side, const pixel_counts& extent, std::string_view name) {
  for (unsigned axis = 0; axis < extent.size(); ++axis)
    if (side.origin[axis] > side.extent[axis] || extent[axis] > side.extent[axis] - side.origin[axis])
      sheaf::fail(errc::invalid, "cannot copy {} pixels at ({}): the {} has {}", fmt::join(extent, " x "),
                  fmt::join(side.origin, ", "), name, fmt::join(side.extent, " x "));
}

sheaf::memory::region region_of(const copied_pixels& side, const pixel_counts& extent) {
  const std::uint64_t slice_pitch = side.row_pitch * side.rows_per_slice;
  const std::uintptr_t start = side.address + side.origin[0] * side.pixel_size +
                               side.origin[1] * side.row_pitch + side.origin[2] * slice_pitch;
  return {reinterpret_cast<std::byte*>(start),
          extent[0] * side.pixel_size,
          extent[1],
          extent[2],
          side.row_pitch,
          slice_pitch};
}

sheaf::abi::texture_copy_command::side command_side_of(const copied_pixels& side,
                                                       const pixel_counts& extent) {
  if (side.texture != nullptr)
    return {side.texture,
            side.origin[0] * side.pixel_size,
            static_cast<std::uint32_t>(side.origin[1]),
            static_cast<std::uint32_t>(side.origin[2]),
            0,
            0};
  if (std::max(side.row_pitch, side.rows_per_slice) > INT32_MAX)
    sheaf::fail(errc::invalid,
                "cannot copy an image's pixels with a pitch of {} bytes and {} rows to a slice; the limit of "
                "each is {}",
                side.row_pitch, side.rows_per_slice, INT32_MAX);
  return {nullptr,
          reinterpret_cast<std::uintptr_t>(region_of(side, extent).start),
          0,
          0,
          static_cast<std::uint32_t>(side.row_pitch),
          static_cast<std::uint32_t>(side.rows_per_slice)};
}

sheaf::abi::command command_for(const copied_pixels& from, const copied_pixels& to,
                                const pixel_counts& extent) {
  using sheaf::abi::command_kind;
  if (std::ranges::count(extent, 0) != 0) return {};
  if (from.texture != nullptr || to.texture != nullptr)
    return {.kind = command_kind::texture_copy,
            .texture_copy = {command_side_of(to, extent), command_side_of(from, extent),
                             extent[0] * from.pixel_size, extent[1], extent[2]}};
  return sheaf::memory::copy_alike(region_of(to, extent), region_of(from, extent));
}

} // namespace

void copy_image(handler& commands, const image_copy_side& source, const image_copy_side& destination,
                const range<3>* extent, event_view after) {
  sheaf::api::group_builder& builder = handler_access::builder(commands);
  const auto [source_is, destination_is] = settled_layouts(source, destination, builder);
  const copied_pixels from = pixels_of(source, source_is, builder.device());
  const copied_pixels to = pixels_of(destination, destination_is, builder.device());
  if (from.pixel_size != to.pixel_size)
    sheaf::fail(errc::invalid, "cannot copy pixels of {} bytes to pixels of {}", from.pixel_size,
                to.pixel_size);
  const sheaf::abi::texture_shape whole = sheaf::api::texture_shape_of(*source.descriptor);
  const pixel_counts counts = extent != nullptr ? counts_in(*extent, whole) : std::to_array(whole.extent);
  check_within(from, counts, "source");
  check_within(to, counts, "destination");
  const sheaf::abi::command command = command_for(from, to, counts);
  builder.begin(sheaf::sched::operation::copy).command = command;
  builder.depend_on(after);
}

event copy_image(queue& target, const image_copy_side& source, const image_copy_side& destination,
                 const range<3>* extent, event_view after) {
  return target.submit([&](handler& commands) { copy_image(commands, source, destination, extent, after); });
}

} // namespace sycl::detail
