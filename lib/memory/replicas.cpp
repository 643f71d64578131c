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

} // namespace

replica_set::replica_set(std::size_t size, std::size_t alignment, sycl::detail::buffer_source source)
    : size_(size), alignment_(std::max(alignment, default_alignment)), source_(std::move(source)),
      has_contents_(source_.data != nullptr && size != 0),
      works_in_source_(source_.data != nullptr && source_.usable_in_place &&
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
  added.valid = in_source && !was_written();
  return added;
}

void replica_set::make_current(replica& wanted) {
  if (!is_stale(wanted)) return;
  const std::scoped_lock lock(fetch_mutex_);
  fetch(wanted);
}

void replica_set::fetch(replica& wanted) {
  if (wanted.valid) return;
  const void* from = source_.data;
  backend::device* from_device = nullptr;
  if (was_written()) {
    const std::scoped_lock lock(mutex_);
    const replica* best = find(nullptr);
    if (best == nullptr || !best->valid)
      best = &*std::ranges::find_if(replicas_, [](const replica& other) { return other.valid.load(); });
    from = best->address;
    from_device = best->device;
  }
  if (from_device != nullptr && wanted.device != nullptr &&
      &from_device->plugin() != &wanted.device->plugin()) {
    fetch(locate(nullptr)); // plugins cannot address each other's memory
    return fetch(wanted);
  }

  log("copying a buffer of {} bytes from {} to {}", size_, place_name(from_device),
      place_name(wanted.device));
  const trace::span span("implicit copy",
                         trace::enabled() ? fmt::format("{} bytes to {}", size_, place_name(wanted.device))
                                          : std::string());
  if (backend::device* copier = wanted.device != nullptr ? wanted.device : from_device)
    transfer(*copier, wanted.address, from, size_);
  else
    std::memcpy(wanted.address, from, size_);
  wanted.valid.store(true, std::memory_order_release);
}

void replica_set::mark_written(replica& written) noexcept {
  const std::scoped_lock lock(mutex_);
  for (replica& each : replicas_) each.valid.store(&each == &written, std::memory_order_release);
  has_contents_.store(size_ != 0, std::memory_order_release);
  was_written_.store(true, std::memory_order_release);
}

void replica_set::protect_source() {
  const std::scoped_lock lock(mutex_);
  works_in_source_ = false;
}

const void* replica_set::read_on_host() {
  if (!has_contents_) return nullptr;
  if (!was_written()) return source_.data;
  replica& host = locate(nullptr);
  make_current(host);
  return host.address;
}

} // namespace sheaf::memory
