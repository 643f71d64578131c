// What libraries take from DPC++'s Unified Runtime: a handle to tell contexts apart, and
// sycl::detail::pi::contextSetExtendedDeleter.
#pragma once

#include <sycl/context.hpp>

using ur_context_handle_t = struct ur_context_handle_t_*;
