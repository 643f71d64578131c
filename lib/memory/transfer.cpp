#include "memory/transfer.hpp"

#include "backend/handles.hpp"
#include "memory/commands.hpp"

#include <array>
#include <mutex>

namespace sheaf::memory {
namespace {

struct transfer_lane {
  std::mutex mutex; // guards creating the stream and submitting to it
  backend::stream_handle stream;
};

transfer_lane& transfer_lane_of(const backend::device& device) {
  static auto& lanes = *new std::array<transfer_lane, backend::max_devices>;
  return lanes[device.index()];
}

} // namespace

void transfer(backend::device& device, void* destination, const void* source, std::size_t size) {
  constexpr std::string_view action = "copy a buffer's contents";
  const abi::plugin_table& table = device.table();
  const abi::command copy = copy_bytes(destination, source, size);
  transfer_lane& lane = transfer_lane_of(device);
  {
    const std::scoped_lock lock(lane.mutex);
    if (lane.stream == nullptr) lane.stream = backend::create_stream(device, {});
    device.check(table.submit(lane.stream.get(), &copy), action);
  }
  bool finished = false;
  if (const auto failure =
          finish_with(device, action, finished, [&] { return table.finish_stream(lane.stream.get(), true); }))
    std::rethrow_exception(failure);
}

} // namespace sheaf::memory
