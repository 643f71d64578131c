// How aspects and back ends are written in messages and settings.
#pragma once

#include <sycl/aspect.hpp>
#include <sycl/backend_types.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sheaf::backend {

// Both are indexed by the enumerator's value. A value that is still free has an empty name.
inline constexpr auto aspect_names =
    std::to_array<std::string_view>({"cpu",
                                     "gpu",
                                     "accelerator",
                                     "custom",
                                     "emulated",
                                     "host_debuggable",
                                     "fp16",
                                     "fp64",
                                     "atomic64",
                                     "image",
                                     "online_compiler",
                                     "online_linker",
                                     "queue_profiling",
                                     "usm_device_allocations",
                                     "usm_host_allocations",
                                     "usm_atomic_host_allocations",
                                     "usm_shared_allocations",
                                     "usm_atomic_shared_allocations",
                                     "usm_system_allocations",
                                     "ext_oneapi_graph",
                                     "ext_oneapi_limited_graph",
                                     "ext_oneapi_async_memory_alloc",
                                     "ext_intel_free_memory",
                                     "ext_intel_memory_clock_rate",
                                     "ext_intel_memory_bus_width",
                                     "ext_intel_device_info_uuid",
                                     "ext_oneapi_native_assert",
                                     "ext_intel_device_id",
                                     "ext_intel_pci_address",
                                     "ext_intel_max_mem_bandwidth",
                                     "ext_intel_gpu_eu_count",
                                     "ext_intel_gpu_eu_simd_width",
                                     "ext_intel_gpu_slices",
                                     "ext_intel_gpu_subslices_per_slice",
                                     "ext_intel_gpu_eu_count_per_subslice",
                                     "ext_intel_gpu_hw_threads_per_eu",
                                     "ext_intel_matrix",
                                     "ext_oneapi_ballot_group",
                                     "ext_oneapi_fixed_size_group",
                                     "ext_oneapi_opportunistic_group",
                                     "ext_oneapi_tangle_group",
                                     "ext_oneapi_fragment",
                                     "ext_oneapi_chunk",
                                     "ext_oneapi_tangle",
                                     "ext_oneapi_virtual_functions",
                                     "ext_oneapi_cuda_async_barrier",
                                     "ext_oneapi_cuda_cluster_group",
                                     "ext_oneapi_bindless_images",
                                     "ext_oneapi_image_array",
                                     "ext_oneapi_mipmap",
                                     "ext_oneapi_mipmap_anisotropy",
                                     "ext_oneapi_cubemap",
                                     "ext_oneapi_bindless_images_gather",
                                     "ext_oneapi_bindless_sampled_image_fetch_1d",
                                     "ext_oneapi_bindless_sampled_image_fetch_2d",
                                     "ext_oneapi_bindless_sampled_image_fetch_3d",
                                     "ext_oneapi_bindless_sampled_image_fetch_1d_usm",
                                     "ext_oneapi_bindless_sampled_image_fetch_2d_usm",
                                     "ext_oneapi_bindless_images_sample_1d_usm",
                                     "ext_oneapi_bindless_images_sample_2d_usm",
                                     "",
                                     "",
                                     "",
                                     "",
                                     "ext_oneapi_bindless_images_shared_usm",
                                     "ext_oneapi_bindless_images_1d_usm",
                                     "ext_oneapi_bindless_images_2d_usm",
                                     "ext_oneapi_mipmap_level_reference",
                                     "ext_oneapi_cubemap_seamless_filtering",
                                     "ext_oneapi_unique_addressing_per_dim",
                                     "ext_oneapi_virtual_mem",
                                     "ext_oneapi_external_memory_import",
                                     "ext_oneapi_external_semaphore_import",
                                     "ext_intel_legacy_image"});
inline constexpr auto backend_names =
    std::to_array<std::string_view>({"cpu", "cuda", "opencl", "level_zero", "hip", "native_cpu", "other"});

static_assert(aspect_names.size() == static_cast<unsigned>(sycl::aspect::ext_intel_legacy_image) + 1);
static_assert(aspect_names[64] == "ext_oneapi_bindless_images_shared_usm");
static_assert(backend_names.size() == static_cast<unsigned>(sycl::backend::ext_sheaf_other) + 1);

// Empty past the last aspect.
constexpr std::string_view aspect_name(sycl::aspect feature) {
  const auto index = static_cast<unsigned>(feature);
  return index < aspect_names.size() ? aspect_names[index] : "";
}

// Bit n stands for the aspect of value n. A newer compiler may store some that are only numbers here.
inline std::vector<std::string> names_of_aspects(std::uint64_t mask) {
  std::vector<std::string> names;
  for (; mask != 0; mask &= mask - 1) {
    const int bit = std::countr_zero(mask);
    const std::string_view name = aspect_name(static_cast<sycl::aspect>(bit));
    names.push_back(name.empty() ? std::to_string(bit) : std::string(name));
  }
  return names;
}

constexpr std::string_view backend_name(sycl::backend which) {
  return backend_names.at(static_cast<unsigned>(which));
}

} // namespace sheaf::backend
