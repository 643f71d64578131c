// The host's queries of sycl_ext_oneapi_device_architecture.
#pragma once

#include <sycl/device.hpp>

namespace sycl::ext::oneapi::experimental {

// An NVIDIA GPU's value is its compute capability, so that later ones compare greater.
enum class architecture : std::uint64_t {
  unknown,
  x86_64,
  nvidia_gpu_sm_50 = 50,
  nvidia_gpu_sm_52 = 52,
  nvidia_gpu_sm_53 = 53,
  nvidia_gpu_sm_60 = 60,
  nvidia_gpu_sm_61 = 61,
  nvidia_gpu_sm_62 = 62,
  nvidia_gpu_sm_70 = 70,
  nvidia_gpu_sm_72 = 72,
  nvidia_gpu_sm_75 = 75,
  nvidia_gpu_sm_80 = 80,
  nvidia_gpu_sm_86 = 86,
  nvidia_gpu_sm_87 = 87,
  nvidia_gpu_sm_89 = 89,
  nvidia_gpu_sm_90 = 90,
  nvidia_gpu_sm_100 = 100,
  nvidia_gpu_sm_103 = 103,
  nvidia_gpu_sm_110 = 110,
  nvidia_gpu_sm_120 = 120,
  nvidia_gpu_sm_121 = 121,
};

enum class arch_category : unsigned { intel_gpu, nvidia_gpu, amd_gpu };

namespace info::device {
struct architecture
    : sycl::detail::device_info<experimental::architecture, sycl::detail::device_key::architecture> {};
} // namespace info::device

} // namespace sycl::ext::oneapi::experimental
