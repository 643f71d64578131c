// Streams and events of the CPU device.
#pragma once

#include "common/table.hpp"
#include "cpu/timeline.hpp"

namespace sheaf::plugin::cpu {

class stream : public abi::stream_object {
public:
  static void create(abi::device_object* owner, const abi::stream_options* options,
                     abi::stream_object** result);

  void submit(const abi::command* command);
  void wait_for(abi::event_object* awaited);
  abi::status finish(bool block) { return line_->finish(line_->length(), block); }
  // The end of the work so far. Notes its time in `stamp`, unless that is null.
  milestone mark(const time_stamp& stamp);

private:
  std::shared_ptr<timeline> line_ = std::make_shared<timeline>();
};

class event : public abi::event_object {
public:
  static void create(abi::device_object* owner, std::uint32_t flags, void* native,
                     abi::event_object** result);

  void record(abi::stream_object* target);
  milestone latest_recording();
  abi::status finish(bool block);
  void time(std::uint64_t* nanoseconds);

private:
  std::mutex mutex_;
  milestone recording_; // without a timeline until the first one
  time_stamp stamp_;    // null unless the event is timed
};

} // namespace sheaf::plugin::cpu
