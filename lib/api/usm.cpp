#include <sycl/usm.hpp>

#include "api/usm_kind.hpp"
#include "memory/usm.hpp"
#include "sched/stream.hpp"
#include "support/error.hpp"

#include <bit>

namespace sycl {
namespace {

using sheaf::abi::memory_kind;
using sheaf::api::usm_kind;
using sheaf::api::usm_kind_of;
using sheaf::api::usm_kinds;

// Any device of the context serves for host memory.
sheaf::backend::device& allocating_device(usm::alloc kind, const device& target, const context& owner) {
  sheaf::backend::device* chosen = detail::impl_of(target);
  if (!detail::impl_of(owner)->contains(*chosen)) {
    if (kind != usm::alloc::host)
      sheaf::fail(errc::invalid, "cannot allocate on {}: the device is not in the given context",
                  chosen->name());
    chosen = detail::impl_of(owner)->devices().front();
  }
  if (const aspect needed = usm_kind_of(kind).needs; !chosen->has(needed))
    sheaf::fail(errc::feature_not_supported, "{} lacks aspect::{}", chosen->name(),
                sheaf::backend::aspect_name(needed));
  return *chosen;
}

} // namespace

void detail::check_usm_support(usm::alloc kind, const device& target, const context& owner) {
  allocating_device(kind, target, owner);
}

void* detail::allocate_usm(std::size_t count, std::size_t element_size, std::size_t element_alignment,
                           std::size_t alignment, usm::alloc kind, const device& target,
                           const context& owner) {
  if (kind == usm::alloc::unknown) return nullptr;
  sheaf::memory::block_shape shape{&allocating_device(kind, target, owner), usm_kind_of(kind).kind};
  shape.alignment = std::max({alignment, element_alignment, sheaf::memory::default_alignment});
  if (__builtin_mul_overflow(count, element_size, &shape.size) || shape.size == 0 ||
      shape.size > PTRDIFF_MAX || std::popcount(alignment) > 1)
    return nullptr;
  return sheaf::memory::allocate_usm(shape, impl_of(owner));
}

// SYCL does not promise the wait, but CUDA's free has always made it and programs count on that.
void free(void* address, const context& /*owner*/) {
  if (address == nullptr || sheaf::backend::is_forked_child()) return;
  sheaf::memory::block memory = sheaf::memory::withdraw_usm(address);
  // After a failed wait, which the queue's handler hears of, work may still use the memory. It is leaked.
  if (!sheaf::sched::stream::finish_all(&memory.get_deleter().shape.device->plugin()))
    static_cast<void>(memory.release());
}

usm::alloc get_pointer_type(const void* address, const context& owner) {
  const auto found = sheaf::memory::find_usm(address, detail::impl_of(owner));
  return found ? std::ranges::find(usm_kinds, found->kind, &usm_kind::kind)->alloc : usm::alloc::unknown;
}

device get_pointer_device(const void* address, const context& owner) {
  const auto found = sheaf::memory::find_usm(address, detail::impl_of(owner));
  if (!found) sheaf::fail(errc::invalid, "{} does not point into a USM allocation of this context", address);
  return found->kind == memory_kind::host ? owner.get_devices().front()
                                          : detail::from_impl<device>(found->device);
}

} // namespace sycl
