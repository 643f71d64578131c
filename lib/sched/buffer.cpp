#include "sched/buffer.hpp"

#include "sched/parking.hpp"
#include "support/error.hpp"

namespace sheaf::sched {

buffer::buffer(buffer_storage& storage, byte_range bytes)
    : storage(storage), replicas(storage.replicas), owner(storage.owner), bytes(bytes) {}

std::shared_ptr<buffer> buffer::shared_from_this() { return {storage.shared_from_this(), this}; }

void buffer::order(const ticket_ref& own, requirement_list& requirements, ticket_list& dependencies,
                   const std::shared_ptr<async_errors>& errors) {
  constexpr std::size_t usual_count = requirement_list::static_capacity;
  boost::container::small_vector<buffer_storage*, usual_count> storages;
  for (const requirement& each : requirements) storages.push_back(&each.target->storage);
  if (storages.size() > 1) {
    std::ranges::sort(storages);
    storages.erase(std::ranges::unique(storages).begin(), storages.end());
  }

  boost::container::small_vector<std::unique_lock<std::mutex>, usual_count> locks;
  for (buffer_storage* each : storages) {
    locks.emplace_back(each->mutex_);
    if (errors != nullptr && each->errors_ != errors) each->errors_ = errors;
  }
  for (requirement& each : requirements) each.target->storage.note_last_writers(each);
  for (const requirement& each : requirements) each.target->storage.add_access(own, each, dependencies);
}

ticket_list buffer::unfinished_accesses() const {
  ticket_list accesses;
  const std::scoped_lock lock(storage.mutex_);
  for (auto& [first_byte, past] : storage.histories_.overlapping(ordered_bytes())) {
    past.readers.prune();
    accesses.insert(accesses.end(), past.readers.tickets().begin(), past.readers.tickets().end());
    if (past.writer != nullptr && !past.writer->is_finished()) accesses.push_back(past.writer);
  }
  return accesses;
}

buffer_storage::buffer_storage(std::size_t size, std::size_t alignment, sycl::detail::buffer_source source)
    : replicas(size, alignment, std::move(source)), whole_(*this, {0, size}),
      histories_(whole_.ordered_bytes().end) {}

buffer& buffer_storage::part(byte_range bytes) {
  // The user's mutex guards all of their memory, so commands take turns on all of it.
  if (user_mutex != nullptr) return whole_;
  const std::scoped_lock lock(mutex_);
  return parts_.try_emplace(bytes, *this, bytes).first->second;
}

void buffer_storage::note_last_writers(requirement& access) {
  const auto note = [&](const history& past) {
    if (past.writer == nullptr || past.writer == access.last_writer || past.writer->is_finished()) return;
    access.has_several_writers = access.last_writer != nullptr;
    access.last_writer = past.writer;
  };
  const byte_range bytes = access.target->ordered_bytes();
  if (const history* only = histories_.whole_run(bytes)) return note(*only);
  for (const auto& [first_byte, past] : histories_.overlapping(bytes)) note(past);
}

void buffer_storage::add_access(const ticket_ref& own, const requirement& access, ticket_list& dependencies) {
  const byte_range bytes = access.target->ordered_bytes();
  const bool is_exclusive = access.writes || user_mutex != nullptr;
  const auto follow = [&](const ticket_ref& earlier) {
    if (earlier != own && !earlier->is_finished() && (dependencies.empty() || dependencies.back() != earlier))
      dependencies.push_back(earlier);
  };
  const auto join = [&](history& past) {
    if (past.writer != nullptr) follow(past.writer);
    if (is_exclusive)
      std::ranges::for_each(past.readers.tickets(), follow);
    else if (past.writer != own)
      past.readers.add(own);
  };
  if (history* only = histories_.whole_run(bytes))
    join(*only);
  else
    for (auto& [first_byte, past] : histories_.isolate(bytes)) join(past);
  if (!is_exclusive || bytes.size() == 0) return;
  history& merged = histories_.merge(bytes);
  merged.readers.clear();
  merged.writer = own;
}

void buffer_storage::report(std::exception_ptr error) noexcept {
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
  if (target_->storage.recordings != 0)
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
    if (needs_contents) target_->replicas.make_current(host, target_->bytes);
  } catch (...) {
    release();
    throw;
  }
  if (writes) target_->replicas.mark_written(host, target_->bytes);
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
