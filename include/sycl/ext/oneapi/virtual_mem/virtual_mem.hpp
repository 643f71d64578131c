// sycl_ext_oneapi_virtual_mem: ranges of addresses, to which physical_mem is mapped.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/ext/oneapi/virtual_mem/physical_mem.hpp>

namespace sycl::ext::oneapi::experimental {

enum class granularity_mode : char { minimum, recommended };

SHEAF_API std::size_t get_mem_granularity(const device& target, const context& owner,
                                          granularity_mode mode = granularity_mode::recommended);
SHEAF_API std::size_t get_mem_granularity(const context& owner,
                                          granularity_mode mode = granularity_mode::recommended);

// `start` is only a wish.
SHEAF_API std::uintptr_t reserve_virtual_mem(std::uintptr_t start, std::size_t size, const context& owner);
inline std::uintptr_t reserve_virtual_mem(std::size_t size, const context& owner) {
  return experimental::reserve_virtual_mem(0, size, owner);
}
SHEAF_API void free_virtual_mem(std::uintptr_t start, std::size_t size, const context& owner);

SHEAF_API void set_access_mode(const void* start, std::size_t size, address_access_mode mode,
                               const context& owner);
// The least access that all of the range has.
SHEAF_API address_access_mode get_access_mode(const void* start, std::size_t size, const context& owner);
// Takes one mapped range, or several whole ones in a row. Waits for the device's work, as sycl::free does.
SHEAF_API void unmap(const void* start, std::size_t size, const context& owner);

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
