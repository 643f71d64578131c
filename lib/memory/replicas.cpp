#include "memory/replicas.hpp"

#include "memory/transfer.hpp"
#include "support/error.hpp"
#include "support/log.hpp"
#include "support/trace.hpp"

#include <cstring>

namespace sheaf::memory {
namespace {

std::string_view place_name(const backend::device* device) {
  return device != nullptr ? device->name() : "the host";
}

std::size_t bit_of(const replica& copy) { return copy.device != nullptr ? copy.device->index() + 1 : 0; }

} // namespace

replica_set::replica_set(std::size_t size, std::size_t alignment, sycl::detail::buffer_source source)
    : size_(size), alignment_(std::max(alignment, default_alignment)), source_(std::move(source)),
      validity_(size), works_in_source_(source_.data != nullptr && source_.usable_in_place &&
                                        reinterpret_cast<std::uintptr_t>(source_.data) % alignment == 0) {}

replica* replica_set::find(const backend::device* device) {
  for (replica& candidate : replicas_)
    if (candidate.device == device) return &candidate;
  return nullptr;
}

std::shared_ptr<void> replica_set::allocate_on_host() const {
  const auto release = [alignment = alignment_](void* address) {
    ::operator delete(address, std::align_val_t{alignment});
  };
  std::shared_ptr<void> memory;
  try {
    if (source_.allocate)
      memory = source_.allocate();
    else
      memory = {::operator new(size_, std::align_val_t{alignment_}, std::nothrow), release};
  } catch (const std::bad_alloc&) {
    memory = nullptr;
  }
  if (memory == nullptr)
    fail(errc::memory_allocation, "cannot allocate {} bytes for a buffer on the host", size_);
  return memory;
}

replica& replica_set::locate(backend::device* device) {
  if (device != nullptr && device->info().uses_host_memory) device = nullptr;
  std::shared_ptr<void> allocation; // outlives the lock, as allocators are the user's code
  std::unique_lock lock(mutex_);
  if (replica* known = find(device)) return *known;

  const bool in_source = device == nullptr && works_in_source_;
  if (!in_source && size_ != 0) {
    lock.unlock();
    allocation = device != nullptr
                     ? allocate({device, abi::memory_kind::device, size_, alignment_}, "a buffer")
                     : allocate_on_host();
    lock.lock();
    if (replica* known = find(device)) return *known;
  }
  replica& added = replicas_.emplace_front();
  added.device = device;
  added.address = static_cast<std::byte*>(in_source ? source_.data : allocation.get());
  added.allocation = std::move(allocation);
  if (in_source)
    for (auto& [first_byte, state] : validity_.overlapping({0, size_})) state.holders[0] = !state.was_written;
  return added;
}

// The host's is preferred, as every device can copy from it.
const replica* replica_set::best_holder(const holder_set& holders) {
  if (holders[0]) return find(nullptr);
  return &*std::ranges::find_if(replicas_, [&](const replica& each) { return holders.test(bit_of(each)); });
}

std::vector<replica_set::gap> replica_set::gaps_in(replica& wanted, byte_range bytes) {
  std::vector<gap> gaps;
  const std::scoped_lock lock(mutex_);
  const auto [first, last] = validity_.overlapping(bytes);
  for (auto run = first; run != last;) {
    const validity& state = run->second;
    const std::size_t begin = std::max(run->first, bytes.begin);
    const std::size_t end = ++run != last ? run->first : bytes.end;
    if (state.holders[bit_of(wanted)] || (!state.was_written && source_.data == nullptr)) continue;
    const replica* from = state.was_written ? best_holder(state.holders) : nullptr;
    if (!gaps.empty() && gaps.back().bytes.end == begin && gaps.back().from == from)
      gaps.back().bytes.end = end;
    else
      gaps.push_back({{begin, end}, from});
  }
  if (gaps.empty() && bytes.size() == size_) wanted.is_complete.store(true, std::memory_order_release);
  return gaps;
}

void replica_set::make_current(replica& wanted, byte_range bytes) {
  if (!is_stale(wanted, bytes)) return;
  const std::scoped_lock lock(fetch_mutex_);
  fetch(wanted, bytes);
}

void replica_set::fetch(replica& wanted, byte_range bytes) {
  for (gap missing : gaps_in(wanted, bytes)) {
    // Plugins cannot address each other's memory, so such a copy goes through the host.
    if (missing.from != nullptr && missing.from->device != nullptr && wanted.device != nullptr &&
        &missing.from->device->plugin() != &wanted.device->plugin()) {
      replica& host = locate(nullptr);
      fetch(host, missing.bytes);
      missing.from = &host;
    }
    copy(wanted, missing);
    const std::scoped_lock lock(mutex_);
    for (auto& [first_byte, state] : validity_.isolate(missing.bytes)) state.holders.set(bit_of(wanted));
  }
}

void replica_set::copy(replica& wanted, const gap& missing) const {
  const auto* from = missing.from != nullptr ? missing.from->address : static_cast<std::byte*>(source_.data);
  backend::device* from_device = missing.from != nullptr ? missing.from->device : nullptr;
  const std::size_t first = missing.bytes.begin;
  const std::size_t size = missing.bytes.size();
  log("copying {} bytes of a buffer from {} to {}", size, place_name(from_device), place_name(wanted.device));
  const trace::span span("implicit copy", trace::enabled()
                                              ? fmt::format("{} bytes to {}", size, place_name(wanted.device))
                                              : std::string());
  if (backend::device* copier = wanted.device != nullptr ? wanted.device : from_device)
    transfer(*copier, wanted.address + first, from + first, size);
  else
    std::memcpy(wanted.address + first, from + first, size);
}

void replica_set::mark_written(replica& written, byte_range bytes) noexcept {
  const std::scoped_lock lock(mutex_);
  was_written_.store(true, std::memory_order_release);
  if (bytes.size() == 0) return;
  validity& state = validity_.merge(bytes);
  state.holders.reset()[bit_of(written)] = true;
  state.was_written = true;
  for (replica& each : replicas_)
    if (&each != &written || bytes.size() == size_)
      each.is_complete.store(&each == &written, std::memory_order_release);
}

void replica_set::protect_source() {
  const std::scoped_lock lock(mutex_);
  works_in_source_ = false;
}

const std::byte* replica_set::read_on_host(byte_range bytes) {
  if (size_ == 0 || (!was_written() && source_.data == nullptr)) return nullptr;
  if (!was_written()) return static_cast<const std::byte*>(source_.data) + bytes.begin;
  replica& host = locate(nullptr);
  make_current(host, bytes);
  return host.address + bytes.begin;
}

} // namespace sheaf::memory
