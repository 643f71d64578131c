#include "sched/usm_block.hpp"

#include "memory/transfer.hpp"
#include "support/error.hpp"
#include "support/log.hpp"

namespace sheaf::sched {

usm_block::usm_block(const memory::block_shape& shape, const std::shared_ptr<backend::context>& context)
    : address_(memory::allocate_usm(shape, context)) {
  if (address_ == nullptr)
    fail(errc::memory_allocation, "{} has no room for an async_malloc of {} bytes", shape.device->name(),
         shape.size);
}

void usm_block::withdrawer::operator()(void* address) const noexcept {
  if (backend::is_forked_child()) return;
  try {
    memory::withdraw_usm(address);
  } catch (const sycl::exception&) {
    log("{} came from async_malloc, but was given to sycl::free", address);
  }
}

void clear_memory(backend::device& device, void* address, std::size_t size) {
  const std::vector<std::byte> zeros(std::min(size, std::size_t{4} << 20));
  for (std::size_t done = 0; done < size; done += zeros.size())
    memory::transfer(device, static_cast<std::byte*>(address) + done, zeros.data(),
                     std::min(zeros.size(), size - done));
}

} // namespace sheaf::sched
