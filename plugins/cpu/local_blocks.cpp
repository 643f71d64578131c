#include "cpu/local_blocks.hpp"

#include "common/failure.hpp"
#include "cpu/mapping.hpp"
#include "support/address_sanitizer.hpp"
#include "support/arithmetic.hpp"

#include <algorithm>

namespace sheaf::plugin::cpu {

std::byte* local_blocks::find_or_add(const void* key, std::size_t size, std::size_t alignment) {
  for (const block& known : owned_)
    if (known.key == key && known.memory.size() == size) return known.memory.data();

  alignment = std::max(alignment, alignof(std::max_align_t));
  // With nothing to report it, an access that strays a little must not damage the heap.
  const std::size_t margin = has_address_sanitizer() ? 0 : round_up(page_size, alignment);
  void* allocation = nullptr;
  if (posix_memalign(&allocation, alignment, size + 2 * margin) != 0)
    fail(abi::status::out_of_memory, "the host cannot allocate {} bytes of local memory", size);
  block made{key, {static_cast<std::byte*>(allocation) + margin, size}, {allocation, &std::free}};
  return owned_.emplace_back(std::move(made)).memory.data();
}

void local_blocks::remove_borrowed(const void* first) {
  borrowed_.erase(
      std::ranges::find(borrowed_, first, [](auto memory) -> const void* { return memory.data(); }),
      borrowed_.end());
}

bool local_blocks::holds(const void* address) const {
  const auto has_it = [&](std::span<const std::byte> memory) {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(memory.data()) <
           memory.size();
  };
  return std::ranges::any_of(borrowed_, has_it) || std::ranges::any_of(owned_, has_it, &block::memory);
}

} // namespace sheaf::plugin::cpu
