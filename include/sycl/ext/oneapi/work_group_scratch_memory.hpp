// sycl_ext_oneapi_work_group_scratch_memory: local memory whose size the launch gives.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/handler.hpp>

namespace sycl::detail {
struct scratch_use_key {
  static constexpr auto sheaf_effect = function_property::scratch_memory;
};
} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

struct work_group_scratch_size {
  using key_t = work_group_scratch_size;
  static constexpr auto sheaf_rank = sycl::detail::property_rank::work_group_scratch_size;

  constexpr work_group_scratch_size(std::size_t bytes) : size(bytes) {}

  static void sheaf_apply(handler& commands, work_group_scratch_size asked) {
    sycl::detail::handler_access::use_scratch_memory(commands, asked.size);
  }

  std::size_t size;
};
using work_group_scratch_size_key = work_group_scratch_size;

SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(property_value<sycl::detail::scratch_use_key>())
inline void* get_work_group_scratch_memory() { return __sheaf_local_memory(); }

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
