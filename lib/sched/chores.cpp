#include "sched/chores.hpp"

#include "backend/runtime.hpp"
#include "sched/compile_gate.hpp"
#include "sched/stream.hpp"
#include "sched/workers.hpp"

#include <array>
#include <thread>

namespace sheaf::sched {
namespace {

std::array<std::atomic<bool>, backend::max_devices> has_chore_worker;

bool is_due(const backend::device& device, abi::chore_kind kind) {
  return (device.table().due_chores(device.handle()) & kind) != 0;
}

// A chore that waits for the device is asked again, as nothing tells when that is done.
void do_background_chores(const backend::device& device) {
  constexpr std::chrono::milliseconds pause{2};
  abi::status result = abi::status::ok;
  const auto try_one = [&] { result = device.table().try_chore(device.handle(), abi::background_chore); };
  while (is_due(device, abi::background_chore) && compile_unless_exiting(try_one))
    if (result != abi::status::ok) std::this_thread::sleep_for(pause);
  has_chore_worker[device.index()] = false;
}

} // namespace

void attend_to_due_chores(const backend::device& device) noexcept {
  if (backend::is_forked_child() || backend::has_exited()) return;
  if (is_due(device, abi::background_chore) && !has_chore_worker[device.index()].exchange(true)) {
    expect_background_compile();
    post_to_worker([&device] { do_background_chores(device); });
  }
  while (is_due(device, abi::idle_chore) && stream::are_all_quiet(device.plugin()) &&
         device.table().try_chore(device.handle(), abi::idle_chore) == abi::status::ok) {
  }
}

} // namespace sheaf::sched
