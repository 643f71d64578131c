// The handle that a buffer's copies share, whose end writes the data back, and accessors' ties to it.
#include "api/group_builder.hpp"
#include "backend/runtime.hpp"
#include "sched/keep_until.hpp"
#include "sched/parking.hpp"
#include "support/error.hpp"

#include <sycl/image.hpp>

#include <cstring>

namespace sycl::detail {
namespace {

namespace sched = sheaf::sched;
using sheaf::fail;
using final_data_writer = std::function<void(const void*, std::size_t)>;

std::size_t bytes_in(const element_box& box) {
  if (std::ranges::find(box.extent, 0) != std::end(box.extent)) return 0;
  std::size_t size = box.element_size;
  for (const std::size_t count : box.extent)
    if (__builtin_mul_overflow(size, count, &size) || size > PTRDIFF_MAX)
      fail(errc::memory_allocation, "{} x {} x {} elements of {} bytes are more than memory can hold",
           box.extent[2], box.extent[1], box.extent[0], box.element_size);
  return size;
}

std::size_t first_byte_of(const element_box& box) {
  return ((box.offset[2] * box.array[1] + box.offset[1]) * box.array[0] + box.offset[0]) * box.element_size;
}

void check_inside(const element_box& box, std::string_view what) {
  for (unsigned axis = 0; axis < sheaf::abi::axes; ++axis)
    if (box.extent[axis] > box.array[axis] || box.offset[axis] > box.array[axis] - box.extent[axis])
      fail(errc::invalid,
           "{} of {} elements at offset {} exceeds the {} that its buffer has in that dimension", what,
           box.extent[axis], box.offset[axis], box.array[axis]);
}

std::uint32_t next_accessor_id() {
  static std::atomic<std::uint32_t> last = 0;
  const std::uint32_t id = last.fetch_add(1, std::memory_order_relaxed) + 1;
  return id != 0 ? id : next_accessor_id();
}

// An image's pixels are a buffer with the image's properties.
std::mutex* user_mutex_in(const property_list& properties) {
  if (properties.has_property<property::buffer::use_mutex>())
    return properties.get_property<property::buffer::use_mutex>().get_mutex_ptr();
  if (properties.has_property<property::image::use_mutex>())
    return properties.get_property<property::image::use_mutex>().get_mutex_ptr();
  return nullptr;
}

// The bytes of a buffer or sub-buffer, and where they go in the end.
struct buffer_view {
  // Failures go to the queue that used the buffer last.
  void finish(const sched::ticket_list& accesses, bool is_shared) const noexcept {
    try {
      for (const sched::ticket_ref& access : accesses) access->wait();
      if (!has_destination() || !(target->replicas.was_written() || write_back.value_or(false))) return;
      std::optional<sched::host_hold> hold;
      if (is_shared) hold.emplace(target, false, true);
      if (const void* contents = target->replicas.read_on_host({offset, offset + size}))
        destination(contents, size);
    } catch (...) {
      // A global buffer may outlive the driver.
      if (!sheaf::backend::has_exited()) target->storage.report(std::current_exception());
      sched::keep_until(accesses, target); // it may be the wait that has failed
    }
  }

  bool has_destination() const noexcept { return destination && write_back.value_or(true); }

  std::shared_ptr<sched::buffer> target;
  std::size_t offset = 0, size = 0;
  final_data_writer destination;
  std::optional<bool> write_back;
};

} // namespace

class buffer_impl {
public:
  buffer_impl(buffer_view view, std::shared_ptr<buffer_impl> parent, property_list properties)
      : view_(std::move(view)), parent_(std::move(parent)), properties_(std::move(properties)) {}
  buffer_impl(const buffer_impl&) = delete;
  buffer_impl& operator=(const buffer_impl&) = delete;

  ~buffer_impl() {
    if (sheaf::backend::is_forked_child()) return;
    const buffer_source& source = view_.target->replicas.source();
    const bool user_has_memory =
        parent_ == nullptr && source.data != nullptr && source.owner.use_count() != 1;
    if (!user_has_memory && !is_redirected_) view_.destination = nullptr;
    if (parent_ != nullptr && !view_.has_destination()) return;

    sched::ticket_list accesses = view_.target->unfinished_accesses();
    // A host task may hold the last handle. Then it cannot wait for itself, nor for what is parked behind it.
    const auto own = std::ranges::remove_if(
        accesses, [](const auto& each) { return sched::parking::is_held_here(*each); });
    accesses.erase(own.begin(), own.end());
    const bool can_wait =
        !sched::parking::is_destroying_work() || std::ranges::none_of(accesses, &sched::ticket::is_pending);
    if (((user_has_memory || view_.has_destination()) && can_wait) || accesses.empty() ||
        sheaf::backend::has_exited())
      view_.finish(accesses, parent_ != nullptr);
    else
      sched::parking::park(
          sched::ticket::make(nullptr), std::move(accesses),
          [view = std::move(view_), parent = std::move(parent_)] { view.finish({}, parent != nullptr); });
  }

  const std::shared_ptr<sched::buffer>& target() const noexcept { return view_.target; }
  std::size_t offset() const noexcept { return view_.offset; }
  std::size_t size() const noexcept { return view_.size; }
  bool is_sub_buffer() const noexcept { return parent_ != nullptr; }
  const property_list& properties() const noexcept { return properties_; }

  void set_final_data(final_data_writer write) {
    const std::scoped_lock lock(mutex_);
    view_.destination = std::move(write);
    is_redirected_ = true;
    protect_source();
  }

  void set_write_back(bool wanted) {
    const std::scoped_lock lock(mutex_);
    view_.write_back = wanted;
    if (!wanted) protect_source();
  }

private:
  // Working in the user's memory would be a write-back of its own.
  void protect_source() const {
    sheaf::memory::replica_set& replicas = view_.target->replicas;
    if (parent_ == nullptr && replicas.source().writable && view_.target->storage.user_mutex == nullptr &&
        !properties_.has_property<property::buffer::use_host_ptr>() &&
        !properties_.has_property<property::image::use_host_ptr>())
      replicas.protect_source();
  }

  std::mutex mutex_; // guards where the data goes in the end
  buffer_view view_;
  bool is_redirected_ = false;
  std::shared_ptr<buffer_impl> parent_;
  property_list properties_;
};

std::shared_ptr<buffer_impl> make_buffer(const element_box& whole, std::size_t alignment,
                                         buffer_source source, const property_list& properties) {
  buffer_view view;
  view.size = bytes_in(whole);
  const bool writes_back = source.writable && source.data != nullptr;
  if (writes_back)
    view.destination = [home = source.data](const void* contents, std::size_t size) {
      if (contents != home) std::memcpy(home, contents, size);
    };
  const auto storage = std::make_shared<sched::buffer_storage>(view.size, alignment, std::move(source));
  view.target = storage->whole().shared_from_this();
  if (writes_back) storage->user_mutex = user_mutex_in(properties);

  auto made = std::make_shared<buffer_impl>(std::move(view), nullptr, properties);
  storage->owner = made;
  return made;
}

std::shared_ptr<buffer_impl> make_sub_buffer(const std::shared_ptr<buffer_impl>& parent,
                                             const element_box& part) {
  if (parent->is_sub_buffer()) fail(errc::invalid, "a sub-buffer cannot have sub-buffers");
  check_inside(part, "a sub-buffer");
  const std::size_t size = bytes_in(part);
  for (unsigned axis = 1; axis < sheaf::abi::axes && size != 0; ++axis)
    if (part.extent[axis] > 1 && !std::equal(part.extent, part.extent + axis, part.array))
      fail(errc::invalid,
           "a sub-buffer must be contiguous: with several rows or slices, it needs them whole");
  const std::size_t first = first_byte_of(part);
  sched::buffer& target = parent->target()->storage.part({first, first + size});
  return std::make_shared<buffer_impl>(buffer_view{target.shared_from_this(), first, size, {}, {}}, parent,
                                       parent->properties());
}

bool is_sub_buffer(const buffer_impl& buffer) noexcept { return buffer.is_sub_buffer(); }

const property_list& properties_of(const buffer_impl& buffer) noexcept { return buffer.properties(); }

void* initialise_on_host(buffer_impl& buffer) {
  sheaf::memory::replica_set& replicas = buffer.target()->replicas;
  sheaf::memory::replica& host = replicas.locate(nullptr);
  replicas.mark_written(host, buffer.target()->bytes);
  return host.address;
}

void set_final_data(buffer_impl& buffer, final_data_writer write) { buffer.set_final_data(std::move(write)); }

void set_write_back(buffer_impl& buffer, bool wanted) { buffer.set_write_back(wanted); }

void check_reinterpretation(const buffer_impl& buffer, const element_box& view) {
  if (const std::size_t size = bytes_in(view); size != buffer.size())
    fail(errc::invalid, "cannot reinterpret a buffer of {} bytes as {} elements of {} bytes", buffer.size(),
         size / view.element_size, view.element_size);
}

void accessor_core::attach(buffer_impl& buffer, const element_box& box) {
  if (no_init && !writes) fail(errc::invalid, "property::no_init is for accessors that write");
  check_inside(box, "an accessor");
  target = buffer.target().get();
  first_byte = buffer.offset() + first_byte_of(box);
  id = next_accessor_id();
  covers_buffer = bytes_in(box) == target->bytes.size();
  is_misaligned = buffer.offset() % sheaf::backend::base_alignment != 0;
}

void accessor_core::require_in(handler& commands) {
  if (id != 0) data = handler_access::builder(commands).require(*this).replica->address + first_byte;
}

std::shared_ptr<void> accessor_core::hold_on_host(const std::shared_ptr<buffer_impl>& buffer) {
  // In this order, so that the hold has ended before the buffer can.
  struct held_buffer {
    held_buffer(const std::shared_ptr<buffer_impl>& buffer, const accessor_fields& access)
        : owner(buffer), hold(buffer->target(), access.writes, !(access.discards && access.covers_buffer)) {}

    std::shared_ptr<buffer_impl> owner;
    sched::host_hold hold;
  };
  auto held = std::make_shared<held_buffer>(buffer, *this);
  data = held->hold.address() + first_byte;
  return held;
}

void accessor_core::report_copy() { sheaf::api::group_builder::report_copy(*this); }

void local_accessor_core::reserve_in(handler& commands, const element_box& box,
                                     std::size_t element_alignment) {
  offset = handler_access::builder(commands).reserve_local_memory(
      bytes_in(box), std::max<std::size_t>(element_alignment, alignment));
  id = next_accessor_id();
}

void local_accessor_core::report_copy() const noexcept { sheaf::api::group_builder::report_copy(*this); }

} // namespace sycl::detail
