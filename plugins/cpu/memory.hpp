// Memory of the CPU device. All three kinds are the host's own.
#pragma once

#include "cpu/thread_pool.hpp"

#include <sheaf/plugin.hpp>

namespace sheaf::plugin::cpu {

void allocate(abi::device_object* owner, abi::memory_kind kind, std::uint64_t size, std::uint64_t alignment,
              void** address);
void deallocate(abi::device_object* owner, abi::memory_kind kind, void* address);
abi::status find_memory(const void* address, abi::pointer_info* info);

// Large ones are shared among threads.
void run_copy(const abi::copy_command& copy, origin from);
void run_fill(const abi::fill_command& fill, origin from);
// Fills one run of bytes, on this thread.
void repeat_pattern(std::byte* run, std::uint64_t length, const abi::fill_command& fill);

} // namespace sheaf::plugin::cpu
