#include <sycl/ext/oneapi/virtual_mem/virtual_mem.hpp>

#include "api/device_in_context.hpp"
#include "memory/virtual_memory.hpp"
#include "sched/stream.hpp"

namespace sycl::ext::oneapi::experimental {

using sheaf::abi::page_access;
using sycl::detail::impl_of;

static_assert(static_cast<page_access>(address_access_mode::read) == page_access::read &&
              static_cast<page_access>(address_access_mode::read_write) == page_access::read_write);

namespace {

const sheaf::memory::physical_memory& pages_of(const physical_mem& owner) {
  return *static_cast<const sheaf::memory::physical_memory*>(impl_of(owner).get());
}

} // namespace

physical_mem::physical_mem(const device& target, const context& owner, std::size_t size)
    : reference_type(std::make_shared<sheaf::memory::physical_memory>(
          sheaf::api::device_in_context(target, owner), impl_of(owner), size)) {}

physical_mem::physical_mem(const queue& target, std::size_t size)
    : physical_mem(target.get_device(), target.get_context(), size) {}

void* physical_mem::map(std::uintptr_t address, std::size_t size, address_access_mode mode,
                        std::size_t offset) const {
  pages_of(*this).map(address, size, offset, static_cast<page_access>(mode));
  return reinterpret_cast<void*>(address);
}

context physical_mem::get_context() const {
  return sycl::detail::from_impl<context>(pages_of(*this).context);
}

device physical_mem::get_device() const { return sycl::detail::from_impl<device>(&pages_of(*this).device); }

std::size_t physical_mem::size() const noexcept { return pages_of(*this).size; }

std::size_t get_mem_granularity(const device& target, const context& owner, granularity_mode mode) {
  return sheaf::memory::page_granularity(sheaf::api::device_in_context(target, owner),
                                         mode == granularity_mode::recommended);
}

std::size_t get_mem_granularity(const context& owner, granularity_mode mode) {
  return sheaf::memory::page_granularity(*impl_of(owner), mode == granularity_mode::recommended);
}

std::uintptr_t reserve_virtual_mem(std::uintptr_t start, std::size_t size, const context& owner) {
  return sheaf::memory::reserve_addresses(*impl_of(owner), start, size);
}

void free_virtual_mem(std::uintptr_t start, std::size_t size, const context& owner) {
  if (!sheaf::backend::is_forked_child()) sheaf::memory::free_addresses(*impl_of(owner), start, size);
}

void set_access_mode(const void* start, std::size_t size, address_access_mode mode, const context& owner) {
  sheaf::memory::set_page_access(*impl_of(owner), reinterpret_cast<std::uintptr_t>(start), size,
                                 static_cast<page_access>(mode));
}

address_access_mode get_access_mode(const void* start, std::size_t size, const context& owner) {
  return static_cast<address_access_mode>(
      sheaf::memory::least_page_access(*impl_of(owner), reinterpret_cast<std::uintptr_t>(start), size));
}

// A failed wait goes to the queue's handler. Work that still ran would fault rather than reach other memory.
void unmap(const void* start, std::size_t size, const context& owner) {
  if (sheaf::backend::is_forked_child()) return;
  sheaf::sched::stream::finish_all(&impl_of(owner)->plugin());
  sheaf::memory::unmap_pages(*impl_of(owner), reinterpret_cast<std::uintptr_t>(start), size);
}

} // namespace sycl::ext::oneapi::experimental
