#include "backend/device.hpp"

namespace sheaf::backend {
namespace {

bool implies(const abi::device_info& info, sycl::aspect feature) {
  using enum sycl::aspect;
  switch (feature) {
  case cpu: return info.type == abi::device_type::cpu;
  case gpu: return info.type == abi::device_type::gpu;
  case usm_atomic_host_allocations: return info.has_host_atomics;
  case usm_shared_allocations: return info.has_shared_memory;
  case usm_atomic_shared_allocations: return info.has_concurrent_shared_memory;
  case usm_system_allocations: return info.reads_pageable_memory;
  case ext_intel_memory_clock_rate: return info.memory_clock_mhz != 0;
  case ext_intel_memory_bus_width: return info.memory_bus_width != 0;
  case ext_intel_device_info_uuid: return std::to_array(info.uuid) != std::array<unsigned char, 16>{};
  default: return sycl::detail::every_device_has(feature);
  }
}

std::uint64_t aspects_of(const abi::device_info& info) {
  std::uint64_t mask = 0;
  for (unsigned bit = 0; bit < aspect_names.size(); ++bit)
    if (implies(info, static_cast<sycl::aspect>(bit))) mask |= std::uint64_t{1} << bit;
  return mask;
}

static_assert(static_cast<unsigned>(sycl::aspect::fp16) == abi::aspect_fp16);
static_assert(static_cast<unsigned>(sycl::aspect::fp64) == abi::aspect_fp64);
static_assert(static_cast<unsigned>(sycl::aspect::atomic64) == abi::aspect_atomic64);

} // namespace

device::device(backend::plugin& owner, abi::device_object* handle, unsigned index, unsigned ordinal)
    : plugin_(&owner), handle_(handle), info_(owner.table().describe_device(handle)), index_(index),
      ordinal_(ordinal), aspects_(aspects_of(*info_)) {}

std::uint64_t device::query(abi::device_query what, const device* peer, std::uint64_t given) const {
  check(table().query_device(handle_, what, peer != nullptr ? peer->handle_ : nullptr, &given),
        "query the device");
  return given;
}

native_scope::native_scope(const device& entered)
    : device_(entered), previous_(entered.query(abi::device_query::enter_context)) {}

native_scope::~native_scope() {
  // Only a lost device fails here, and its next command reports that.
  if (const abi::plugin_table* table = device_.plugin().table_for_release())
    (void)table->query_device(device_.handle(), abi::device_query::leave_context, nullptr, &previous_);
}

} // namespace sheaf::backend
