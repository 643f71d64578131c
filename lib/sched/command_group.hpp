// What a command-group function leaves behind: a payload, which says what to do, and its dependencies. A copy
// owns everything that it needs, so it can be parked.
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

// Bytes that are borrowed, usually from the submitting thread's stack. A copy owns its bytes.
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

// A reduction's need of device memory for its work-groups' partial results, for the length of one launch. The
// address belongs at `offset` in the arguments. The first `zeroed_size` bytes must be zero, and the kernel
// leaves them so.
struct partials_request {
  static constexpr std::size_t zeroed_size = 256;

  std::size_t size = 0;
  std::uint32_t offset = 0;
};

// What a host task or a native command may ask of its sycl::interop_handle.
struct host_call {
  backend::device& device;
  const command_group& submission;
  void* native_stream = nullptr;
  void* native_graph = nullptr; // while a native command is captured into a graph
};

// Work that the queue cannot issue as one command, such as an executable graph.
class composite {
public:
  virtual ~composite() = default;
  // Enqueues the commands, the first behind `submission`'s dependencies. The ticket covers them all.
  virtual ticket_ref submit(queue& target, command_group& submission) = 0;
};

// The members of a payload that have one type wherever it is kept. A new one reaches graphs without more ado.
struct payload_fields {
  operation kind = operation::empty;
  bool uses_interop = false;    // a host task that takes an interop_handle
  bool has_fixed_shape = false; // a kernel whose arguments depend on its range
  int dimensions = 0;           // of a kernel's range

  abi::command command{};
  // If set, these are issued instead of `command`, and the pointer owns whatever they refer to.
  std::shared_ptr<const std::vector<abi::command>> sequence;
  std::shared_ptr<const program::loaded_kernel> kernel;
  // What else the work needs of libraries that may be closed: a copy's device_global, or all that a graph
  // uses.
  std::shared_ptr<const program::unloadable> unloadable;
  partials_request partials;

  std::function<void(const host_call&)> host_function; // of a host task or a native command
  std::function<void()> epilogue; // a host task that follows the command, and that its event covers
};

// What a command does, whether it is submitted or is a node of a graph. Only the containers differ: a
// submission's need no allocation, and a node's are small.
template <typename Bytes, typename Offsets, typename Requirements> struct payload : payload_fields {
  // Takes all but the bytes, which the caller either copies or borrows.
  template <typename... Others> void assign_but_bytes(const payload<Others...>& other) {
    static_cast<payload_fields&>(*this) = other;
    accessor_offsets.assign(other.accessor_offsets.begin(), other.accessor_offsets.end());
    requirements.assign(other.requirements.begin(), other.requirements.end());
  }

  // `command`, pointing to this payload's arguments or pattern.
  abi::command resolved_command() const noexcept {
    abi::command resolved = command;
    point_at_bytes(resolved);
    return resolved;
  }

  Bytes bytes;              // a kernel's arguments, with its accessors bound, or a fill's pattern
  Offsets accessor_offsets; // where each sycl::detail::accessor_core lies in a kernel's arguments
  Requirements requirements;

protected:
  void point_at_bytes(abi::command& target) const noexcept {
    if (target.kind == abi::command_kind::launch) target.launch.arguments = bytes.data();
    if (target.kind == abi::command_kind::fill) target.fill.pattern = bytes.data();
  }
};

struct command_group
    : payload<byte_block, boost::container::small_vector<std::uint32_t, 6>, requirement_list> {
  // The commands to issue, in order; none for a host task or a native command (see native_call). They point
  // into this object, which must not move while they are in use.
  std::span<const abi::command> commands();
  // The kernel's name, or the operation's.
  std::string_view name() const noexcept;

  bool follows_queue = false;  // a barrier without a wait list
  bool can_be_profiled = true; // false for the runs of a graph that was finalized without profiling
  bool holds_buffers = false;  // it is part of a host task, which has taken their turn and their mutexes
  ticket_list dependencies;
  std::shared_ptr<sched::composite> parts; // if set, it does the submitting
};

// Lets a plugin call the function of a native command. No exception may cross a plugin, so one is kept here.
class native_call {
public:
  native_call(backend::device& device, const command_group& submission) noexcept
      : device_(device), submission_(submission) {}

  // Valid while this object is.
  abi::command command() noexcept;
  void rethrow_failure() const;

private:
  backend::device& device_;
  const command_group& submission_;
  std::exception_ptr failure_;
};

// The requirement that the accessor with this id made, or null.
inline auto* requirement_of(auto& submission, std::uint32_t accessor_id) noexcept {
  const auto found = std::ranges::find(submission.requirements, accessor_id, &requirement::accessor_id);
  return found != submission.requirements.end() ? &*found : nullptr;
}

} // namespace sheaf::sched
