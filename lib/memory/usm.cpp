#include "memory/usm.hpp"

#include "memory/virtual_memory.hpp"
#include "support/error.hpp"

#include <map>

namespace sheaf::memory {
namespace {

struct usm_allocation {
  block memory;
  std::weak_ptr<backend::context> context;
};

struct usm_register {
  static usm_register& get() {
    backend::refuse_forked_child();
    static auto& all = *new usm_register;
    return all;
  }

  std::mutex mutex;
  std::map<std::uintptr_t, usm_allocation, std::greater<>> by_address;
};

std::uintptr_t number_of(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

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
    if (const auto below = all.by_address.lower_bound(number_of(address)); below != all.by_address.end()) {
      const auto& [start, allocation] = *below;
      const block_shape& shape = allocation.memory.get_deleter().shape;
      if (number_of(address) - start < shape.size) {
        if (allocation.context.owner_before(context) || context.owner_before(allocation.context))
          return std::nullopt;
        return usm_location{shape.kind, shape.device};
      }
    }
  }
  if (backend::device* holder = device_of_mapping(address); holder != nullptr && context->contains(*holder))
    return usm_location{abi::memory_kind::device, holder};
  return is_cached(address) ? std::nullopt : find_foreign(address, *context);
}

bool is_ordinary_memory(const void* address, const std::shared_ptr<backend::context>& context) {
  abi::pointer_info found{};
  return !find_usm(address, context) && !is_reserved(address) &&
         context->plugin().table().find_memory(address, &found) != abi::status::ok;
}

} // namespace sheaf::memory
