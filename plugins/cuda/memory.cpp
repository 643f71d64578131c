#include "cuda/memory.hpp"

#include "common/allocation.hpp"
#include "cuda/allocations.hpp"
#include "support/arithmetic.hpp"

namespace sheaf::plugin::cuda {
namespace {

// The driver's own. For more, an allocation is padded and an address inside it is given out.
constexpr std::uint64_t natural_alignment = 256;

// From this size on an allocation gets a spare byte, so that the next does not start at its end. That makes
// it possible to tell which of the two a pointer is for.
constexpr std::uint64_t least_spaced_size = std::uint64_t{64} << 20U;

std::uint64_t capacity(const device& gpu, abi::memory_kind kind) {
  return (kind != abi::memory_kind::host ? gpu.describe()->global_memory_size : 0) +
         (kind != abi::memory_kind::device ? host_memory_size() : 0);
}

CUresult allocate_from_driver(abi::memory_kind kind, std::uint64_t size, CUdeviceptr& start) {
  if (kind == abi::memory_kind::device) return driver.cuMemAlloc(&start, size);
  if (kind == abi::memory_kind::shared) return driver.cuMemAllocManaged(&start, size, CU_MEM_ATTACH_GLOBAL);
  void* pinned = nullptr;
  const CUresult result =
      driver.cuMemHostAlloc(&pinned, size, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
  start = device_pointer(pinned);
  return result;
}

} // namespace

void allocate(abi::device_object* owner, abi::memory_kind kind, std::uint64_t size, std::uint64_t alignment,
              void** address) {
  device& gpu = *static_cast<device*>(owner);
  check_allocation(size, alignment, capacity(gpu, kind));
  const context_guard guard{gpu};
  const std::uint64_t padding = alignment > natural_alignment ? alignment : 0;
  const std::uint64_t spare = size == 0 || size >= least_spaced_size ? 1 : 0;
  CUdeviceptr start = 0;
  if (const CUresult result = allocate_from_driver(kind, size + spare + padding, start);
      result != CUDA_SUCCESS)
    gpu.check(result, fmt::format("allocate {} bytes", size).c_str());

  const CUdeviceptr given = padding != 0 ? round_up(start, alignment) : start;
  allocations::instance().add(given, size, start);
  *address = reinterpret_cast<void*>(given);
}

void deallocate(abi::device_object* owner, abi::memory_kind kind, void* address) {
  device& gpu = *static_cast<device*>(owner);
  const CUdeviceptr start = allocations::instance().take_start(device_pointer(address));
  give_back(gpu, "free memory", [&] {
    return kind == abi::memory_kind::host ? driver.cuMemFreeHost(reinterpret_cast<void*>(start))
                                          : driver.cuMemFree(start);
  });
}

abi::status find_memory(const void* address, abi::pointer_info* info) {
  unsigned type = 0;
  unsigned is_managed = 0;
  int ordinal = -1;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  std::array<void*, 3> answers{&type, &is_managed, &ordinal};
  if (device::with_ordinal(0) == nullptr ||
      driver.cuPointerGetAttributes(answers.size(), attributes.data(), answers.data(),
                                    device_pointer(address)) != CUDA_SUCCESS ||
      type == 0 || device::with_ordinal(ordinal) == nullptr)
    return report(abi::status::invalid_value, "CUDA does not know the address");

  info->device = device::with_ordinal(ordinal);
  if (is_managed != 0)
    info->kind = abi::memory_kind::shared;
  else
    info->kind = type == CU_MEMORYTYPE_HOST ? abi::memory_kind::host : abi::memory_kind::device;
  return abi::status::ok;
}

void apply_hint(device& gpu, const abi::hint_command& hint, CUstream stream) {
  abi::pointer_info memory{};
  if (!gpu.describe()->has_concurrent_shared_memory ||
      find_memory(hint.address, &memory) != abi::status::ok || memory.kind != abi::memory_kind::shared)
    return;
  const CUdeviceptr start = device_pointer(hint.address);
  CUresult result = CUDA_SUCCESS;
  if (hint.advice == abi::hint_command::prefetch)
    result = driver.cuMemPrefetchAsync(start, hint.size, gpu.handle(), stream);
  else if (hint.advice >= CU_MEM_ADVISE_SET_READ_MOSTLY && hint.advice <= CU_MEM_ADVISE_UNSET_ACCESSED_BY)
    result = driver.cuMemAdvise(start, hint.size, static_cast<CUmem_advise>(hint.advice), gpu.handle());
  if (is_sticky(result)) gpu.check(result, "give a hint");
}

} // namespace sheaf::plugin::cuda
