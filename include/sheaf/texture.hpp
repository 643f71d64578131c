// Memory that holds pixels, and the ways to read it. SYCL calls these images; here an image is device code.
#pragma once

#include <cstdint>

namespace sheaf::abi {

// The back end's own handle of a texture's memory.
struct texture_object;

// The normalized kinds are stored as integers, and read as fractions of the largest.
enum class channel_kind : std::uint8_t { unsigned_integer, signed_integer, unorm, snorm, real };

struct pixel_format {
  constexpr std::uint32_t size() const { return std::uint32_t{channel_size} * channels; }
  constexpr bool is_normalized() const { return kind == channel_kind::unorm || kind == channel_kind::snorm; }
  constexpr bool is_signed() const {
    return kind == channel_kind::signed_integer || kind == channel_kind::snorm;
  }
  constexpr bool is_integer() const { return kind <= channel_kind::signed_integer; }

  channel_kind kind;
  std::uint8_t channel_size; // 1, 2 or 4 bytes
  std::uint8_t channels;     // 1, 2 or 4
};

enum class texture_kind : std::uint8_t { plain, mipmap, layered, cube, gather };

struct texture_shape {
  pixel_format format;
  texture_kind kind;
  std::uint32_t dimensions; // of one layer
  std::uint32_t levels;
  std::uint64_t extent[3]; // 1 on unused axes; layers and a cube's faces always lie along the last
};

// A mipmap's level, which is a plain texture.
constexpr texture_shape level_of(texture_shape whole, std::uint32_t level) {
  whole.kind = texture_kind::plain;
  whole.levels = 1;
  for (std::uint64_t& length : whole.extent) length = length >> level != 0 ? length >> level : 1;
  return whole;
}

// What lies beyond an edge. The border is zero.
enum class texture_edge : std::uint8_t { clamp, border, repeat, mirror };

struct texture_sampler {
  texture_edge edges[3];
  bool is_normalized; // coordinates are fractions of the extent
  bool is_linear, is_linear_between_levels;
  bool is_seamless;       // a cube's filter reaches into the next face
  bool has_short_weights; // of 8 bits, as texture units have; so a position near a centre gives that pixel
  float least_level, greatest_level, anisotropy;
};

// What a kernel's handle stands for. The runtime has checked it against the device's limits.
struct texture_view {
  texture_shape shape;
  texture_object* texture; // null for rows at `address`, which are always sampled
  void* address;
  std::uint64_t row_pitch;
  const texture_sampler* sampler; // null for a view that reads and writes pixels as they are
};

// The largest extent of each form, with the layers last. Zeros where the device lacks the form.
struct texture_extents {
  std::uint32_t line[3], plane[3], volume[3], layered_line[3], layered_plane[3], cube[3];
};

struct texture_limits {
  std::uint64_t max_row_pitch;
  texture_extents sampled, unsampled;
  std::uint32_t mipmap_line[3], mipmap_plane[3], gather[3];
  std::uint32_t rows[3];         // in ordinary memory
  std::uint32_t long_row_length; // a longer single row, with unnormalized coordinates and no filter
  std::uint32_t address_alignment, pitch_alignment;
  float max_anisotropy;
};

// Texture units take the low half of a handle. The high half is a tag, which tells kernels what the hardware
// leaves to them, and is usually zero.
inline constexpr std::uint64_t untagged_bits = UINT32_MAX;

// An unsampled handle has one if its format is normalized. It holds all but the number of channels.
constexpr std::uint64_t format_tag(pixel_format format) {
  const unsigned tag = static_cast<unsigned>(format.kind) << 4U | format.channel_size;
  return format.is_normalized() ? std::uint64_t{tag} << 32U : 0;
}
constexpr pixel_format tagged_format(std::uint64_t handle) {
  return {static_cast<channel_kind>(handle >> 36U), static_cast<std::uint8_t>(handle >> 32U & 15U), 0};
}

// A sampled handle has one if it is of a long row, which the hardware can only fetch.
struct long_row {
  std::int32_t length; // zero for any other image
  bool has_border;     // or else its edges clamp
};
constexpr std::uint64_t row_tag(long_row row) {
  return (static_cast<std::uint64_t>(row.length) << 1U | (row.has_border ? 1U : 0U)) << 32U;
}
constexpr long_row tagged_row(std::uint64_t handle) {
  return {static_cast<std::int32_t>(handle >> 33U), (handle >> 32U & 1U) != 0};
}

// On any other device a handle is the address of a software_texture, which kernels read.
inline constexpr std::int32_t max_grid_extent = 1 << 30;

struct pixel_grid {
  unsigned char* bytes;
  std::uint64_t row_pitch, slice_pitch;
  std::int32_t extent[3];
  pixel_format format;
};

struct software_texture {
  const pixel_grid* levels;
  texture_sampler sampler; // its bounds on the level lie within `levels`
};

} // namespace sheaf::abi
