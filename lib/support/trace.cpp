#include "support/trace.hpp"

#include "support/error.hpp"
#include "support/json.hpp"
#include "support/settings.hpp"

#include <chrono>
#include <map>
#include <mutex>
#include <utility>

#include <fcntl.h>
#include <unistd.h>

namespace sheaf::trace {

bool is_on = false;

namespace {

constexpr std::size_t flush_size = 64 * 1024;
constexpr std::size_t max_tracks = 4096;
// Above every thread id of Linux.
constexpr std::uint64_t first_track_id = 1U << 23U;

// Writes with write(2), not stdio, whose buffers a forked child would flush a second time.
class trace_file {
public:
  trace_file(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {
    pending_ = fmt::format(R"({{"displayTimeUnit":"ns","traceEvents":[)"
                           "\n"
                           R"({{"ph":"M","pid":{},"name":"process_name","args":{{"name":{}}}}})",
                           process_, json_string(program_invocation_short_name));
  }

  // An empty `track` stands for the calling thread.
  void add(std::string_view track, std::string_view category, std::string_view name, std::uint64_t begin,
           std::uint64_t end) noexcept {
    const std::scoped_lock lock(mutex_);
    if (descriptor_ < 0) return;
    try {
      const std::uint64_t row = track.empty() ? static_cast<std::uint64_t>(::gettid()) : track_id(track);
      const std::uint64_t length = end > begin ? end - begin : 0;
      pending_ +=
          fmt::format(",\n"
                      R"({{"ph":"X","pid":{},"tid":{},"cat":{},"name":{},"ts":{}.{:03},"dur":{}.{:03}}})",
                      process_, row, json_string(category), json_string(name), begin / 1000, begin % 1000,
                      length / 1000, length % 1000);
      if (pending_.size() >= flush_size) flush();
    } catch (const std::bad_alloc&) {
      give_up(ENOMEM);
    }
  }

  void finish() noexcept {
    const std::scoped_lock lock(mutex_);
    flush();
    write("\n]}\n");
    if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
  }

private:
  std::uint64_t track_id(std::string_view track) {
    if (const auto known = tracks_.find(track); known != tracks_.end()) return known->second;
    if (tracks_.size() == max_tracks) tracks_.clear(); // a forgotten track starts a new row of the same name
    const std::uint64_t id = next_track_id_++;
    tracks_.emplace(track, id);
    pending_ += fmt::format(",\n"
                            R"({{"ph":"M","pid":{},"tid":{},"name":"thread_name","args":{{"name":{}}}}})",
                            process_, id, json_string(track));
    return id;
  }

  void flush() noexcept {
    write(pending_);
    pending_.clear();
  }

  void write(std::string_view text) noexcept {
    while (!text.empty() && descriptor_ >= 0) {
      const ssize_t written = ::write(descriptor_, text.data(), text.size());
      if (written >= 0)
        text.remove_prefix(static_cast<std::size_t>(written));
      else if (errno != EINTR)
        give_up(errno);
    }
  }

  // The program matters more than its trace, so it goes on.
  void give_up(int error) noexcept {
    errno = error;
    (void)std::fprintf(stderr, "sheaf: the trace in %s is cut short: %m\n", path_.c_str());
    ::close(std::exchange(descriptor_, -1));
  }

  std::mutex mutex_;
  int descriptor_;
  std::string path_;
  pid_t process_ = ::getpid();
  std::string pending_;
  std::map<std::string, std::uint64_t, std::less<>> tracks_;
  std::uint64_t next_track_id_ = first_track_id;
};

trace_file* open_trace = nullptr; // never destroyed: other threads may record during exit

} // namespace

void open() {
  std::string path = text_setting("SHEAF_TRACE");
  if (path.empty() || is_on) return;
  // MPI ranks share their environment, and so need a way to different files.
  if (const std::size_t place = path.find("%p"); place != std::string::npos)
    path.replace(place, 2, std::to_string(::getpid()));
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor < 0) {
    const std::string reason = std::generic_category().message(errno);
    fail(errc::runtime, "SHEAF_TRACE names '{}', which cannot be written: {}", path, reason);
  }
  open_trace = new trace_file(descriptor, std::move(path));
  is_on = true;
}

void close() noexcept {
  if (is_on) open_trace->finish();
}

std::uint64_t now() noexcept {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void host_event(std::string_view category, std::string_view name, std::uint64_t begin,
                std::uint64_t end) noexcept {
  device_event({}, category, name, begin, end);
}

void device_event(std::string_view track, std::string_view category, std::string_view name,
                  std::uint64_t begin, std::uint64_t end) noexcept {
  if (is_on) open_trace->add(track, category, name, begin, end);
}

} // namespace sheaf::trace
