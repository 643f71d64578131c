// The kinds of USM, as users and as plugins name them.
#pragma once

#include "support/error.hpp"

#include <sheaf/plugin.hpp>
#include <sycl/usm.hpp>

namespace sheaf::api {

struct usm_kind {
  sycl::usm::alloc alloc;
  abi::memory_kind kind;
  sycl::aspect needs;
};

inline constexpr usm_kind usm_kinds[] = {
    {sycl::usm::alloc::host, abi::memory_kind::host, sycl::aspect::usm_host_allocations},
    {sycl::usm::alloc::device, abi::memory_kind::device, sycl::aspect::usm_device_allocations},
    {sycl::usm::alloc::shared, abi::memory_kind::shared, sycl::aspect::usm_shared_allocations},
};

inline const usm_kind& usm_kind_of(sycl::usm::alloc alloc) {
  for (const usm_kind& each : usm_kinds)
    if (each.alloc == alloc) return each;
  fail(errc::invalid, "the kind of memory must be host, device or shared");
}

} // namespace sheaf::api
