#include "memory/virtual_memory.hpp"

#include "memory/allocation.hpp"
#include "support/error.hpp"
#include "support/log.hpp"

#include <atomic>

namespace sheaf::memory {
namespace {

struct reservation {
  std::uintptr_t end;
  const backend::plugin* plugin;
};

struct page_mapping {
  std::uintptr_t end;
  const backend::plugin* plugin;
  backend::device* device;
  std::vector<const backend::device*> peers; // those of its context that can reach the device
  range_map<abi::page_access> access;        // from the mapping's start
};

// By first address. The entries of one never overlap.
template <class Entry> using address_map = std::map<std::uintptr_t, Entry>;

template <class Entry> auto overlapping(address_map<Entry>& entries, byte_range addresses) {
  auto first = entries.upper_bound(addresses.begin);
  if (first != entries.begin() && std::prev(first)->second.end > addresses.begin) --first;
  return std::ranges::subrange(first, entries.lower_bound(std::max(addresses.end, addresses.begin + 1)));
}

// The entries that hold the addresses. Throws if those leave a gap, or are another plugin's.
template <class Entry>
auto covering(address_map<Entry>& entries, byte_range addresses, const backend::context& context,
              std::string_view state) {
  const auto found = overlapping(entries, addresses);
  std::uintptr_t next = addresses.begin;
  for (const auto& [start, entry] : found)
    if (start <= next && entry.plugin == &context.plugin()) next = entry.end;
  if (next < addresses.end)
    fail(errc::invalid, "of the {} bytes at {:#x}, those at {:#x} are not {}", addresses.size(),
         addresses.begin, next, state);
  return found;
}

// The mutex is held across the plugins' calls, so that the register and the address space change together.
struct address_register {
  static address_register& get() {
    backend::refuse_forked_child();
    static auto& all = *new address_register;
    return all;
  }

  std::atomic<bool> is_in_use = false; // spares other programs the lock
  std::mutex mutex;
  address_map<reservation> reservations;
  address_map<page_mapping> mappings;
};

void check_granular(std::uint64_t value, std::string_view what, std::size_t granularity) {
  if (value % granularity != 0)
    fail(errc::invalid, "the {} {} is no multiple of the granularity, {} bytes", what, value, granularity);
}

byte_range checked_range(std::uintptr_t start, std::size_t size, std::size_t granularity) {
  check_granular(start, "address", granularity);
  check_granular(size, "size", granularity);
  if (size == 0 || size > UINTPTR_MAX - start)
    fail(errc::invalid, "{} bytes at {:#x} are no range of addresses", size, start);
  return {start, start + size};
}

// Where `addresses` lie within the mapping at `start`.
byte_range part_of(std::uintptr_t start, const page_mapping& mapping, byte_range addresses) {
  return {std::max(addresses.begin, start) - start, std::min(addresses.end, mapping.end) - start};
}

void change_access(std::uintptr_t start, page_mapping& mapping, byte_range part, abi::page_access access) {
  if (access > abi::page_access::read_write)
    fail(errc::invalid, "{} is no address_access_mode", static_cast<unsigned>(access));
  for (const backend::device* each : mapping.peers)
    each->check(each->table().set_page_access(each->handle(), start + part.begin, part.size(), access),
                "set the access mode");
  mapping.access.merge(part) = access;
}

} // namespace

std::size_t page_granularity(const backend::device& device, bool recommended) {
  device.require(sycl::aspect::ext_oneapi_virtual_mem, "virtual memory");
  std::uint64_t size = 0;
  device.check(device.table().page_granularity(device.handle(), recommended, &size), "find the granularity");
  return size;
}

// All are powers of two, so the largest suits every device.
std::size_t page_granularity(const backend::context& context, bool recommended) {
  std::size_t largest = 0;
  for (const backend::device* each : context.devices())
    largest = std::max(largest, page_granularity(*each, recommended));
  return largest;
}

physical_memory::physical_memory(backend::device& device, std::shared_ptr<backend::context> context,
                                 std::size_t size)
    : device(device), context(std::move(context)), size(size) {
  checked_range(0, size, page_granularity(device));
  abi::status result = device.table().create_pages(device.handle(), size, &pages_);
  if (result == abi::status::out_of_memory) {
    free_idle_blocks();
    result = device.table().create_pages(device.handle(), size, &pages_);
  }
  device.check(result, fmt::format("allocate {} bytes of physical memory", size));
}

physical_memory::~physical_memory() {
  const abi::plugin_table* table = device.plugin().table_for_release();
  if (table != nullptr && table->release_pages(device.handle(), pages_) != abi::status::ok)
    log("cannot free {} bytes of {}: {}", size, device.name(), table->last_error());
}

void physical_memory::map(std::uintptr_t start, std::size_t length, std::size_t offset,
                          abi::page_access access) const {
  const std::size_t granularity = page_granularity(device);
  const byte_range addresses = checked_range(start, length, granularity);
  check_granular(offset, "offset", granularity);
  if (offset > size || length > size - offset)
    fail(errc::invalid, "cannot map {} bytes at offset {} of a physical_mem of {}", length, offset, size);
  page_mapping made{addresses.end, &device.plugin(), &device, {}, range_map<abi::page_access>(length)};
  for (const backend::device* each : context->devices())
    if (each == &device || each->can_access(device)) made.peers.push_back(each);

  address_register& all = address_register::get();
  const std::scoped_lock lock(all.mutex);
  covering(all.reservations, addresses, *context, "reserved");
  if (const auto taken = overlapping(all.mappings, addresses); !taken.empty())
    fail(errc::invalid, "cannot map {} bytes at {:#x}: the range at {:#x} is mapped already", length, start,
         taken.front().first);
  device.check(device.table().map_pages(device.handle(), start, length, pages_, offset),
               "map physical memory");
  try {
    if (access != abi::page_access::none) change_access(start, made, {0, length}, access);
  } catch (...) {
    static_cast<void>(
        device.table().unmap_pages(device.handle(), start, length)); // the first failure is the one to tell
    throw;
  }
  all.mappings.emplace(start, std::move(made));
}

std::uintptr_t reserve_addresses(const backend::context& context, std::uintptr_t wish, std::size_t size) {
  checked_range(wish, size, page_granularity(context));
  const backend::device& any = *context.devices().front();
  address_register& all = address_register::get();
  const std::scoped_lock lock(all.mutex);
  std::uint64_t start = 0;
  any.check(any.table().reserve_addresses(any.handle(), wish, size, &start),
            fmt::format("reserve {} bytes of virtual memory", size));
  all.reservations[start] = {start + size, &context.plugin()};
  all.is_in_use = true;
  return start;
}

void free_addresses(const backend::context& context, std::uintptr_t start, std::size_t size) {
  const backend::device& any = *context.devices().front();
  address_register& all = address_register::get();
  const std::scoped_lock lock(all.mutex);
  const auto found = all.reservations.find(start);
  if (found == all.reservations.end() || found->second.plugin != &context.plugin())
    fail(errc::invalid, "no reservation starts at {:#x}, or it has been freed already", start);
  if (found->second.end - start != size)
    fail(errc::invalid, "cannot free {} bytes of a reservation of {}", size, found->second.end - start);
  if (const auto taken = overlapping(all.mappings, {start, start + size}); !taken.empty())
    fail(errc::invalid, "cannot free a reservation while its range at {:#x} is mapped", taken.front().first);
  any.check(any.table().free_addresses(any.handle(), start, size), "free virtual memory");
  all.reservations.erase(found);
}

void set_page_access(const backend::context& context, std::uintptr_t start, std::size_t size,
                     abi::page_access access) {
  const byte_range addresses = checked_range(start, size, page_granularity(context));
  address_register& all = address_register::get();
  const std::scoped_lock lock(all.mutex);
  for (auto& [first, mapping] : covering(all.mappings, addresses, context, "mapped"))
    change_access(first, mapping, part_of(first, mapping, addresses), access);
}

abi::page_access least_page_access(const backend::context& context, std::uintptr_t start, std::size_t size) {
  const byte_range addresses = checked_range(start, size, 1);
  address_register& all = address_register::get();
  const std::scoped_lock lock(all.mutex);
  abi::page_access least = abi::page_access::read_write;
  for (const auto& [first, mapping] : covering(all.mappings, addresses, context, "mapped"))
    for (const auto& run : mapping.access.overlapping(part_of(first, mapping, addresses)))
      least = std::min(least, run.second);
  return least;
}

void unmap_pages(const backend::context& context, std::uintptr_t start, std::size_t size) {
  const byte_range addresses = checked_range(start, size, 1);
  address_register& all = address_register::get();
  const std::scoped_lock lock(all.mutex);
  const auto found = covering(all.mappings, addresses, context, "mapped");
  for (const auto& [first, mapping] : found)
    if (first < addresses.begin || mapping.end > addresses.end)
      fail(errc::invalid, "cannot unmap a part of the {} bytes that were mapped at {:#x}",
           mapping.end - first, first);
  for (auto each = found.begin(); each != found.end(); each = all.mappings.erase(each)) {
    const backend::device& holder = *each->second.device;
    holder.check(holder.table().unmap_pages(holder.handle(), each->first, each->second.end - each->first),
                 "unmap physical memory");
  }
}

bool is_reserved(byte_range addresses) {
  address_register& all = address_register::get();
  if (!all.is_in_use) return false;
  const std::scoped_lock lock(all.mutex);
  return !overlapping(all.reservations, addresses).empty();
}

backend::device* device_of_mapping(const void* address) {
  address_register& all = address_register::get();
  if (!all.is_in_use) return nullptr;
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  const std::scoped_lock lock(all.mutex);
  const auto below = all.mappings.upper_bound(start);
  return below != all.mappings.begin() && std::prev(below)->second.end > start
             ? std::prev(below)->second.device
             : nullptr;
}

bool is_reserved(const void* address) {
  address_register& all = address_register::get();
  if (!all.is_in_use) return false;
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  const std::scoped_lock lock(all.mutex);
  return !overlapping(all.reservations, {start, start + 1}).empty();
}

} // namespace sheaf::memory
