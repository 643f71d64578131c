#include "cpu/fiber.hpp"

#include "cpu/context_switch.hpp"
#include "cpu/debug_run.hpp"
#include "cpu/device.hpp"
#include "cpu/mapping.hpp"
#include "cpu/signals.hpp"
#include "support/address_sanitizer.hpp"
#include "support/arithmetic.hpp"

#include <xmmintrin.h>

#include <bit>
#include <cstring>
#include <mutex>
#include <optional>
#include <utility>

namespace sheaf::plugin::cpu {
namespace {

struct thread_memory {
  std::byte guard[64 * mebibyte]; // wide, since a large frame steps over a narrow one
  std::byte stack[16 * mebibyte];
  std::byte signal_stack[256 * kibibyte];
  std::byte local[local_memory_size];
  std::byte static_local[abi::max_static_local_memory];
  std::byte function_local[48 * kibibyte];
  std::byte collective_memory[abi::cpu_collective_memory_size];
  std::uint32_t exchange[abi::max_group_size];
};

struct fault_report {
  const char* assertion = nullptr;
  const char* file = nullptr;
  std::uint32_t line = 0;
  const char* function = nullptr;
  int signal = 0; // zero if the kernel itself reported the fault
  const void* address = nullptr;
  void* instruction = nullptr;
  bool lacks_local_memory = false;
};

// The arrays in thread_memory::function_local, which is handed out anew for each share of a launch.
struct function_locals {
  struct array {
    const void* site;
    std::byte* address;
  };
  static constexpr std::size_t most_arrays = 256;

  array arrays[most_arrays];
  std::size_t count;
  std::byte* end;
};

// What the services share with the scheduler of their thread.
struct running_kernel {
  void* scheduler_context;
  void* item_context;
  const abi::cpu_item* item;
  item_state state;      // in which the item has left the stack
  std::uint32_t awaited; // the lanes of its part barrier
  bool may_suspend;
  bool on_kernel_stack;
  thread_memory* memory;
  const std::byte* private_begin;
  const std::byte* private_end;
  fault_report fault;
  function_locals locals;
  const abi::debug_kernel* debug_form; // that the entry has asked for
  debug_run* debug;                    // while that runs
};

thread_local running_kernel* running = nullptr;
// Owns each thread's scheduler. A thread_local object would be gone when the main thread helps in an
// exit handler, and reading one for the first time may allocate, which a signal handler must not.
pthread_key_t scheduler_key;

SHEAF_UNWATCHED void leave_kernel_stack(item_state state) {
  running->state = state;
  sheaf_switch_context(&running->item_context, running->scheduler_context);
}

SHEAF_UNWATCHED const abi::cpu_item* item_service() { return running->item; }

template <item_state Barrier> SHEAF_UNWATCHED void barrier_service() {
  if (running->may_suspend) leave_kernel_stack(Barrier);
}

SHEAF_UNWATCHED void part_barrier_service(std::uint32_t lanes) {
  running->awaited = lanes;
  barrier_service<item_state::at_part_barrier>();
}

SHEAF_UNWATCHED void root_barrier_service() { leave_kernel_stack(item_state::at_root_barrier); }

SHEAF_UNWATCHED void debug_form_service(const abi::debug_kernel* kernel) {
  running->debug_form = kernel;
  leave_kernel_stack(item_state::finished);
}

SHEAF_UNWATCHED std::uint32_t address_space_service(const std::byte* address) {
  if (const debug_run* debug = running->debug) {
    if (debug->local_memory.holds(address)) return 1;
    if (debug->stack().holds(address)) return 2;
  }
  const thread_memory* memory = running->memory;
  if (address >= memory->local && address < memory->collective_memory + sizeof memory->collective_memory)
    return 1;
  const bool on_stack = address >= memory->stack && address < memory->signal_stack;
  return on_stack || (address >= running->private_begin && address < running->private_end) ? 2 : 0;
}

SHEAF_UNWATCHED void fault_service(const char* assertion, const char* file, std::uint32_t line,
                                   const char* function) {
  running->fault = {assertion, file, line, function, 0, nullptr};
  leave_kernel_stack(item_state::faulted);
}

SHEAF_UNWATCHED void* function_local_service(const void* site, std::size_t size, std::size_t alignment) {
  function_locals& locals = running->locals;
  for (std::size_t i = 0; i < locals.count; ++i)
    if (locals.arrays[i].site == site) return locals.arrays[i].address;
  const std::size_t padding = -reinterpret_cast<std::uintptr_t>(locals.end) & (alignment - 1);
  const auto room = static_cast<std::size_t>(running->memory->collective_memory - locals.end);
  if (locals.count == function_locals::most_arrays || padding + size > room) {
    running->fault = {.lacks_local_memory = true};
    leave_kernel_stack(item_state::faulted);
  }
  std::byte* address = locals.end + padding;
  locals.end = address + size;
  locals.arrays[locals.count++] = {site, address};
  return address;
}

void* rescue_from_signal(const siginfo_t& signal, void* instruction) {
  if (pthread_getspecific(scheduler_key) == nullptr || !running->on_kernel_stack) return nullptr;
  running->fault = {nullptr, nullptr, 0, nullptr, signal.si_signo, signal.si_addr, instruction};
  running->state = item_state::faulted;
  return running->scheduler_context;
}

[[noreturn]] void fail_kernel(const fault_report& fault, const thread_memory& memory) {
  constexpr auto code = abi::status::kernel_fault;
  const auto text = [](const char* given) { return given != nullptr ? given : "?"; };
  if (fault.assertion != nullptr)
    fail(code, "{}:{}: {}: assertion `{}` failed in a kernel", text(fault.file), fault.line,
         text(fault.function), fault.assertion);
  if (fault.lacks_local_memory)
    fail(code, "the functions that a kernel calls declare over {} bytes or {} arrays of group-local memory",
         sizeof memory.function_local, function_locals::most_arrays);
  if (fault.signal == 0 || fault.signal == SIGILL) fail(code, "a kernel trapped");
  if (fault.signal == SIGFPE) fail(code, "an integer division in a kernel overflowed or divided by zero");
  if (fault.address >= memory.guard && fault.address < memory.stack)
    fail(code, "a kernel overflowed its stack of {} bytes", sizeof memory.stack);
  fail(code, "a kernel accessed the illegal address {}", fault.address);
}

// AddressSanitizer never sees the signal, but it can name the line.
[[noreturn]] void fail_debug_form(const debug_run& run, const fault_report& fault,
                                  const thread_memory& memory) try {
  if (run.failure) std::rethrow_exception(run.failure);
  if (fault.signal == SIGSEGV && run.stack().guards(fault.address))
    fail(abi::status::kernel_fault, "a kernel overflowed its stack of {} bytes", item_stack::size);
  fail_kernel(fault, memory);
} catch (const failure& error) {
  if (run.failure || fault.signal == 0 || !has_address_sanitizer()) throw;
  std::array<char, 1024> place{};
  // It expects an address that a call returns to.
  __sanitizer_symbolize_pc(static_cast<char*>(fault.instruction) + 1, "%L", place.data(), place.size());
  fail(error.code(), "{} at {}", error.what(), place.data());
}

// A kernel rounds alike on every thread, whatever the program has set on one that helps.
class default_floating_point {
public:
  default_floating_point() { _mm_setcsr(_MM_MASK_MASK); }
  default_floating_point(const default_floating_point&) = delete;
  default_floating_point& operator=(const default_floating_point&) = delete;
  ~default_floating_point() { _mm_setcsr(earlier_); }

private:
  unsigned earlier_ = _mm_getcsr();
};

class item_scheduler {
public:
  static item_scheduler& of_this_thread() {
    static std::once_flag key_made;
    std::call_once(key_made, [] {
      if (pthread_key_create(&scheduler_key,
                             [](void* ended) { delete static_cast<item_scheduler*>(ended); }) != 0)
        fail(abi::status::failed, "the process has run out of thread-specific keys");
      catch_faults(rescue_from_signal);
    });
    if (pthread_getspecific(scheduler_key) == nullptr) pthread_setspecific(scheduler_key, new item_scheduler);
    return *static_cast<item_scheduler*>(pthread_getspecific(scheduler_key));
  }

  item_scheduler() {
    pages_.protect(0, sizeof memory_.guard, PROT_NONE);
    shared_.memory = &memory_;
    running = &shared_;
  }
  item_scheduler(const item_scheduler&) = delete;
  item_scheduler& operator=(const item_scheduler&) = delete;
  ~item_scheduler() { running = nullptr; }

  void run(const kernel_call& call, abi::cpu_work& work) {
    work.local_memory = memory_.local;
    work.static_local_memory = memory_.static_local;
    work.private_memory = private_memory(call.private_memory_size);
    work.collective_memory = memory_.collective_memory;
    work.exchange = memory_.exchange;
    shared_.locals.count = 0;
    shared_.locals.end = memory_.function_local;

    const default_floating_point environment;
    if (!call.runs_one_item) {
      const abi::cpu_item only_item{&work, {}, {}};
      shared_.item = &only_item;
      shared_.may_suspend = false;
      enter(call, work, nullptr);
      if (shared_.debug_form != nullptr) [[unlikely]]
        run_debug_form(*std::exchange(shared_.debug_form, nullptr), call, work);
      return;
    }
    run_groups(call, work);
  }

private:
  void run_groups(const kernel_call& call, const abi::cpu_work& work) {
    const std::span<fiber> group = fibers_for(work);
    for (std::uint64_t index = work.begin; index < work.end; ++index) run_group(call, work, index, group);
  }

  void run_debug_form(const abi::debug_kernel& kernel, const kernel_call& call, abi::cpu_work& work) {
    debug_run run{kernel, call, work, debug_stacks_};
    const auto forget = [](debug_run** known) { *known = nullptr; };
    const std::unique_ptr<debug_run*, decltype(forget)> known{&(shared_.debug = &run)};
    shared_.may_suspend = kernel.kind == abi::kernel_kind::nd_range;
    if (shared_.may_suspend)
      run_groups(call, work);
    else
      give_debug_turn(call, fibers_for(work).front());
  }

  kernel_checks* checks() const {
    return shared_.debug != nullptr && shared_.debug->checks ? &*shared_.debug->checks : nullptr;
  }

  std::uint32_t rank_of(const fiber& item) const {
    return static_cast<std::uint32_t>(&item - fibers_.data());
  }

  void give_debug_turn(const kernel_call& call, fiber& item) {
    debug_run& run = *shared_.debug;
    item_stack& stack = run.give_turn(item, rank_of(item));
    shared_.item = &item.item;
    do {
      if (item.state == item_state::at_root_barrier) wait_for_root_group(call, *item.item.work);
      const stack_visit visit{stack};
      void* const context = std::exchange(stack.context, nullptr);
      shared_.awaited = 0;
      shared_.state = item_state::finished;
      shared_.on_kernel_stack = true;
      if (context == nullptr)
        sheaf_start_context(call.arguments, item.item.work, debug_run::entry, stack.top(),
                            &shared_.scheduler_context);
      else
        sheaf_switch_context(&shared_.scheduler_context, context);
      shared_.on_kernel_stack = false;
      item.state = shared_.state;
      if (item.state != item_state::finished && item.state != item_state::faulted)
        stack.context = shared_.item_context;
    } while (item.state == item_state::at_root_barrier);
    item.awaited = shared_.awaited;
    if (item.state == item_state::faulted) fail_debug_form(run, shared_.fault, memory_);
    if (item.state == item_state::finished) run.end_item();
  }

  std::byte* stack_top() const { return std::end(memory_.stack); }

  void* private_memory(std::uint64_t size) {
    if (size == 0) return nullptr;
    if (!private_pages_ || private_pages_->size() < size) private_pages_.emplace(size);
    shared_.private_begin = private_pages_->data();
    shared_.private_end = private_pages_->data() + size;
    return private_pages_->data();
  }

  std::span<fiber> fibers_for(const abi::cpu_work& work) {
    const auto [width, height, depth] = work.group_size;
    if (fibers_.size() < width * height * depth) fibers_.resize(width * height * depth);
    fiber* next = fibers_.data();
    for (std::uint64_t z = 0; z < depth; ++z)
      for (std::uint64_t y = 0; y < height; ++y)
        for (std::uint64_t x = 0; x < width; ++x) {
          next->state = item_state::fresh;
          (next++)->item = {&work, {}, {x, y, z}};
        }
    return {fibers_.data(), next};
  }

  // Starts the entry, or continues in `context`, until it leaves the stack.
  [[gnu::always_inline]] item_state enter(const kernel_call& call, const abi::cpu_work& work, void* context) {
    shared_.state = item_state::finished;
    shared_.on_kernel_stack = true;
    if (context == nullptr)
      sheaf_start_context(call.arguments, &work, call.entry, stack_top(), &shared_.scheduler_context);
    else
      sheaf_switch_context(&shared_.scheduler_context, context);
    shared_.on_kernel_stack = false;
    while (shared_.state == item_state::at_root_barrier) [[unlikely]]
      pass_root_barrier(call, work);
    if (shared_.state == item_state::faulted) fail_kernel(shared_.fault, memory_);
    return shared_.state;
  }

  static void wait_for_root_group(const kernel_call& call, const abi::cpu_work& work) {
    if (call.root != nullptr)
      call.root->arrive_and_wait();
    else if (saturated_product(work.extent) != 1)
      fail(abi::status::kernel_fault,
           "a kernel that was launched without use_root_sync waits for its root group");
  }

  void pass_root_barrier(const kernel_call& call, const abi::cpu_work& work) {
    wait_for_root_group(call, work);
    shared_.state = item_state::finished;
    shared_.on_kernel_stack = true;
    sheaf_switch_context(&shared_.scheduler_context, shared_.item_context);
    shared_.on_kernel_stack = false;
  }

  [[gnu::always_inline]] void give_turn(const kernel_call& call, fiber& item) {
    if (shared_.debug != nullptr) [[unlikely]]
      return give_debug_turn(call, item);
    std::byte* context = nullptr;
    if (item.state != item_state::fresh) {
      context = stack_top() - item.frames.size();
      std::memcpy(context, item.frames.data(), item.frames.size());
    }
    shared_.item = &item.item;
    shared_.may_suspend = true;
    item.state = enter(call, *item.item.work, context);
    item.awaited = shared_.awaited;
    if (item.state != item_state::finished)
      item.frames.assign(static_cast<std::byte*>(shared_.item_context), stack_top());
  }

  // A part goes on unless one of its lanes has yet to pass another part's barrier. If all parts wait for each
  // other, which is the kernel's mistake, they all go on.
  static std::uint32_t complete_parts(std::span<const fiber> lanes, std::uint32_t waiting,
                                      std::uint32_t yielding) {
    std::uint32_t complete = 0;
    for (std::uint32_t left = waiting; left != 0;) {
      const std::uint32_t awaited = lanes[std::countr_zero(left)].awaited;
      std::uint32_t part = 0;
      for (std::uint32_t rest = left; rest != 0; rest &= rest - 1)
        if (lanes[std::countr_zero(rest)].awaited == awaited) part |= rest & -rest;
      if ((awaited & (waiting | yielding) & ~part) == 0) complete |= part;
      left &= ~part;
    }
    return complete != 0 || yielding != 0 ? complete : waiting;
  }

  struct stops {
    bool at_group_barrier = false, yielding = false;
  };

  // Runs the lanes until each has returned, yields or must wait for other sub-groups. The group's barrier
  // `holds` for as long as any item yields.
  void run_sub_group(const kernel_call& call, std::span<fiber> lanes, bool holds, stops& found) {
    std::array<std::uint32_t, static_cast<std::size_t>(item_state::faulted)> by_state{};
    const auto lanes_in = [&](item_state state) -> std::uint32_t& {
      return by_state[static_cast<std::size_t>(state)];
    };
    std::uint32_t due = 0;
    for (std::size_t lane = 0; lane < lanes.size(); ++lane)
      if (const item_state state = lanes[lane].state;
          holds ? state == item_state::yielding : state != item_state::finished)
        due |= 1U << lane;
      else
        lanes_in(state) |= 1U << lane;
    while (due != 0) {
      for (std::uint32_t& in_state : by_state) in_state &= ~due;
      for (; due != 0; due &= due - 1) {
        fiber& lane = lanes[std::countr_zero(due)];
        give_turn(call, lane);
        lanes_in(lane.state) |= due & -due;
      }
      // A lane that is between steps, or with a part, has yet to reach the barrier at which others wait.
      due = lanes_in(item_state::at_lane_step);
      if (due != 0) continue;
      due = complete_parts(lanes, lanes_in(item_state::at_part_barrier), lanes_in(item_state::yielding));
      if (due == 0 && lanes_in(item_state::yielding) == 0) due = lanes_in(item_state::at_sub_group_barrier);
      if (kernel_checks* check = checks()) check->pass_lane_barrier(lanes, rank_of(lanes.front()), due);
    }
    found.at_group_barrier |= lanes_in(item_state::at_group_barrier) != 0;
    found.yielding |= lanes_in(item_state::yielding) != 0;
  }

  void run_group(const kernel_call& call, const abi::cpu_work& work, std::uint64_t index,
                 std::span<fiber> group) {
    const std::uint64_t row = index / work.extent[0];
    const std::array group_id{index % work.extent[0], row % work.extent[1], row / work.extent[1]};
    for (fiber& item : group) {
      std::ranges::copy(group_id, item.item.group_id);
      item.state = item_state::fresh;
    }
    if (kernel_checks* check = checks()) check->start_group();
    for (stops found{.at_group_barrier = true}; found.at_group_barrier || found.yielding;) {
      const bool holds = std::exchange(found, {}).yielding;
      for (std::size_t first = 0; first < group.size(); first += abi::sub_group_size)
        run_sub_group(call,
                      group.subspan(first, std::min<std::size_t>(abi::sub_group_size, group.size() - first)),
                      holds, found);
      if (kernel_checks* check = checks(); check != nullptr && found.at_group_barrier && !found.yielding)
        check->pass_group_barrier(group);
    }
  }

  mapping pages_{sizeof(thread_memory)};
  thread_memory& memory_ = *new (pages_.data()) thread_memory;
  signal_stack signal_stack_{memory_.signal_stack};
  std::optional<mapping> private_pages_;
  std::vector<fiber> fibers_;
  item_stacks debug_stacks_;
  running_kernel shared_{};
};

} // namespace

void run_share(const kernel_call& call, abi::cpu_work work) {
  item_scheduler::of_this_thread().run(call, work);
}

const abi::cpu_item& running_item() { return *running->item; }

SHEAF_UNWATCHED debug_run* running_debug_form() { return running->debug; }

void suspend_item(item_state state, std::uint32_t awaited_lanes) {
  running->awaited = awaited_lanes;
  if (running->may_suspend || state == item_state::faulted) leave_kernel_stack(state);
}

void* find_service(std::string_view name) {
  const auto address = [](auto* function) { return reinterpret_cast<void*>(function); };
  if (name == "__sheaf_cpu_item") return address(item_service);
  if (name == "__sheaf_cpu_group_barrier") return address(barrier_service<item_state::at_group_barrier>);
  if (name == "__sheaf_cpu_sub_group_barrier")
    return address(barrier_service<item_state::at_sub_group_barrier>);
  if (name == "__sheaf_cpu_part_barrier") return address(part_barrier_service);
  if (name == "__sheaf_cpu_root_barrier") return address(root_barrier_service);
  if (name == "__sheaf_cpu_yield") return address(barrier_service<item_state::yielding>);
  if (name == "__sheaf_cpu_lane_step") return address(barrier_service<item_state::at_lane_step>);
  if (name == "__sheaf_cpu_address_space") return address(address_space_service);
  if (name == "__sheaf_cpu_function_local_memory") return address(function_local_service);
  if (name == "__sheaf_cpu_fault") return address(fault_service);
  if (name == "__sheaf_debug_run") return address(debug_form_service);
  return find_debug_service(name);
}

} // namespace sheaf::plugin::cpu
