#include "cpu/stream.hpp"

#include "common/command_shape.hpp"
#include "cpu/launch.hpp"
#include "cpu/textures.hpp"

namespace sheaf::plugin::cpu {
namespace {

std::span<const std::byte> bytes_at(const void* start, std::size_t size) {
  return {static_cast<const std::byte*>(start), size};
}

time_stamp make_time_stamp() { return std::make_shared<time_stamp::element_type>(0); }

} // namespace

void stream::create(abi::device_object* /*owner*/, const abi::stream_options* options,
                    abi::stream_object** result) {
  if (options->adopt) fail(abi::status::unsupported, "the CPU device has no native streams");
  *result = new stream;
}

void stream::submit(const abi::command* command) {
  if (does_nothing(*command)) return;
  switch (command->kind) {
  case abi::command_kind::launch: {
    const abi::launch_command& launch = command->launch;
    const auto& launched = *static_cast<const launchable*>(launch.kernel);
    launched.check(launch);
    line_->append(launch, bytes_at(launch.arguments, launch.argument_size), launched.argument_alignment);
    break;
  }
  case abi::command_kind::copy: line_->append(command->copy); break;
  case abi::command_kind::texture_copy: line_->append(as_plain_copy(command->texture_copy)); break;
  case abi::command_kind::fill: {
    check_pattern(command->fill);
    const abi::fill_command fill = with_shortest_pattern(command->fill);
    line_->append(fill, bytes_at(fill.pattern, fill.pattern_size));
    break;
  }
  case abi::command_kind::native: run_native(command->native, nullptr); break;
  case abi::command_kind::hint: break;
  case abi::command_kind::graph: fail(abi::status::unsupported, "the CPU device has no native graphs");
  default: fail_unknown(command->kind);
  }
}

void stream::wait_for(abi::event_object* awaited) {
  milestone other = static_cast<event*>(awaited)->latest_recording();
  if (other.line && other.line != line_ && !other.line->has_reached(other.position))
    line_->append(std::move(other));
}

milestone stream::mark(const time_stamp& stamp) {
  if (stamp) line_->append(stamp);
  return {line_, line_->length()};
}

void event::create(abi::device_object* /*owner*/, std::uint32_t flags, void* native,
                   abi::event_object** result) {
  if (native != nullptr) fail(abi::status::unsupported, "the CPU device has no native events");
  auto made = std::make_unique<event>();
  if ((flags & abi::event_timed) != 0) made->stamp_ = make_time_stamp();
  *result = made.release();
}

void event::record(abi::stream_object* target) {
  const std::lock_guard lock{mutex_};
  // An earlier recording that is still to come must not overwrite this one's time.
  if (stamp_.use_count() > 1) stamp_ = make_time_stamp();
  recording_ = static_cast<stream*>(target)->mark(stamp_);
}

milestone event::latest_recording() {
  const std::lock_guard lock{mutex_};
  return recording_;
}

abi::status event::finish(bool block) {
  const milestone latest = latest_recording();
  return latest.line ? latest.line->finish(latest.position, block) : abi::status::ok;
}

void event::time(std::uint64_t* nanoseconds) {
  const std::lock_guard lock{mutex_};
  if (!stamp_ || !recording_.line || !recording_.line->has_reached(recording_.position))
    fail(abi::status::invalid_value, "only a timed event that has finished has a time");
  *nanoseconds = *stamp_;
}

} // namespace sheaf::plugin::cpu
