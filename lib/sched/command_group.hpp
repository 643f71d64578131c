// What a command-group function leaves behind. A copy of it owns everything that it needs, so it can be
// parked, or kept as a node of a graph.
#pragma once

#include "program/kernel.hpp"
#include "sched/buffer.hpp"

#include <functional>
#include <span>

namespace sheaf::sched {

class queue;
struct command_group;

enum class operation : std::uint8_t {
  empty,
  kernel,
  copy,
  memset,
  fill,
  prefetch,
  advise,
  update_host,
  barrier,
  host_task,
  native,
  composite,
};

// Bytes that are borrowed from the submitting thread's stack until they are copied or moved.
class byte_block {
public:
  byte_block() = default;
  byte_block(const byte_block& other) : owned_(other.view_.begin(), other.view_.end()), view_(owned_) {}
  byte_block& operator=(const byte_block& other) {
    owned_ = std::vector(other.view_.begin(), other.view_.end());
    view_ = owned_;
    return *this;
  }

  void borrow(std::span<std::byte> bytes) noexcept { view_ = bytes; }
  std::byte* data() const noexcept { return view_.data(); }
  std::size_t size() const noexcept { return view_.size(); }

private:
  std::vector<std::byte> owned_;
  std::span<std::byte> view_;
};

// Device memory for the length of one launch. Its address belongs at `offset` in the arguments. It starts
// with `zeroed_size` zero bytes, which the kernel leaves zero.
struct scratch_request {
  static constexpr std::size_t zeroed_size = 256;

  std::size_t size = 0;
  std::uint32_t offset = 0;
};

// What a host task or a native command may ask of its sycl::interop_handle.
struct host_call {
  backend::device& device;
  const command_group& group;
  void* native_stream = nullptr;
  void* native_graph = nullptr; // while a native command is captured into a graph
};

// Work of several commands, such as an executable graph.
class composite {
public:
  virtual ~composite() = default;
  // Enqueues the commands, the first behind `group`'s dependencies. The ticket covers them all.
  virtual ticket_ref submit(queue& target, command_group& group) = 0;
};

struct command_group {
  // The commands to issue, in order; none for a host task. They point into this group, which must not move
  // while they are in use. A native command's two members are for the caller to set: see native_call.
  std::span<const abi::command> commands();
  // The kernel's name, or the operation's.
  std::string_view name() const noexcept;

  operation kind = operation::empty;
  int dimensions = 0;           // of a kernel's range
  bool follows_queue = false;   // a barrier without a wait list
  bool uses_interop = false;    // a host task that takes an interop_handle
  bool has_fixed_shape = false; // a kernel whose arguments depend on its range
  bool can_be_profiled = true;  // if its queue profiles

  abi::command command{};
  // If set, these are issued instead, and the pointer owns whatever they refer to.
  std::shared_ptr<const std::vector<abi::command>> sequence;
  byte_block bytes; // a kernel's arguments, with its accessors bound, or a fill's pattern
  std::shared_ptr<const program::loaded_kernel> kernel;
  // What else it needs of libraries that may be closed: a copy's device_global, or all that a graph uses.
  std::shared_ptr<const program::unloadable> unloadable;
  scratch_request scratch;
  // Where each sycl::detail::accessor_core lies in a kernel's arguments.
  boost::container::small_vector<std::uint32_t, 6> accessor_offsets;

  requirement_list requirements;
  ticket_list dependencies;

  std::function<void(const host_call&)> host_function; // of a host task or a native command
  std::function<void()> epilogue; // a host task that follows the command, and that its event covers
  std::shared_ptr<sched::composite> parts;
};

// Lets a plugin call a group's native function, and keeps what that throws.
class native_call {
public:
  native_call(backend::device& device, const command_group& group) noexcept
      : device_(device), group_(group) {}

  // Valid while this object is.
  abi::command command() noexcept;
  void rethrow_failure() const;

private:
  backend::device& device_;
  const command_group& group_;
  std::exception_ptr failure_;
};

// The requirement that the accessor with this id made, or null.
inline auto* requirement_of(auto& group, std::uint32_t accessor_id) noexcept {
  const auto found = std::ranges::find(group.requirements, accessor_id, &requirement::accessor_id);
  return found != group.requirements.end() ? &*found : nullptr;
}

} // namespace sheaf::sched
