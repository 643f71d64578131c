#include "fuzz/on_host.hpp"

#include <ucontext.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <vector>

namespace fuzz {
namespace {

constexpr std::size_t stack_size = std::size_t{128} * 1024;

struct meeting {
  std::vector<u32> brought, agreed;
  u32 arrived = 0;
  u64 round = 0;
};

struct fiber {
  ucontext_t context;
  std::unique_ptr<char[]> stack{new char[stack_size]};
  bool has_ended = false;
  const meeting* waits_at = nullptr;
  u64 awaited_round = 0;
};

struct running_group {
  ucontext_t scheduler;
  std::vector<fiber> fibers; // kept from group to group, for their stacks
  meeting everyone;
  std::vector<meeting> sub_groups;
  const std::function<void(u32)>* item = nullptr;
  u32 sub_group_size = 0;
  u32 rank = 0;
} running;

void run_fiber() {
  (*running.item)(running.rank);
  running.fibers[running.rank].has_ended = true;
}

meeting meeting_of(u32 size) { return {std::vector<u32>(size), {}}; }

} // namespace

void run_host_group(const shape& form, const std::function<void(u32)>& item) {
  const u32 size = form.items_in_group();
  running.sub_group_size = form.sub_group_size;
  running.item = &item;
  running.everyone = meeting_of(size);
  running.sub_groups.clear();
  for (u32 first = 0; first < size; first += form.sub_group_size)
    running.sub_groups.push_back(meeting_of(std::min(form.sub_group_size, size - first)));
  if (running.fibers.size() < size) running.fibers.resize(size);
  const std::span fibers(running.fibers.data(), size);
  for (fiber& one : fibers) {
    one.has_ended = false;
    one.waits_at = nullptr;
    getcontext(&one.context);
    one.context.uc_stack = {one.stack.get(), 0, stack_size};
    one.context.uc_link = &running.scheduler;
    makecontext(&one.context, run_fiber, 0);
  }

  for (bool has_run = true; has_run;) {
    has_run = false;
    for (running.rank = 0; running.rank < size; ++running.rank)
      if (fiber& one = fibers[running.rank];
          !one.has_ended && (one.waits_at == nullptr || one.waits_at->round == one.awaited_round)) {
        swapcontext(&running.scheduler, &one.context);
        has_run = true;
      }
  }
  if (!std::ranges::all_of(fibers, &fiber::has_ended))
    throw std::logic_error("the generator wrote a barrier that not all items reach");
}

std::span<const u32> meet(scope among, u32 value) {
  meeting& place =
      among == group ? running.everyone : running.sub_groups[running.rank / running.sub_group_size];
  place.brought[among == group ? running.rank : running.rank % running.sub_group_size] = value;
  fiber& self = running.fibers[running.rank];
  self.waits_at = &place;
  self.awaited_round = place.round + 1;
  if (++place.arrived == place.brought.size()) {
    place.agreed = place.brought;
    place.arrived = 0;
    ++place.round;
  }
  swapcontext(&self.context, &running.scheduler);
  return place.agreed;
}

position position_in_group(const shape& form, u32 number, u32 rank) {
  std::array<u32, 3> global{};
  std::size_t group_rest = number;
  std::size_t rank_rest = rank;
  for (int axis = 0; axis < 3; ++axis) {
    global[axis] =
        u32(group_rest % form.group_count[axis] * form.group_size[axis] + rank_rest % form.group_size[axis]);
    group_rest /= form.group_count[axis];
    rank_rest /= form.group_size[axis];
  }
  const u32 size = form.items_in_group();
  const u32 lane = rank % form.sub_group_size;
  const u32 first = rank - lane;
  return {global[0], global[1], global[2], number,
          size,      rank,      first,     std::min(form.sub_group_size, size - first),
          lane};
}

std::size_t linear_index(const position& at, const extent& size) {
  return (at.z * size[1] + at.y) * size[0] + at.x;
}

} // namespace fuzz
