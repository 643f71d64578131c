// A kernel argument given as bytes.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/handler.hpp>

namespace sycl::ext::oneapi::experimental {

class raw_kernel_arg : public sycl::detail::special_argument {
public:
  raw_kernel_arg(const void* bytes, std::size_t size) : bytes_(bytes), size_(size) {}

  // Aligned as a scalar of its size would be.
  sycl::detail::kernel_argument sheaf_argument() const {
    std::size_t alignment = alignof(std::uint64_t);
    while (size_ % alignment != 0) alignment /= 2;
    return {sycl::detail::kernel_argument::category::value, bytes_, size_, alignment};
  }
  void sheaf_set_arg(handler& commands, int index) const {
    sycl::detail::handler_access::set_argument(commands, index, sheaf_argument());
  }

private:
  const void* bytes_;
  std::size_t size_;
};

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
