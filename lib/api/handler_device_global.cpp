#include "api/group_builder.hpp"
#include "program/device_global.hpp"
#include "support/error.hpp"

namespace sycl {

void* handler::global_address(const detail::global_object& variable, std::size_t start, std::size_t count,
                              std::size_t element_size) {
  const std::size_t elements = variable.size / element_size;
  if (start > elements || count > elements - start)
    sheaf::fail(errc::invalid,
                "a copy of {} elements from element {} on does not fit a device_global of {} bytes", count,
                start, variable.size);
  const auto memory =
      sheaf::program::device_global_on(builder_.device(), sheaf::program::global_set_of(*builder_.context()),
                                       variable.on_host, variable.size, variable.alignment);
  builder_.submission().unloadable = memory;
  return static_cast<std::byte*>(memory->address()) + (start * element_size);
}

} // namespace sycl
