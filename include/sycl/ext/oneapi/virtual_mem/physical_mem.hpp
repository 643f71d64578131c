// sycl_ext_oneapi_virtual_mem: device memory that has no address of its own.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/queue.hpp>

namespace sycl::ext::oneapi::experimental {

enum class address_access_mode : char { none, read, read_write };

// The memory stays until its last copy has gone and its last range is unmapped. The pointer has no type,
// since every program would pay for another instance of std::shared_ptr.
class SHEAF_API physical_mem : public sycl::detail::reference_type<physical_mem, std::shared_ptr<void>> {
public:
  physical_mem(const device& target, const context& owner, std::size_t size);
  physical_mem(const queue& target, std::size_t size);

  void* map(std::uintptr_t address, std::size_t size, address_access_mode mode, std::size_t offset = 0) const;

  context get_context() const;
  device get_device() const;
  std::size_t size() const noexcept;
};

} // namespace sycl::ext::oneapi::experimental

template <> struct std::hash<sycl::ext::oneapi::experimental::physical_mem> : sycl::detail::reference_hash {};

#include <sycl/detail/epilogue.hpp>
