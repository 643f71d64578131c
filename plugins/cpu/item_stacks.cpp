#include "cpu/item_stacks.hpp"

#include "cpu/context_switch.hpp"
#include "support/address_sanitizer.hpp"

#include <atomic>

namespace sheaf::plugin::cpu {
namespace {

constexpr std::size_t guard_size = 16 * page_size;
// Each guard costs two of the 65,530 mappings that Linux allows a process.
constexpr std::size_t most_guarded_stacks = 16384;
std::atomic<std::size_t> stacks_alive = 0;

} // namespace

item_stack::item_stack() : pages_{guard_size + size} {
  madvise(pages_.data(), pages_.size(), MADV_NOHUGEPAGE);
  if (stacks_alive++ < most_guarded_stacks) pages_.protect(0, guard_size, PROT_NONE);
}

item_stack::~item_stack() { --stacks_alive; }

void item_stack::drop_frames() const {
  if (!has_address_sanitizer()) return;
  const std::byte* first = context != nullptr ? static_cast<const std::byte*>(context) : top() - size;
  __asan_unpoison_memory_region(first, static_cast<std::size_t>(top() - first));
}

item_stack& item_stacks::take() {
  if (free_.empty()) {
    if (free_.capacity() <= all_.size())
      free_.reserve(2 * all_.size() + 1); // so that giving back cannot fail
    return *all_.emplace_back(std::make_unique<item_stack>());
  }
  item_stack* stack = free_.back();
  free_.pop_back();
  return *stack;
}

// The switch is left unfinished while the item runs. That keeps its variables on its own stack, where they
// count as private memory, and out of the sanitizer's fake stack, which is too small for a work-group.
SHEAF_UNWATCHED stack_visit::stack_visit(const item_stack& stack) {
  if (has_address_sanitizer())
    __sanitizer_start_switch_fiber(&fake_stack_, stack.top() - item_stack::size, item_stack::size);
}

SHEAF_UNWATCHED stack_visit::~stack_visit() {
  if (!has_address_sanitizer()) return;
  const void* own_bottom = nullptr;
  std::size_t own_size = 0;
  __sanitizer_finish_switch_fiber(fake_stack_, &own_bottom, &own_size);
  __sanitizer_start_switch_fiber(&fake_stack_, own_bottom, own_size);
  __sanitizer_finish_switch_fiber(fake_stack_, nullptr, nullptr);
}

} // namespace sheaf::plugin::cpu
