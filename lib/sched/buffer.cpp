#include "sched/buffer.hpp"

#include "sched/parking.hpp"
#include "support/error.hpp"

namespace sheaf::sched {

void buffer::order(const ticket_ref& own, requirement_list& requirements, ticket_list& dependencies,
                   const std::shared_ptr<async_errors>& errors) {
  constexpr std::size_t usual_count = requirement_list::static_capacity;
  boost::container::small_vector<buffer*, usual_count> targets;
  for (const requirement& each : requirements)
    if (std::ranges::find(targets, each.target.get()) == targets.end()) targets.push_back(each.target.get());
  std::ranges::sort(targets);

  boost::container::small_vector<std::unique_lock<std::mutex>, usual_count> locks;
  for (buffer* target : targets) {
    locks.emplace_back(target->mutex_);
    if (errors != nullptr && target->errors_ != errors) target->errors_ = errors;
  }
  for (requirement& each : requirements) each.last_writer = each.target->writer_;
  for (requirement& each : requirements) each.target->add_access(own, each, dependencies);
}

void buffer::add_access(const ticket_ref& own, requirement& access, ticket_list& dependencies) {
  if (writer_ == own) return;
  const auto follow = [&](const ticket_ref& earlier) {
    if (earlier != own && !earlier->is_finished() && (dependencies.empty() || dependencies.back() != earlier))
      dependencies.push_back(earlier);
  };
  if (writer_ != nullptr) follow(writer_);
  if (!access.writes && user_mutex == nullptr) return readers_.add(own);
  std::ranges::for_each(readers_.tickets(), follow);
  readers_.clear();
  writer_ = own;
}

ticket_list buffer::unfinished_accesses() {
  const std::scoped_lock lock(mutex_);
  readers_.prune();
  ticket_list accesses = readers_.tickets();
  if (writer_ != nullptr && !writer_->is_finished()) accesses.push_back(writer_);
  return accesses;
}

void buffer::report(std::exception_ptr error) noexcept {
  std::unique_lock lock(mutex_);
  std::shared_ptr<async_errors> errors = errors_;
  lock.unlock();
  if (errors == nullptr) {
    errors = std::make_shared<async_errors>(nullptr);
    errors->close();
  }
  errors->report(std::move(error));
}

host_hold::host_hold(std::shared_ptr<buffer> target, bool writes, bool needs_contents)
    : target_(std::move(target)), own_(ticket::make(nullptr)) {
  backend::refuse_forked_child();
  if (target_->recordings != 0)
    fail(errc::invalid,
         "a host accessor cannot be made while its buffer is in a graph that is being recorded");
  memory::replica& host = target_->replicas.locate(nullptr);
  address_ = host.address;
  requirement_list access{{target_, &host, 0, writes, needs_contents, nullptr}};
  buffer::order(own_, access, earlier_, nullptr);
  try {
    for (const ticket_ref& earlier : earlier_)
      if (!parking::is_held_here(*earlier)) earlier->wait();
    async_errors::throw_unhandled_fault();
    if (needs_contents) target_->replicas.make_current(host);
  } catch (...) {
    release();
    throw;
  }
  if (writes) target_->replicas.mark_written(host);
  parking::hold(*own_);
}

void host_hold::release() noexcept {
  if (backend::is_forked_child()) return;
  if (std::ranges::all_of(earlier_, &ticket::is_finished))
    parking::resolve(*own_);
  else
    parking::park(own_, std::move(earlier_));
}

} // namespace sheaf::sched
