#include "cuda/virtual_memory.hpp"

#include "common/allocation.hpp"
#include "cuda/memory.hpp"

namespace sheaf::plugin::cuda {
namespace {

CUmemLocation location_of(const device& gpu) {
  CUmemLocation location{};
  location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  location.id = gpu.handle();
  return location;
}

CUmemAllocationProp pages_on(const device& gpu) {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = location_of(gpu);
  return properties;
}

} // namespace

void page_granularity(abi::device_object* owner, bool recommended, std::uint64_t* size) {
  device& gpu = *static_cast<device*>(owner);
  const context_guard guard{gpu};
  const CUmemAllocationProp properties = pages_on(gpu);
  gpu.check(driver.cuMemGetAllocationGranularity(size, &properties,
                                                 recommended ? CU_MEM_ALLOC_GRANULARITY_RECOMMENDED
                                                             : CU_MEM_ALLOC_GRANULARITY_MINIMUM),
            "ask for the size of pages");
}

void reserve_addresses(abi::device_object* owner, std::uint64_t wish, std::uint64_t size,
                       std::uint64_t* start) {
  device& gpu = *static_cast<device*>(owner);
  const context_guard guard{gpu};
  CUdeviceptr reserved = 0;
  gpu.check(driver.cuMemAddressReserve(&reserved, size, 0, wish, 0), "reserve addresses");
  *start = reserved;
}

void free_addresses(abi::device_object* owner, std::uint64_t start, std::uint64_t size) {
  give_back(*static_cast<device*>(owner), "free addresses",
            [&] { return driver.cuMemAddressFree(start, size); });
}

void create_pages(abi::device_object* owner, std::uint64_t size, std::uint64_t* pages) {
  device& gpu = *static_cast<device*>(owner);
  check_allocation(size, 0, gpu.describe()->global_memory_size);
  const context_guard guard{gpu};
  const CUmemAllocationProp properties = pages_on(gpu);
  CUmemGenericAllocationHandle made = 0;
  gpu.check(driver.cuMemCreate(&made, size, &properties, 0), "allocate pages");
  *pages = made;
}

void release_pages(abi::device_object* owner, std::uint64_t pages) {
  give_back(*static_cast<device*>(owner), "free pages", [&] { return driver.cuMemRelease(pages); });
}

void map_pages(abi::device_object* owner, std::uint64_t start, std::uint64_t size, std::uint64_t pages,
               std::uint64_t offset) {
  device& gpu = *static_cast<device*>(owner);
  const context_guard guard{gpu};
  const CUresult result = driver.cuMemMap(start, size, offset, pages, 0);
  if (result == CUDA_ERROR_NOT_SUPPORTED)
    fail(abi::status::unsupported,
         "the driver of {} maps only the whole of a physical_mem, not {} bytes at offset {}",
         gpu.describe()->name, size, offset);
  gpu.check(result, "map pages");
}

void unmap_pages(abi::device_object* owner, std::uint64_t start, std::uint64_t size) {
  give_back(*static_cast<device*>(owner), "unmap pages", [&] { return driver.cuMemUnmap(start, size); });
}

void set_page_access(abi::device_object* owner, std::uint64_t start, std::uint64_t size,
                     abi::page_access access) {
  constexpr std::array protections{CU_MEM_ACCESS_FLAGS_PROT_NONE, CU_MEM_ACCESS_FLAGS_PROT_READ,
                                   CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  device& gpu = *static_cast<device*>(owner);
  const context_guard guard{gpu};
  const CUmemAccessDesc wanted{location_of(gpu), protections.at(static_cast<std::size_t>(access))};
  gpu.check(driver.cuMemSetAccess(start, size, &wanted, 1), "set the access to pages");
}

} // namespace sheaf::plugin::cuda
