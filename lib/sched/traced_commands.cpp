#include "sched/traced_commands.hpp"

#include "sched/stream.hpp"
#include "support/log.hpp"
#include "support/trace.hpp"

namespace sheaf::sched::traced_commands {
namespace {

struct traced_command {
  ticket_ref timed;
  const char* category;
  std::string name;
};

struct unwritten_commands {
  static constexpr std::size_t batch = 128;

  static unwritten_commands& get() {
    static auto& unwritten = *new unwritten_commands;
    return unwritten;
  }

  std::mutex mutex;
  std::vector<traced_command> commands;
  std::size_t flush_at = batch;
};

bool write_if_finished(const traced_command& command) noexcept {
  ticket& timed = *command.timed;
  try {
    if (!timed.poll()) return false;
    if (const stream* lane = timed.on_stream())
      trace::device_event(fmt::format("{}, stream {}", lane->device().name(), lane->number()),
                          command.category, command.name, timed.start_time(), timed.end_time());
  } catch (const std::exception& error) {
    log("{} is missing from the trace: {}", command.name, error.what());
  }
  return true;
}

} // namespace

void add(ticket_ref timed, const command_group& submission) {
  const char* category = submission.kind == operation::kernel      ? "kernel"
                         : submission.kind == operation::composite ? "graph"
                                                                   : "command";
  unwritten_commands& unwritten = unwritten_commands::get();
  {
    const std::scoped_lock lock(unwritten.mutex);
    unwritten.commands.push_back({std::move(timed), category, std::string(submission.name())});
    if (unwritten.commands.size() < unwritten.flush_at) return;
  }
  flush();
}

void flush() noexcept {
  unwritten_commands& unwritten = unwritten_commands::get();
  std::unique_lock lock(unwritten.mutex);
  std::vector<traced_command> commands = std::exchange(unwritten.commands, {});
  lock.unlock();
  std::erase_if(commands, write_if_finished);
  lock.lock();
  std::ranges::move(commands, std::back_inserter(unwritten.commands));
  unwritten.flush_at = std::max(unwritten_commands::batch, 2 * unwritten.commands.size());
}

} // namespace sheaf::sched::traced_commands
