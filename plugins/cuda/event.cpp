#include "cuda/event.hpp"

#include "cuda/stream.hpp"

#include <cmath>

namespace sheaf::plugin::cuda {
namespace {

std::int64_t nanoseconds_between(device& gpu, CUevent from, CUevent to) {
  float milliseconds = 0;
  gpu.check(driver.cuEventElapsedTime(&milliseconds, from, to), "read an event's time");
  return std::llround(static_cast<double>(milliseconds) * 1e6);
}

// Errs by a few microseconds towards the late side, so no command seems to start before its submission.
std::int64_t host_time_of(device& gpu, CUevent finished) {
  const owned_event present = make_event(gpu, true);
  gpu.check(driver.cuEventRecord(present.get(), gpu.service_stream()), "read the device's clock");
  gpu.check(driver.cuEventSynchronize(present.get()), "read the device's clock");
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  return now.count() - nanoseconds_between(gpu, finished, present.get());
}

} // namespace

owned_event make_event(device& gpu, bool timed) {
  const relaxed_capture_mode relaxed;
  CUevent made = nullptr;
  gpu.check(driver.cuEventCreate(&made, timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING),
            "create an event");
  return owned_event{made};
}

time_base::time_base(device& gpu, CUstream stream) : gpu_{gpu}, event_{make_event(gpu, true)} {
  gpu.check(driver.cuEventRecord(event_.get(), stream), "record an event");
}

std::uint64_t time_base::time_of(CUevent finished) {
  const std::int64_t distance = nanoseconds_between(gpu_, event_.get(), finished);
  const std::lock_guard lock{mutex_};
  if (!time_) time_ = host_time_of(gpu_, event_.get());
  return static_cast<std::uint64_t>(*time_ + distance);
}

void event::create(abi::device_object* owner, std::uint32_t flags, void* native, abi::event_object** result) {
  device& gpu = *static_cast<device*>(owner);
  const context_guard guard{gpu};
  *result = new event{gpu, (flags & abi::event_timed) != 0, static_cast<CUevent>(native)};
}

event::event(device& gpu, bool timed, CUevent adopted)
    : gpu_{gpu}, is_timed_{timed}, owned_{adopted != nullptr ? nullptr : make_event(gpu, timed)},
      handle_{adopted != nullptr ? adopted : owned_.get()} {}

void event::record(abi::stream_object* target) {
  const enqueue_guard guard{gpu_};
  stream& line = *static_cast<stream*>(target);
  if (is_timed_) base_ = line.recent_time_base();
  line.record(handle_);
}

abi::status event::finish(bool block) {
  const context_guard guard{gpu_};
  return gpu_.progress(block ? driver.cuEventSynchronize(handle_) : driver.cuEventQuery(handle_));
}

void event::time(std::uint64_t* nanoseconds) {
  if (!is_timed_ || (owned_ && !base_) || finish(false) != abi::status::ok)
    fail(abi::status::invalid_value, "only a timed event that has finished has a time");
  const context_guard guard{gpu_};
  *nanoseconds = base_ ? base_->time_of(handle_) : static_cast<std::uint64_t>(host_time_of(gpu_, handle_));
}

} // namespace sheaf::plugin::cuda
