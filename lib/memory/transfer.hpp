// Copies that the runtime makes on its own account.
#pragma once

#include "backend/device.hpp"

namespace sheaf::memory {

// Returns when the bytes have arrived. Runs on a stream of its own, so it waits for no other work.
void transfer(backend::device& device, void* destination, const void* source, std::size_t size);

// Whether the answer to a wait or a poll proves that the work no longer runs. A driver that has shut down
// (`unavailable`) has taken its work with it.
inline bool proves_end(abi::status answer) {
  using enum abi::status;
  return answer == ok || answer == kernel_fault || answer == device_lost || answer == unavailable;
}

// Waits for a stream or an event, or polls it, through `ask`. Gives the first failure, if there was one.
// After a failure that does not say whether the work goes on, it asks once more; if that does not say
// either, it throws, so that running work is never taken for finished.
template <typename Ask>
std::exception_ptr finish_with(const backend::device& device, std::string_view action, bool& finished,
                               Ask ask) {
  const abi::status result = ask();
  finished = proves_end(result);
  if (result == abi::status::ok || result == abi::status::not_ready) [[likely]]
    return nullptr;
  std::exception_ptr failure = std::make_exception_ptr(device.plugin().error(result, action));
  if (finished) return failure;
  const abi::status again = ask();
  finished = proves_end(again);
  if (!finished && again != abi::status::not_ready) std::rethrow_exception(failure);
  // The plugin reports a fault only once, so it must not be lost behind the first failure.
  return again == abi::status::kernel_fault ? std::make_exception_ptr(device.plugin().error(again, action))
                                            : failure;
}

} // namespace sheaf::memory
