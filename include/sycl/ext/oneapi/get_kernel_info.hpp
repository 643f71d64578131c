// sycl_ext_oneapi_get_kernel_info: queries of a kernel without a bundle.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/kernel_bundle.hpp>
#include <sycl/queue.hpp>

namespace sycl::ext::oneapi {

template <class KernelName, class Param> typename Param::return_type get_kernel_info(const context& owner) {
  return sycl::get_kernel_bundle<KernelName, bundle_state::executable>(owner)
      .template get_kernel<KernelName>()
      .template get_info<Param>();
}
template <class KernelName, class Param>
typename Param::return_type get_kernel_info(const context& owner, const device& on) {
  return sycl::get_kernel_bundle<KernelName, bundle_state::executable>(owner, {on})
      .template get_kernel<KernelName>()
      .template get_info<Param>(on);
}
template <class KernelName, class Param> typename Param::return_type get_kernel_info(const queue& on) {
  return oneapi::get_kernel_info<KernelName, Param>(on.get_context(), on.get_device());
}

} // namespace sycl::ext::oneapi

#include <sycl/detail/epilogue.hpp>
