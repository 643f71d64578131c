// Lets sycl::get_native(queue) know that its caller is the function of a native command.
#pragma once

#include <utility>

namespace sheaf::sched {
class queue;
} // namespace sheaf::sched

namespace sheaf::api {

// Libraries ask the queue for its stream there, and not the interop_handle. Their work would miss the
// command's dependencies on an out-of-order queue, and would miss a graph altogether. So while this object
// lives, its thread gets the command's stream from that queue.
class native_command_stream {
public:
  // `owner` is only compared, and may be gone.
  native_command_stream(const sched::queue* owner, void* stream) noexcept
      : owner_(owner), stream_(stream), outer_(std::exchange(innermost, this)) {}
  ~native_command_stream() { innermost = outer_; }
  native_command_stream(const native_command_stream&) = delete;
  native_command_stream& operator=(const native_command_stream&) = delete;

  // Null unless this thread is running a native command of `owner`.
  static void* of(const sched::queue& owner) noexcept {
    return innermost != nullptr && innermost->owner_ == &owner ? innermost->stream_ : nullptr;
  }

private:
  static inline thread_local const native_command_stream* innermost = nullptr;

  const sched::queue* owner_;
  void* stream_;
  const native_command_stream* outer_;
};

} // namespace sheaf::api
