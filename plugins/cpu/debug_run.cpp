#include "cpu/debug_run.hpp"

#include "cpu/device.hpp"
#include "support/address_sanitizer.hpp"
#include "support/arithmetic.hpp"

#include <utility>

namespace sheaf::plugin::cpu {

debug_run::debug_run(const abi::debug_kernel& kernel, const kernel_call& call, abi::cpu_work& work,
                     item_stacks& stacks)
    : kernel{kernel}, arguments{call.arguments}, stacks_{stacks},
      stacks_by_rank_(saturated_product(work.group_size)) {
  if (call.local_memory_size != 0) {
    if (has_address_sanitizer())
      work.local_memory = local_memory.find_or_add(this, call.local_memory_size, abi::cpu_memory_alignment);
    else
      local_memory.add_borrowed({static_cast<const std::byte*>(work.local_memory), local_memory_size});
  }
  if ((kernel.flags & abi::debug_is_checked) != 0) checks.emplace(kernel, work);
}

debug_run::~debug_run() {
  for (item_stack* stack : stacks_by_rank_)
    if (stack != nullptr) {
      stack->drop_frames();
      stack->context = nullptr;
      stacks_.give_back(*stack);
    }
}

item_stack& debug_run::give_turn(fiber& item, std::uint32_t rank) {
  item_ = &item.item;
  rank_ = rank;
  if (checks) checks->give_turn(item.item, rank);
  if (stacks_by_rank_[rank] == nullptr) stacks_by_rank_[rank] = &stacks_.take();
  return *stacks_by_rank_[rank];
}

void debug_run::end_item() { stacks_.give_back(*std::exchange(stacks_by_rank_[rank_], nullptr)); }

// The function's true type names the kernel's own.
#ifdef __clang__
__attribute__((no_sanitize("function")))
#endif
void debug_run::entry(const void* arguments, const abi::cpu_work* work) {
  const debug_run& run = *running_debug_form();
  if (run.kernel.kind != abi::kernel_kind::range)
    return reinterpret_cast<void (*)(const void*)>(run.kernel.function)(arguments);

  using size = std::size_t;
  const auto function =
      reinterpret_cast<void (*)(const void*, size, size, size, size, size, size)>(run.kernel.function);
  const auto [width, height, depth] = work->extent;
  auto& [x, y, z] = run.item_->group_id;
  for (std::uint64_t index = work->begin; index < work->end; ++index) {
    x = index % width;
    y = index / width % height;
    z = index / width / height;
    function(arguments, x, y, z, width, height, depth);
  }
}

} // namespace sheaf::plugin::cpu
