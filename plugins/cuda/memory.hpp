// Device, pinned host and managed memory.
#pragma once

#include "cuda/device.hpp"

namespace sheaf::plugin::cuda {

void allocate(abi::device_object* owner, abi::memory_kind kind, std::uint64_t size, std::uint64_t alignment,
              void** address);
void deallocate(abi::device_object* owner, abi::memory_kind kind, void* address);
abi::status find_memory(const void* address, abi::pointer_info* info);

void apply_hint(device& gpu, const abi::hint_command& hint, CUstream stream);

// Makes a driver call that frees something, and throws its failure, unless the context has gone: the thing
// goes with that. A fault stays latched, for whoever waits for the device next.
template <class Call> void give_back(device& gpu, const char* action, const Call& call) {
  try {
    const context_guard guard{gpu};
    gpu.check(call(), action);
  } catch (const failure& error) {
    if (error.code() != abi::status::unavailable && error.code() != abi::status::device_lost) throw;
  }
}

} // namespace sheaf::plugin::cuda
