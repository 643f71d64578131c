// An NVIDIA GPU and its primary context, which cudart and NVIDIA's libraries use too.
#pragma once

#include "common/table.hpp"
#include "cuda/agenda.hpp"
#include "cuda/driver.hpp"

#include <mutex>

namespace sheaf::plugin::cuda {

class device : public abi::device_object {
public:
  explicit device(int ordinal);
  static void list(abi::device_object* const** devices, std::uint32_t* count);
  // Null if there is no such device.
  static device* with_ordinal(int ordinal);

  const abi::device_info* describe() const { return &info_; }
  void query(abi::device_query query, std::uint64_t* answer);
  void can_access_peer(abi::device_object* peer, bool* can);
  void set_peer_access(abi::device_object* peer, bool enabled);
  void owns_context(void* native, bool* owns);
  std::uint32_t rank(const abi::image_view* image) const;

  CUdevice handle() const { return handle_; }
  std::uint32_t attribute(CUdevice_attribute which);
  bool launches_early() const { return launches_early_; }

  // Retained on first use, and never released: the last release would reset it for all its users.
  CUcontext context() {
    CUcontext retained = context_.load(std::memory_order_acquire);
    return retained != nullptr ? retained : retain_context();
  }

  // These three need the context to be current. The service stream is for the plugin's own short work.
  int native_priority(std::int32_t priority);
  owned_stream make_stream(std::int32_t priority = 0);
  CUstream service_stream();

  // The context is current. Makes the stack of every GPU thread large enough for a recursive kernel, whose
  // own frame has `frame_size` bytes. Other kernels need this only if the user has asked for a size.
  void provide_stack(bool is_recursive, std::uint32_t frame_size);

  // Throws "cannot <action> on <device>: <cause>".
  void check(CUresult result, const char* action) {
    if (result != CUDA_SUCCESS) [[unlikely]]
      raise(result, action);
  }
  // For the result of a query or a wait.
  abi::status progress(CUresult result) {
    if (result == CUDA_ERROR_NOT_READY) return abi::status::not_ready;
    check(result, "wait for work");
    return abi::status::ok;
  }
  // Whichever call reports a sticky error first, all later ones report the same.
  void check_not_lost() {
    if (const CUresult cause = lost_.load(std::memory_order_relaxed); cause != CUDA_SUCCESS) [[unlikely]]
      raise(cause, "work");
  }

  agenda chores;

private:
  [[noreturn]] void raise(CUresult result, const char* action);
  CUcontext retain_context();
  void read_limits();

  CUdevice handle_ = 0;
  std::uint32_t capability_ = 0; // 90 for sm_90
  bool launches_early_ = false;
  std::string name_, driver_version_, version_, architecture_;
  abi::device_info info_{};

  std::atomic<CUcontext> context_{nullptr};
  std::atomic<CUresult> lost_{CUDA_SUCCESS};
  std::mutex first_use_mutex_;
  owned_stream service_stream_;
  std::mutex stack_mutex_;
  std::atomic<std::size_t> recursion_stack_{0}; // bytes a thread; chosen for the first recursive kernel
};

// Makes a device's context current for a scope. It asks the driver each time, since any library may
// change a thread's context. Another one is put back afterwards; where there was none, ours stays.
// This is enough for launches, for updates of a graph's nodes, and for recording and awaiting events on a
// stream. None of those waits for the device, so no capture forbids them.
class enqueue_guard {
public:
  explicit enqueue_guard(device& target) : displaced_{enter(target)} {}
  enqueue_guard(const enqueue_guard&) = delete;
  enqueue_guard& operator=(const enqueue_guard&) = delete;
  ~enqueue_guard() { leave(displaced_); }

  // The halves, for scopes that the runtime owns. `enter` gives the context to put back, or null.
  static CUcontext enter(device& target) {
    target.check_not_lost();
    CUcontext wanted = target.context();
    CUcontext current = nullptr;
    target.check(driver.cuCtxGetCurrent(&current), "ask for the current context");
    if (current == wanted) return nullptr;
    target.check(driver.cuCtxSetCurrent(wanted), "make the context current");
    return current;
  }
  static void leave(CUcontext displaced) {
    if (displaced != nullptr) driver.cuCtxSetCurrent(displaced);
  }

private:
  CUcontext displaced_;
};

// For all other calls.
class context_guard {
public:
  explicit context_guard(device& target) : current_{target} {}

private:
  relaxed_capture_mode relaxed_;
  enqueue_guard current_;
};

} // namespace sheaf::plugin::cuda
