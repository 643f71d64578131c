// Argument-dependent lookup brings the functions of namespace sycl to every call that passes a half. A
// library's own template of the same name, called from within that library, must win over them.
#pragma once

namespace sycl::detail {

// For a last parameter `last_resort<None>...`, which no argument fits. The function is called as it would
// be without it, but an otherwise equal template is more specialized.
template <int> struct last_resort;

} // namespace sycl::detail
