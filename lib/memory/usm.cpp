#include "memory/usm.hpp"

#include "memory/virtual_memory.hpp"
#include "support/error.hpp"

#include <map>

namespace sheaf::memory {
namespace {

std::uintptr_t number_of(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

struct usm_allocation {
  const block_shape& shape() const { return memory.get_deleter().shape; }

  block memory;
  std::weak_ptr<backend::context> context;
};

struct usm_register {
  static usm_register& get() {
    backend::refuse_forked_child();
    static auto& all = *new usm_register;
    return all;
  }

  // With the bytes that it has from `address` on. Call it with the lock held.
  std::pair<const usm_allocation*, std::size_t> find(const void* address) const {
    const auto below = by_address.lower_bound(number_of(address));
    if (below == by_address.end()) return {};
    const std::size_t offset = number_of(address) - below->first;
    const std::size_t size = below->second.shape().size;
    if (offset >= size) return {};
    return {&below->second, size - offset};
  }

  std::mutex mutex;
  std::map<std::uintptr_t, usm_allocation, std::greater<>> by_address;
};

std::optional<usm_location> find_foreign(const void* address, const backend::context& context) {
  abi::pointer_info found{};
  if (context.plugin().table().find_memory(address, &found) != abi::status::ok) return std::nullopt;
  for (backend::device* member : context.devices())
    if (member->handle() == found.device || found.kind == abi::memory_kind::host)
      return usm_location{found.kind, member};
  return std::nullopt;
}

} // namespace

void* allocate_usm(const block_shape& shape, const std::shared_ptr<backend::context>& context) {
  block memory = try_allocate(shape);
  void* address = memory.get();
  if (address == nullptr) return nullptr;
  usm_register& all = usm_register::get();
  const std::scoped_lock lock(all.mutex);
  usm_allocation& entry = all.by_address[number_of(address)];
  // An entry that is still here was freed behind our back, by the native API.
  static_cast<void>(entry.memory.release());
  entry = {std::move(memory), context};
  return address;
}

block withdraw_usm(void* address) {
  usm_register& all = usm_register::get();
  const std::scoped_lock lock(all.mutex);
  auto entry = all.by_address.extract(number_of(address));
  if (entry.empty())
    fail(errc::invalid, "cannot free {}: no USM allocation starts there, or it has been freed already",
         address);
  return std::move(entry.mapped().memory);
}

std::optional<usm_location> find_usm(const void* address, const std::shared_ptr<backend::context>& context) {
  if (address == nullptr) return std::nullopt;
  usm_register& all = usm_register::get();
  {
    const std::scoped_lock lock(all.mutex);
    if (const usm_allocation* found = all.find(address).first) {
      if (found->context.owner_before(context) || context.owner_before(found->context)) return std::nullopt;
      return usm_location{found->shape().kind, found->shape().device};
    }
  }
  if (backend::device* holder = device_of_mapping(address); holder != nullptr && context->contains(*holder))
    return usm_location{abi::memory_kind::device, holder};
  return is_cached(address) ? std::nullopt : find_foreign(address, *context);
}

void require_within_allocation(const void* address, std::size_t size) {
  usm_register& all = usm_register::get();
  const std::scoped_lock lock(all.mutex);
  if (const auto [found, room] = all.find(address); found != nullptr && size > room)
    fail(errc::invalid, "cannot copy or fill {} bytes at {}: its USM allocation of {} bytes ends after {}",
         size, address, found->shape().size, room);
}

bool is_ordinary_memory(const void* address, const std::shared_ptr<backend::context>& context) {
  abi::pointer_info found{};
  return !find_usm(address, context) && !is_reserved(address) &&
         context->plugin().table().find_memory(address, &found) != abi::status::ok;
}

} // namespace sheaf::memory
