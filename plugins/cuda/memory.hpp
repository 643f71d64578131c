// Device, pinned host and managed memory.
#pragma once

#include "cuda/device.hpp"

namespace sheaf::plugin::cuda {

void allocate(abi::device_object* owner, abi::memory_kind kind, std::uint64_t size, std::uint64_t alignment,
              void** address);
void deallocate(abi::device_object* owner, abi::memory_kind kind, void* address);
abi::status find_memory(const void* address, abi::pointer_info* info);

void apply_hint(device& gpu, const abi::hint_command& hint, CUstream stream);

} // namespace sheaf::plugin::cuda
