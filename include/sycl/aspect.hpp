// Optional features of devices.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <type_traits>

namespace sycl {

// Images store aspects as bit masks (see sheaf/kernel.hpp): values are fixed, and stay below 64.
enum class aspect : unsigned {
  cpu,
  gpu,
  accelerator,
  custom,
  emulated,
  host_debuggable,
  fp16,
  fp64,
  atomic64,
  image,
  online_compiler,
  online_linker,
  queue_profiling,
  usm_device_allocations,
  usm_host_allocations,
  usm_atomic_host_allocations,
  usm_shared_allocations,
  usm_atomic_shared_allocations,
  usm_system_allocations,
  ext_oneapi_graph,
  ext_oneapi_limited_graph,
  ext_oneapi_async_memory_alloc,
  ext_intel_free_memory,
  ext_intel_memory_clock_rate,
  ext_intel_memory_bus_width,
  ext_intel_device_info_uuid,
  ext_oneapi_native_assert,
  ext_intel_device_id,
  ext_intel_pci_address,
  // No Sheaf device has these eight.
  ext_intel_max_mem_bandwidth,
  ext_intel_gpu_eu_count,
  ext_intel_gpu_eu_simd_width,
  ext_intel_gpu_slices,
  ext_intel_gpu_subslices_per_slice,
  ext_intel_gpu_eu_count_per_subslice,
  ext_intel_gpu_hw_threads_per_eu,
  ext_intel_matrix,

  ext_oneapi_ballot_group,
  ext_oneapi_fixed_size_group,
  ext_oneapi_opportunistic_group,
  ext_oneapi_tangle_group,
  ext_oneapi_fragment,
  ext_oneapi_chunk,
  ext_oneapi_tangle,
  ext_oneapi_virtual_functions,
  ext_oneapi_cuda_async_barrier,
  ext_oneapi_cuda_cluster_group,
};

namespace detail {

// What no Sheaf device has, and what each has. The rest depends on the machine.
constexpr bool no_device_has(aspect feature) {
  return feature == aspect::accelerator || feature == aspect::custom || feature == aspect::emulated ||
         feature == aspect::image || feature == aspect::ext_oneapi_cuda_cluster_group ||
         (feature >= aspect::ext_intel_max_mem_bandwidth && feature <= aspect::ext_intel_matrix);
}

constexpr bool every_device_has(aspect feature) {
  switch (feature) {
  case aspect::fp16:
  case aspect::fp64:
  case aspect::atomic64:
  case aspect::online_compiler:
  case aspect::online_linker:
  case aspect::queue_profiling:
  case aspect::usm_device_allocations:
  case aspect::usm_host_allocations:
  case aspect::ext_oneapi_graph:
  case aspect::ext_oneapi_limited_graph:
  case aspect::ext_oneapi_async_memory_alloc:
  case aspect::ext_oneapi_native_assert:
  case aspect::ext_oneapi_ballot_group:
  case aspect::ext_oneapi_fixed_size_group:
  case aspect::ext_oneapi_opportunistic_group:
  case aspect::ext_oneapi_tangle_group:
  case aspect::ext_oneapi_fragment:
  case aspect::ext_oneapi_chunk:
  case aspect::ext_oneapi_tangle:
  case aspect::ext_oneapi_virtual_functions:
  case aspect::ext_intel_free_memory: return true;
  default: return false;
  }
}

} // namespace detail

template <aspect Aspect> struct any_device_has : std::bool_constant<!detail::no_device_has(Aspect)> {};
template <aspect Aspect> struct all_devices_have : std::bool_constant<detail::every_device_has(Aspect)> {};
template <aspect Aspect> inline constexpr bool any_device_has_v = any_device_has<Aspect>::value;
template <aspect Aspect> inline constexpr bool all_devices_have_v = all_devices_have<Aspect>::value;

} // namespace sycl

#include <sycl/detail/epilogue.hpp>
