// Copies that the runtime makes on its own account.
#pragma once

#include "backend/device.hpp"

namespace sheaf::memory {

// Returns when the bytes have arrived. Runs on a stream of its own, so it waits for no other work.
void transfer(backend::device& device, void* destination, const void* source, std::size_t size);

// Waits for a stream or an event through `ask`, which is called once more after a failure that does not
// say whether the work goes on. Gives the first failure, if there was one.
template <typename Ask>
std::exception_ptr finish_with(const backend::device& device, std::string_view action, bool& finished,
                               Ask ask) {
  const abi::status result = ask();
  finished = result != abi::status::not_ready;
  if (result == abi::status::ok || !finished) [[likely]]
    return nullptr;
  std::exception_ptr failure = std::make_exception_ptr(device.plugin().error(result, action));
  if (result != abi::status::kernel_fault && result != abi::status::device_lost)
    finished = ask() != abi::status::not_ready;
  return failure;
}

} // namespace sheaf::memory
