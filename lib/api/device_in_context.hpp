#pragma once

#include "backend/context.hpp"
#include "support/error.hpp"

#include <sycl/context.hpp>

namespace sheaf::api {

// Throws errc::invalid unless the context has the device.
inline backend::device& device_in_context(const sycl::device& target, const sycl::context& owner) {
  backend::device& found = *sycl::detail::impl_of(target);
  if (!sycl::detail::impl_of(owner)->contains(found))
    fail(errc::invalid, "{} is not in the given context", found.name());
  return found;
}

} // namespace sheaf::api
