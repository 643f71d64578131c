// Events, and their times on the host's clock.
#pragma once

#include "cuda/device.hpp"

#include <optional>

namespace sheaf::plugin::cuda {

// The context is current.
owned_event make_event(device& gpu, bool timed);

// The driver gives only the distance between two events, as a float, which loses precision within
// seconds. So times are measured from a nearby event of the same stream, whose own time is found once.
class time_base {
public:
  // Records it. The context is current, here and in time_of().
  time_base(device& gpu, CUstream stream);
  std::uint64_t time_of(CUevent finished);

private:
  device& gpu_;
  owned_event event_;
  std::mutex mutex_;
  std::optional<std::int64_t> time_;
};

class event : public abi::event_object {
public:
  static void create(abi::device_object* owner, std::uint32_t flags, void* native,
                     abi::event_object** result);
  event(device& gpu, bool timed, CUevent adopted);

  void record(abi::stream_object* target);
  abi::status finish(bool block);
  void time(std::uint64_t* nanoseconds);
  void* native() const { return handle_; }
  CUevent handle() const { return handle_; }

private:
  device& gpu_;
  bool is_timed_;
  owned_event owned_; // null if adopted
  CUevent handle_;
  std::shared_ptr<time_base> base_; // of the latest recording
};

} // namespace sheaf::plugin::cuda
