// sycl_ext_intel_device_info. Each descriptor needs the aspect of the same name.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/device.hpp>

namespace sycl::detail {
template <typename Return> using intel_only_info = device_info<Return, device_key::intel_only>;
} // namespace sycl::detail

namespace sycl::ext::intel::info::device {

struct free_memory : sycl::detail::device_info<std::uint64_t, sycl::detail::device_key::free_memory> {};
struct memory_clock_rate
    : sycl::detail::device_info<std::uint32_t, sycl::detail::device_key::memory_clock_mhz> {};
struct memory_bus_width
    : sycl::detail::device_info<std::uint32_t, sycl::detail::device_key::memory_bus_width> {};
struct uuid : sycl::detail::device_info<std::array<unsigned char, 16>, sycl::detail::device_key::uuid> {};
struct device_id : sycl::detail::device_info<std::uint32_t, sycl::detail::device_key::pci_device_id> {};
struct pci_address : sycl::detail::device_info<std::string, sycl::detail::device_key::pci_address> {};

struct max_mem_bandwidth : sycl::detail::intel_only_info<std::uint64_t> {};
struct gpu_eu_count : sycl::detail::intel_only_info<std::uint32_t> {};
struct gpu_eu_simd_width : sycl::detail::intel_only_info<std::uint32_t> {};
struct gpu_slices : sycl::detail::intel_only_info<std::uint32_t> {};
struct gpu_subslices_per_slice : sycl::detail::intel_only_info<std::uint32_t> {};
struct gpu_eu_count_per_subslice : sycl::detail::intel_only_info<std::uint32_t> {};
struct gpu_hw_threads_per_eu : sycl::detail::intel_only_info<std::uint32_t> {};

} // namespace sycl::ext::intel::info::device

// The names that DPC++ had for them first.
namespace sycl::info::device {

using ext_intel_device_info_uuid = ext::intel::info::device::uuid;
using ext_intel_pci_address = ext::intel::info::device::pci_address;
using ext_intel_max_mem_bandwidth = ext::intel::info::device::max_mem_bandwidth;
using ext_intel_gpu_eu_count = ext::intel::info::device::gpu_eu_count;
using ext_intel_gpu_eu_simd_width = ext::intel::info::device::gpu_eu_simd_width;
using ext_intel_gpu_slices = ext::intel::info::device::gpu_slices;
using ext_intel_gpu_subslices_per_slice = ext::intel::info::device::gpu_subslices_per_slice;
using ext_intel_gpu_eu_count_per_subslice = ext::intel::info::device::gpu_eu_count_per_subslice;
using ext_intel_gpu_hw_threads_per_eu = ext::intel::info::device::gpu_hw_threads_per_eu;

} // namespace sycl::info::device

#include <sycl/detail/epilogue.hpp>
