#include <sycl/backend.hpp>

#include "backend/runtime.hpp"
#include "support/error.hpp"

#include <ostream>

namespace sycl {

using sheaf::abi::device_query;
using sheaf::backend::backend_name;

std::ostream& operator<<(std::ostream& out, backend which) { return out << backend_name(which); }

void detail::require_backend(backend wanted, backend actual) {
  if (wanted != actual)
    sheaf::fail(errc::backend_mismatch, "the object belongs to the {} back end, not to {}",
                backend_name(actual), backend_name(wanted));
}

std::uint64_t detail::native_device(const device& of) {
  return impl_of(of)->query(device_query::native_device);
}

void* detail::native_context(const device& of) {
  return reinterpret_cast<void*>(impl_of(of)->query(device_query::native_context));
}

device detail::device_from_native(backend owner, std::uint64_t native) {
  for (const device& each : device::get_devices())
    if (each.get_backend() == owner && native_device(each) == native) return each;
  sheaf::fail(errc::invalid, "no {} device that Sheaf can see has the native handle {}", backend_name(owner),
              static_cast<std::int64_t>(native));
}

device detail::device_from_native_context(backend owner, void* native) {
  for (const device& each : device::get_devices())
    if (each.get_backend() == owner && impl_of(each)->owns_context(native)) return each;
  sheaf::fail(errc::invalid, "{} is not the primary context of any {} device that Sheaf can see", native,
              backend_name(owner));
}

} // namespace sycl
