// The information descriptors of sycl::device.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/aspect.hpp>
#include <sycl/info/descriptor.hpp>
#include <sycl/memory_model.hpp>
#include <sycl/range.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace sycl {

class device;
class kernel_id;
class platform;

namespace detail {

// The facts that the runtime knows about a device; several descriptors may share one.
// Compiled into users' programs: only ever append.
enum class device_key : unsigned {
  no, // false, zero or an empty list
  yes,
  opencl_only, // throws errc::invalid
  intel_only,  // throws errc::feature_not_supported
  type,
  vendor_id,
  compute_units,
  dimensions,
  max_group_extent,
  max_group_size,
  max_sub_groups,
  sub_group_sizes,
  lanes_of_8_bits,
  lanes_of_16_bits,
  lanes_of_32_bits,
  lanes_of_64_bits,
  clock_mhz,
  address_bits,
  global_memory_size,
  max_argument_size,
  base_alignment_bits,
  fp_config,
  single_fp_config,
  cache_type,
  cache_line_size,
  cache_size,
  max_pointer_arguments,
  local_memory_type,
  local_memory_size,
  error_correction,
  uses_host_memory,
  memory_orders,
  memory_scopes,
  timer_resolution,
  platform,
  name,
  vendor,
  driver_version,
  version,
  aspects_but_image, // see SHEAF_KNOWS_IMAGES
  printf_buffer_size,
  parent,
  free_memory,
  memory_clock_mhz,
  memory_bus_width,
  uuid,
  architecture,
  max_group_count,
  max_total_groups,
  pci_device_id,
  pci_address,
  aspects,
  max_image_arguments,
  image_2d_width,
  image_2d_height,
  image_3d_width,
  image_3d_height,
  image_3d_depth,
  image_row_length,
  image_layers,
  image_pitch_alignment,
  image_pitch,
  pitched_image_width,
  pitched_image_height,
  anisotropy,
  has_clusters,
  has_shared_memory,
  reads_pageable_memory,
};

constexpr bool may_be_refused(device_key key) {
  return key == device_key::opencl_only || key == device_key::intel_only ||
         key == device_key::memory_clock_mhz || key == device_key::memory_bus_width ||
         key == device_key::uuid || key == device_key::pci_device_id || key == device_key::pci_address;
}

template <typename Return, device_key Key> struct device_info : descriptor<device, Return> {
  static constexpr device_key sheaf_key = Key;
};

} // namespace detail

namespace info {

enum class device_type : unsigned { cpu, gpu, accelerator, custom, automatic, host, all };
enum class partition_property : unsigned {
  no_partition,
  partition_equally,
  partition_by_counts,
  partition_by_affinity_domain
};
enum class partition_affinity_domain : unsigned {
  not_applicable,
  numa,
  L4_cache,
  L3_cache,
  L2_cache,
  L1_cache,
  next_partitionable
};
enum class local_mem_type : unsigned { none, local, global };
enum class fp_config : unsigned {
  denorm,
  inf_nan,
  round_to_nearest,
  round_to_zero,
  round_to_inf,
  fma,
  correctly_rounded_divide_sqrt,
  soft_float
};
enum class global_mem_cache_type : unsigned { none, read_only, read_write };
enum class execution_capability : unsigned { exec_kernel, exec_native_kernel };

namespace device {

struct device_type : detail::device_info<info::device_type, detail::device_key::type> {};
struct vendor_id : detail::device_info<std::uint32_t, detail::device_key::vendor_id> {};
struct max_compute_units : detail::device_info<std::uint32_t, detail::device_key::compute_units> {};
struct max_work_item_dimensions : detail::device_info<std::uint32_t, detail::device_key::dimensions> {};
template <int Dimensions = 3>
struct max_work_item_sizes : detail::device_info<range<Dimensions>, detail::device_key::max_group_extent> {};
struct max_work_group_size : detail::device_info<std::size_t, detail::device_key::max_group_size> {};
struct max_num_sub_groups : detail::device_info<std::uint32_t, detail::device_key::max_sub_groups> {};
struct sub_group_sizes : detail::device_info<std::vector<std::size_t>, detail::device_key::sub_group_sizes> {
};
struct sub_group_independent_forward_progress : detail::device_info<bool, detail::device_key::no> {};

struct preferred_vector_width_char : detail::device_info<std::uint32_t, detail::device_key::lanes_of_8_bits> {
};
struct preferred_vector_width_short
    : detail::device_info<std::uint32_t, detail::device_key::lanes_of_16_bits> {};
struct preferred_vector_width_int : detail::device_info<std::uint32_t, detail::device_key::lanes_of_32_bits> {
};
struct preferred_vector_width_long
    : detail::device_info<std::uint32_t, detail::device_key::lanes_of_64_bits> {};
struct preferred_vector_width_long_long
    : detail::device_info<std::uint32_t, detail::device_key::lanes_of_64_bits> {};
struct preferred_vector_width_float
    : detail::device_info<std::uint32_t, detail::device_key::lanes_of_32_bits> {};
struct preferred_vector_width_double
    : detail::device_info<std::uint32_t, detail::device_key::lanes_of_64_bits> {};
struct preferred_vector_width_half
    : detail::device_info<std::uint32_t, detail::device_key::lanes_of_16_bits> {};
struct native_vector_width_char : detail::device_info<std::uint32_t, detail::device_key::lanes_of_8_bits> {};
struct native_vector_width_short : detail::device_info<std::uint32_t, detail::device_key::lanes_of_16_bits> {
};
struct native_vector_width_int : detail::device_info<std::uint32_t, detail::device_key::lanes_of_32_bits> {};
struct native_vector_width_long : detail::device_info<std::uint32_t, detail::device_key::lanes_of_64_bits> {};
struct native_vector_width_long_long
    : detail::device_info<std::uint32_t, detail::device_key::lanes_of_64_bits> {};
struct native_vector_width_float : detail::device_info<std::uint32_t, detail::device_key::lanes_of_32_bits> {
};
struct native_vector_width_double : detail::device_info<std::uint32_t, detail::device_key::lanes_of_64_bits> {
};
struct native_vector_width_half : detail::device_info<std::uint32_t, detail::device_key::lanes_of_16_bits> {};

struct max_clock_frequency : detail::device_info<std::uint32_t, detail::device_key::clock_mhz> {};
struct address_bits : detail::device_info<std::uint32_t, detail::device_key::address_bits> {};
struct max_mem_alloc_size : detail::device_info<std::uint64_t, detail::device_key::global_memory_size> {};

struct ext_oneapi_cuda_cluster_group : detail::device_info<bool, detail::device_key::has_clusters> {};
struct image_support : detail::device_info<bool, detail::device_key::yes> {};
struct max_read_image_args : detail::device_info<std::uint32_t, detail::device_key::max_image_arguments> {};
struct max_write_image_args : detail::device_info<std::uint32_t, detail::device_key::max_image_arguments> {};
struct image2d_max_height : detail::device_info<std::size_t, detail::device_key::image_2d_height> {};
struct image2d_max_width : detail::device_info<std::size_t, detail::device_key::image_2d_width> {};
struct image3d_max_height : detail::device_info<std::size_t, detail::device_key::image_3d_height> {};
struct image3d_max_width : detail::device_info<std::size_t, detail::device_key::image_3d_width> {};
struct image3d_max_depth : detail::device_info<std::size_t, detail::device_key::image_3d_depth> {};
struct image_max_buffer_size : detail::device_info<std::size_t, detail::device_key::image_row_length> {};
struct image_max_array_size : detail::device_info<std::size_t, detail::device_key::image_layers> {};
struct max_samplers : detail::device_info<std::uint32_t, detail::device_key::max_image_arguments> {};

struct max_parameter_size : detail::device_info<std::size_t, detail::device_key::max_argument_size> {};
struct mem_base_addr_align : detail::device_info<std::uint32_t, detail::device_key::base_alignment_bits> {};
struct half_fp_config : detail::device_info<std::vector<fp_config>, detail::device_key::fp_config> {};
struct single_fp_config : detail::device_info<std::vector<fp_config>, detail::device_key::single_fp_config> {
};
struct double_fp_config : detail::device_info<std::vector<fp_config>, detail::device_key::fp_config> {};
struct global_mem_cache_type
    : detail::device_info<info::global_mem_cache_type, detail::device_key::cache_type> {};
struct global_mem_cache_line_size : detail::device_info<std::uint32_t, detail::device_key::cache_line_size> {
};
struct global_mem_cache_size : detail::device_info<std::uint64_t, detail::device_key::cache_size> {};
struct global_mem_size : detail::device_info<std::uint64_t, detail::device_key::global_memory_size> {};
struct max_constant_buffer_size : detail::device_info<std::uint64_t, detail::device_key::global_memory_size> {
};
struct max_constant_args : detail::device_info<std::uint32_t, detail::device_key::max_pointer_arguments> {};
struct local_mem_type : detail::device_info<info::local_mem_type, detail::device_key::local_memory_type> {};
struct local_mem_size : detail::device_info<std::uint64_t, detail::device_key::local_memory_size> {};
struct error_correction_support : detail::device_info<bool, detail::device_key::error_correction> {};
struct host_unified_memory : detail::device_info<bool, detail::device_key::uses_host_memory> {};
// DPC++'s forerunners of the aspects.
struct usm_device_allocations : detail::device_info<bool, detail::device_key::yes> {};
struct usm_host_allocations : detail::device_info<bool, detail::device_key::yes> {};
struct usm_shared_allocations : detail::device_info<bool, detail::device_key::has_shared_memory> {};
struct usm_restricted_shared_allocations : detail::device_info<bool, detail::device_key::no> {};
struct usm_system_allocations : detail::device_info<bool, detail::device_key::reads_pageable_memory> {};

struct atomic_memory_order_capabilities
    : detail::device_info<std::vector<memory_order>, detail::device_key::memory_orders> {};
struct atomic_fence_order_capabilities
    : detail::device_info<std::vector<memory_order>, detail::device_key::memory_orders> {};
struct atomic_memory_scope_capabilities
    : detail::device_info<std::vector<memory_scope>, detail::device_key::memory_scopes> {};
struct atomic_fence_scope_capabilities
    : detail::device_info<std::vector<memory_scope>, detail::device_key::memory_scopes> {};

struct profiling_timer_resolution : detail::device_info<std::size_t, detail::device_key::timer_resolution> {};
struct is_endian_little : detail::device_info<bool, detail::device_key::yes> {};
struct is_available : detail::device_info<bool, detail::device_key::yes> {};
struct is_compiler_available : detail::device_info<bool, detail::device_key::yes> {};
struct is_linker_available : detail::device_info<bool, detail::device_key::yes> {};
struct queue_profiling : detail::device_info<bool, detail::device_key::yes> {};
struct execution_capabilities
    : detail::device_info<std::vector<execution_capability>, detail::device_key::opencl_only> {};
struct built_in_kernels : detail::device_info<std::vector<std::string>, detail::device_key::no> {};
struct built_in_kernel_ids : detail::device_info<std::vector<kernel_id>, detail::device_key::no> {};
struct platform : detail::device_info<sycl::platform, detail::device_key::platform> {};
struct name : detail::device_info<std::string, detail::device_key::name> {};
struct vendor : detail::device_info<std::string, detail::device_key::vendor> {};
struct driver_version : detail::device_info<std::string, detail::device_key::driver_version> {};
struct profile : detail::device_info<std::string, detail::device_key::opencl_only> {};
struct version : detail::device_info<std::string, detail::device_key::version> {};
struct backend_version : detail::device_info<std::string, detail::device_key::version> {};
struct aspects : detail::device_info<std::vector<aspect>, detail::device_key::aspects> {};
struct extensions : detail::device_info<std::vector<std::string>, detail::device_key::no> {};
struct printf_buffer_size : detail::device_info<std::size_t, detail::device_key::printf_buffer_size> {};
// From SYCL 1.2.1. A root device is never released.
struct reference_count : detail::device_info<std::uint32_t, detail::device_key::yes> {};
struct preferred_interop_user_sync : detail::device_info<bool, detail::device_key::opencl_only> {};

struct parent_device : detail::device_info<sycl::device, detail::device_key::parent> {};
struct partition_max_sub_devices : detail::device_info<std::uint32_t, detail::device_key::no> {};
struct partition_properties : detail::device_info<std::vector<partition_property>, detail::device_key::no> {};
struct partition_affinity_domains
    : detail::device_info<std::vector<partition_affinity_domain>, detail::device_key::no> {};
struct partition_type_property : detail::device_info<partition_property, detail::device_key::no> {};
struct partition_type_affinity_domain
    : detail::device_info<partition_affinity_domain, detail::device_key::no> {};

} // namespace device
} // namespace info
} // namespace sycl

#include <sycl/detail/epilogue.hpp>
