#include "cuda/textures.hpp"

#include "cuda/memory.hpp"
#include "support/arithmetic.hpp"

namespace sheaf::plugin::cuda {
namespace {

// The driver does not report it.
constexpr float greatest_anisotropy = 16;
constexpr std::uint32_t cube_faces = 6;

// A normalized format is an integer one that its texture object does not read as integers.
CUarray_format array_format_of(abi::pixel_format format) {
  constexpr std::array with_sign{CU_AD_FORMAT_SIGNED_INT8, CU_AD_FORMAT_SIGNED_INT16,
                                 CU_AD_FORMAT_SIGNED_INT32};
  constexpr std::array without{CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_UNSIGNED_INT16,
                               CU_AD_FORMAT_UNSIGNED_INT32};
  if (format.kind == abi::channel_kind::real)
    return format.channel_size == 2 ? CU_AD_FORMAT_HALF : CU_AD_FORMAT_FLOAT;
  return (format.is_signed() ? with_sign : without).at(format.channel_size / 2);
}

CUDA_ARRAY3D_DESCRIPTOR array_descriptor_of(const abi::texture_shape& shape) {
  CUDA_ARRAY3D_DESCRIPTOR array{};
  if (shape.kind == abi::texture_kind::layered) array.Flags = CUDA_ARRAY3D_LAYERED;
  if (shape.kind == abi::texture_kind::cube) array.Flags = CUDA_ARRAY3D_CUBEMAP;
  array.Width = shape.extent[0];
  array.Height = shape.dimensions >= 2 ? shape.extent[1] : 0;
  array.Depth = shape.dimensions == 3 || array.Flags != 0 ? shape.extent[2] : 0;
  if (shape.kind == abi::texture_kind::gather) array.Flags = CUDA_ARRAY3D_TEXTURE_GATHER;
  array.Format = array_format_of(shape.format);
  array.NumChannels = shape.format.channels;
  return array;
}

// One row is a pitched image too where it fits, since only those can be sampled.
CUDA_RESOURCE_DESC resource_of(const abi::texture_view& view, const abi::texture_limits& limits) {
  const abi::texture_shape& shape = view.shape;
  CUDA_RESOURCE_DESC resource{};
  if (shape.kind == abi::texture_kind::mipmap) {
    resource.resType = CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
    resource.res.mipmap.hMipmappedArray = reinterpret_cast<CUmipmappedArray>(view.texture);
  } else if (view.texture != nullptr) {
    resource.resType = CU_RESOURCE_TYPE_ARRAY;
    resource.res.array.hArray = reinterpret_cast<CUarray>(view.texture);
  } else if (shape.extent[0] > limits.rows[0]) {
    resource.resType = CU_RESOURCE_TYPE_LINEAR;
    resource.res.linear = {device_pointer(view.address), array_format_of(shape.format), shape.format.channels,
                           view.row_pitch};
  } else {
    resource.resType = CU_RESOURCE_TYPE_PITCH2D;
    resource.res.pitch2D = {device_pointer(view.address),
                            array_format_of(shape.format),
                            shape.format.channels,
                            shape.extent[0],
                            shape.extent[1],
                            round_up(view.row_pitch, limits.pitch_alignment)};
  }
  return resource;
}

CUDA_TEXTURE_DESC sampling_of(const abi::texture_sampler& sampler, abi::pixel_format format) {
  constexpr std::array modes{CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_BORDER, CU_TR_ADDRESS_MODE_WRAP,
                             CU_TR_ADDRESS_MODE_MIRROR};
  const auto filter = [](bool is_linear) {
    return is_linear ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
  };
  CUDA_TEXTURE_DESC sampling{};
  for (unsigned axis = 0; axis < abi::axes; ++axis)
    sampling.addressMode[axis] = modes.at(static_cast<std::size_t>(sampler.edges[axis]));
  sampling.filterMode = filter(sampler.is_linear);
  sampling.mipmapFilterMode = filter(sampler.is_linear_between_levels);
  sampling.minMipmapLevelClamp = sampler.least_level;
  sampling.maxMipmapLevelClamp = sampler.greatest_level;
  sampling.maxAnisotropy = static_cast<unsigned>(sampler.anisotropy);
  if (format.is_integer()) sampling.flags |= CU_TRSF_READ_AS_INTEGER;
  if (sampler.is_normalized) sampling.flags |= CU_TRSF_NORMALIZED_COORDINATES;
  if (sampler.is_seamless) sampling.flags |= CU_TRSF_SEAMLESS_CUBEMAP;
  return sampling;
}

} // namespace

abi::texture_limits read_texture_limits(device& gpu) {
#define SHEAF_MOST(what) gpu.attribute(CU_DEVICE_ATTRIBUTE_MAXIMUM_##what)
#define SHEAF_EXTENTS(of)                                                                                    \
  abi::texture_extents {                                                                                     \
    {SHEAF_MOST(of##1D_WIDTH), 1, 1}, {SHEAF_MOST(of##2D_WIDTH), SHEAF_MOST(of##2D_HEIGHT), 1},              \
        {SHEAF_MOST(of##3D_WIDTH), SHEAF_MOST(of##3D_HEIGHT), SHEAF_MOST(of##3D_DEPTH)},                     \
        {SHEAF_MOST(of##1D_LAYERED_WIDTH), 1, SHEAF_MOST(of##1D_LAYERED_LAYERS)},                            \
        {SHEAF_MOST(of##2D_LAYERED_WIDTH), SHEAF_MOST(of##2D_LAYERED_HEIGHT),                                \
         SHEAF_MOST(of##2D_LAYERED_LAYERS)},                                                                 \
    {                                                                                                        \
      SHEAF_MOST(of##CUBEMAP_WIDTH), SHEAF_MOST(of##CUBEMAP_WIDTH), cube_faces                               \
    }                                                                                                        \
  }
  return {.max_row_pitch = SHEAF_MOST(TEXTURE2D_LINEAR_PITCH),
          .sampled = SHEAF_EXTENTS(TEXTURE),
          .unsampled = SHEAF_EXTENTS(SURFACE),
          .mipmap_line = {SHEAF_MOST(TEXTURE1D_MIPMAPPED_WIDTH), 1, 1},
          .mipmap_plane = {SHEAF_MOST(TEXTURE2D_MIPMAPPED_WIDTH), SHEAF_MOST(TEXTURE2D_MIPMAPPED_HEIGHT), 1},
          .gather = {SHEAF_MOST(TEXTURE2D_GATHER_WIDTH), SHEAF_MOST(TEXTURE2D_GATHER_HEIGHT), 1},
          .rows = {SHEAF_MOST(TEXTURE2D_LINEAR_WIDTH), SHEAF_MOST(TEXTURE2D_LINEAR_HEIGHT), 1},
          .long_row_length = SHEAF_MOST(TEXTURE1D_LINEAR_WIDTH),
          .address_alignment = gpu.attribute(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT),
          .pitch_alignment = gpu.attribute(CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT),
          .max_anisotropy = greatest_anisotropy};
#undef SHEAF_EXTENTS
#undef SHEAF_MOST
}

void allocate_texture(abi::device_object* owner, const abi::texture_shape* shape,
                      abi::texture_object** result) {
  device& gpu = *static_cast<device*>(owner);
  const context_guard guard{gpu};
  const auto create = [&](unsigned flags) {
    CUDA_ARRAY3D_DESCRIPTOR array = array_descriptor_of(*shape);
    array.Flags |= flags;
    return shape->kind == abi::texture_kind::mipmap
               ? driver.cuMipmappedArrayCreate(reinterpret_cast<CUmipmappedArray*>(result), &array,
                                               shape->levels)
               : driver.cuArray3DCreate(reinterpret_cast<CUarray*>(result), &array);
  };
  // An array that is too large to be a surface can still be sampled.
  const CUresult as_surface = create(CUDA_ARRAY3D_SURFACE_LDST);
  gpu.check(as_surface == CUDA_ERROR_INVALID_VALUE ? create(0) : as_surface, "allocate an array");
}

void get_texture_level(abi::device_object* owner, abi::texture_object* mipmap, std::uint32_t level,
                       abi::texture_object** result) {
  device& gpu = *static_cast<device*>(owner);
  const context_guard guard{gpu};
  gpu.check(driver.cuMipmappedArrayGetLevel(reinterpret_cast<CUarray*>(result),
                                            reinterpret_cast<CUmipmappedArray>(mipmap), level),
            "find a mipmap's level");
}

void free_texture(abi::device_object* owner, abi::texture_object* texture, const abi::texture_shape* shape) {
  give_back(*static_cast<device*>(owner), "free an array", [&] {
    return shape->kind == abi::texture_kind::mipmap
               ? driver.cuMipmappedArrayDestroy(reinterpret_cast<CUmipmappedArray>(texture))
               : driver.cuArrayDestroy(reinterpret_cast<CUarray>(texture));
  });
}

void create_texture_handle(abi::device_object* owner, const abi::texture_view* view, std::uint64_t* handle) {
  device& gpu = *static_cast<device*>(owner);
  const context_guard guard{gpu};
  const CUDA_RESOURCE_DESC resource = resource_of(*view, gpu.describe()->textures);
  CUtexObject made = 0;
  if (view->sampler != nullptr) {
    const CUDA_TEXTURE_DESC sampling = sampling_of(*view->sampler, view->shape.format);
    gpu.check(driver.cuTexObjectCreate(&made, &resource, &sampling, nullptr), "create a texture object");
    if (resource.resType == CU_RESOURCE_TYPE_LINEAR)
      made |= abi::row_tag({static_cast<std::int32_t>(view->shape.extent[0]),
                            view->sampler->edges[0] == abi::texture_edge::border});
  } else {
    gpu.check(driver.cuSurfObjectCreate(&made, &resource), "create a surface object");
    made |= abi::format_tag(view->shape.format);
  }
  *handle = made;
}

void destroy_texture_handle(abi::device_object* owner, std::uint64_t handle, bool is_sampled) {
  give_back(*static_cast<device*>(owner), "destroy an image's handle", [&] {
    return (is_sampled ? driver.cuTexObjectDestroy : driver.cuSurfObjectDestroy)(handle & abi::untagged_bits);
  });
}

copy_operation translate_texture_copy(const abi::texture_copy_command& copy) {
  const abi::texture_copy_command::side& from = copy.source;
  const abi::texture_copy_command::side& to = copy.destination;
  copy_operation box{};
  box.WidthInBytes = copy.width, box.Height = copy.height, box.Depth = copy.depth;
  if (from.texture != nullptr) {
    box.srcMemoryType = CU_MEMORYTYPE_ARRAY;
    box.srcArray = reinterpret_cast<CUarray>(from.texture);
    box.srcXInBytes = from.start, box.srcY = from.first_row, box.srcZ = from.first_slice;
  } else {
    box.srcMemoryType = CU_MEMORYTYPE_UNIFIED;
    box.srcDevice = from.start, box.srcPitch = from.row_pitch, box.srcHeight = from.rows_per_slice;
  }
  if (to.texture != nullptr) {
    box.dstMemoryType = CU_MEMORYTYPE_ARRAY;
    box.dstArray = reinterpret_cast<CUarray>(to.texture);
    box.dstXInBytes = to.start, box.dstY = to.first_row, box.dstZ = to.first_slice;
  } else {
    box.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
    box.dstDevice = to.start, box.dstPitch = to.row_pitch, box.dstHeight = to.rows_per_slice;
  }
  return box;
}

} // namespace sheaf::plugin::cuda
