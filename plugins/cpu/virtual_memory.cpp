#include "cpu/virtual_memory.hpp"

#include "common/allocation.hpp"
#include "cpu/mapping.hpp"

#include <system_error>

namespace sheaf::plugin::cpu {
namespace {

constexpr int reservation_flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

[[noreturn]] void fail_system_call(int error, std::string_view call) {
  fail(error == ENOMEM || error == EMFILE || error == ENFILE ? abi::status::out_of_memory
                                                             : abi::status::failed,
       "{} failed: {}", call, std::generic_category().message(error));
}

std::uint64_t map_without_access(std::uint64_t start, std::uint64_t size, int flags, int file = -1,
                                 std::uint64_t offset = 0) {
  void* mapped =
      mmap(reinterpret_cast<void*>(start), size, PROT_NONE, flags, file, static_cast<off_t>(offset));
  if (mapped == MAP_FAILED) fail_system_call(errno, "mmap");
  return reinterpret_cast<std::uint64_t>(mapped);
}

} // namespace

void page_granularity(abi::device_object* /*owner*/, bool /*recommended*/, std::uint64_t* size) {
  *size = page_size;
}

void reserve_addresses(abi::device_object* /*owner*/, std::uint64_t wish, std::uint64_t size,
                       std::uint64_t* start) {
  *start = map_without_access(wish, size, reservation_flags);
}

void free_addresses(abi::device_object* /*owner*/, std::uint64_t start, std::uint64_t size) {
  if (munmap(reinterpret_cast<void*>(start), size) != 0) fail_system_call(errno, "munmap");
}

void create_pages(abi::device_object* /*owner*/, std::uint64_t size, std::uint64_t* pages) {
  check_allocation(size, 0, host_memory_size());
  const int file = memfd_create("sheaf physical_mem", MFD_CLOEXEC);
  if (file < 0) fail_system_call(errno, "each physical_mem is an open file, and memfd_create");
  if (ftruncate(file, static_cast<off_t>(size)) != 0) {
    const int error = errno;
    close(file);
    fail_system_call(error, "ftruncate");
  }
  *pages = static_cast<std::uint64_t>(file);
}

void release_pages(abi::device_object* /*owner*/, std::uint64_t pages) { close(static_cast<int>(pages)); }

void map_pages(abi::device_object* /*owner*/, std::uint64_t start, std::uint64_t size, std::uint64_t pages,
               std::uint64_t offset) {
  map_without_access(start, size, MAP_SHARED | MAP_FIXED, static_cast<int>(pages), offset);
}

// The addresses stay reserved.
void unmap_pages(abi::device_object* /*owner*/, std::uint64_t start, std::uint64_t size) {
  map_without_access(start, size, reservation_flags | MAP_FIXED);
}

void set_page_access(abi::device_object* /*owner*/, std::uint64_t start, std::uint64_t size,
                     abi::page_access access) {
  constexpr std::array protections{PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE};
  if (mprotect(reinterpret_cast<void*>(start), size, protections.at(static_cast<std::size_t>(access))) != 0)
    fail_system_call(errno, "mprotect");
}

} // namespace sheaf::plugin::cpu
