// Decides which capture of a lambda, or member of a function object, a dynamic parameter stands for.
#pragma once

#include "api/kernel_arguments.hpp"

#include <sycl/ext/oneapi/experimental/graph/dynamic.hpp>

namespace sheaf::api {

using offset_list = boost::container::small_vector<std::uint32_t, 1>;

// DPC++ passes an accessor as its pointer, two ranges and an offset, and numbers the arguments so.
inline constexpr std::uint32_t dpcpp_indices_of_accessor = 4;

inline std::uint32_t accessor_id_at(const std::byte* accessor) noexcept {
  return sycl::detail::value_from_bytes<sycl::detail::accessor_fields>(accessor).id;
}

// Dynamic local memory ends in a shared pointer, which starts with the address of its parameter.
inline std::size_t identity_offset(const given_argument& dynamic_local_memory) noexcept {
  return dynamic_local_memory.bytes.size() - sizeof(sycl::detail::parameter_ref);
}

// Where the parameter that was given as argument `index` lies in the finished group's argument block. Only
// copies of one accessor give several places. `kind` is opaque if the type is not a scalar or not known.
// Throws errc::invalid if no member or several could be meant; doc/graphs.md has the rules.
offset_list find_capture(const sched::command_group& submission, std::span<const given_argument> arguments,
                         int index, abi::member_kind kind);

} // namespace sheaf::api
