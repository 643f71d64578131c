// Stored names and codes, as people read them.
#pragma once

#include "container/unit.hpp"

#include <string_view>

namespace sheaf::container {

// The type that names a SYCL kernel, or a foreign kernel's signature.
std::string readable_kernel_name(const std::string& kernel_name);
// The same for a name that the caller has demangled.
std::string kernel_type_in(std::string name);

std::string_view name_of(abi::target target);
std::string_view name_of(abi::image_format format);
std::string_view name_of(abi::kernel_kind kind);
// "cuda sm_90 cubin", "cuda sm_75 ptx 7.8"
std::string describe(const image& code);

} // namespace sheaf::container
