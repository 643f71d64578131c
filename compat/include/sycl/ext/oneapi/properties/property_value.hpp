#pragma once

#include <sycl/sycl.hpp>

namespace sycl::ext::oneapi::experimental {
// Selects a function object's kernel properties. Sheaf defines none, so every such list is empty.
struct properties_tag {};
} // namespace sycl::ext::oneapi::experimental
