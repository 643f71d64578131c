#include "cpu/memory.hpp"

#include "common/allocation.hpp"
#include "cpu/mapping.hpp"
#include "support/arithmetic.hpp"

#include <cstring>

namespace sheaf::plugin::cpu {
namespace {

constexpr std::uint64_t largest_type_alignment = 128; // vec<double, 16>
constexpr std::uint64_t huge_page_size = 2 * mebibyte;
constexpr std::uint64_t smallest_shared_piece = 256 * kibibyte;

void prefer_huge_pages(void* address, std::size_t size) {
  if (std::align(huge_page_size, huge_page_size, address, size) != nullptr)
    madvise(address, size - size % huge_page_size, MADV_HUGEPAGE);
}

// Calls `visit(x, y, z, length)` for runs of bytes that cover the box, each inside one row and a
// multiple of `unit` long.
template <class Box, class Visit>
void for_each_run(const Box& box, std::uint64_t unit, origin from, const Visit& visit) {
  thread_pool& pool = thread_pool::instance();
  const std::uint64_t size = box.width * box.height * box.depth;
  const std::uint64_t piece =
      std::max(smallest_shared_piece, divide_up(size, std::uint64_t{4} * pool.width()));
  pool.share(from, 0, size, round_up(piece, unit), [&](std::uint64_t begin, std::uint64_t end) {
    while (begin < end) {
      const std::uint64_t x = begin % box.width;
      const std::uint64_t row = begin / box.width;
      const std::uint64_t length = std::min(box.width - x, end - begin);
      visit(x, row % box.height, row / box.height, length);
      begin += length;
    }
  });
}

} // namespace

void repeat_pattern(std::byte* run, std::uint64_t length, const abi::fill_command& fill) {
  if (fill.pattern_size == 1) {
    std::memset(run, *static_cast<const unsigned char*>(fill.pattern), length);
    return;
  }
  // The start of the run is the source. It doubles for as long as it stays in the nearest cache.
  std::memcpy(run, fill.pattern, fill.pattern_size);
  for (std::uint64_t done = fill.pattern_size, source = done; done < length;) {
    const std::uint64_t step = std::min(source, length - done);
    std::memcpy(run + done, run, step);
    done += step;
    if (done <= 16 * kibibyte) source = done;
  }
}

void allocate(abi::device_object* /*owner*/, abi::memory_kind /*kind*/, std::uint64_t size,
              std::uint64_t alignment, void** address) {
  check_allocation(size, alignment, host_memory_size());
  if (posix_memalign(address, std::max(alignment, largest_type_alignment), size) != 0)
    fail(abi::status::out_of_memory, "the host cannot allocate {} bytes", size);
  prefer_huge_pages(*address, size);
}

void deallocate(abi::device_object* /*owner*/, abi::memory_kind /*kind*/, void* address) {
  std::free(address);
}

abi::status find_memory(const void* /*address*/, abi::pointer_info* /*info*/) {
  return report(abi::status::invalid_value, "no other library allocates memory of the CPU device");
}

void run_copy(const abi::copy_command& copy, origin from) {
  for_each_run(copy, 1, from, [&](std::uint64_t x, std::uint64_t y, std::uint64_t z, std::uint64_t length) {
    std::memmove(static_cast<std::byte*>(copy.destination) + x + y * copy.destination_row_pitch +
                     z * copy.destination_slice_pitch,
                 static_cast<const std::byte*>(copy.source) + x + y * copy.source_row_pitch +
                     z * copy.source_slice_pitch,
                 length);
  });
}

void run_fill(const abi::fill_command& fill, origin from) {
  for_each_run(fill, fill.pattern_size, from,
               [&](std::uint64_t x, std::uint64_t y, std::uint64_t z, std::uint64_t length) {
                 auto* first = static_cast<std::byte*>(fill.destination);
                 repeat_pattern(first + x + y * fill.row_pitch + z * fill.slice_pitch, length, fill);
               });
}

} // namespace sheaf::plugin::cpu
