#include "compiler/jobs.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Threading.h>
#include <llvm/Support/TimeProfiler.h>
#include <llvm/Support/thread.h>

#include <fcntl.h>
#include <unistd.h>

#include <atomic>

namespace sheaf::compiler {

using namespace llvm;

namespace {

// LLVM recurses over long chains of instructions.
constexpr unsigned helper_stack_size = 64U << 20U;

// The path of the job server's pipe. Nothing if there is no server, and empty if it is out of reach: make
// before 4.4 closes the pipe for ordinary recipes, and its numbers may now be those of other files.
std::optional<std::string> job_server_path() {
  const std::string flags = sys::Process::GetEnv("MAKEFLAGS").value_or("");
  std::optional<StringRef> server;
  for (StringRef word : split(flags, ' '))
    if (word.consume_front("--jobserver-auth=") || word.consume_front("--jobserver-fds=")) server = word;
  if (!server) return std::nullopt;

  std::string path;
  if (server->consume_front("fifo:")) {
    path = *server;
  } else {
    const auto [reading, writing] = server->split(',');
    path = ("/proc/self/fd/" + reading).str();
    if (!sys::fs::equivalent(path, "/proc/self/fd/" + writing)) return "";
  }
  return sys::fs::get_file_type(path) == sys::fs::file_type::fifo_file ? path : "";
}

bool has_idle_core() {
  const auto load = MemoryBuffer::getFileAsStream("/proc/loadavg");
  unsigned running = 0; // "0.20 0.18 0.12 RUNNING/80 11206"
  return load && to_integer((*load)->getBuffer().split('/').first.rsplit(' ').second, running) &&
         running < hardware_concurrency().compute_thread_count();
}

// LLVM has a client of its own only from version 22.
class spare_cores {
public:
  spare_cores() {
    const auto path = job_server_path();
    has_server_ = path.has_value();
    // Opened anew, so that make's own end stays blocking.
    if (path) pipe_ = open(path->c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
  }
  ~spare_cores() {
    if (pipe_ >= 0) close(pipe_);
  }

  [[nodiscard]] std::optional<char> take() const {
    char token = 0;
    return (has_server_ ? read(pipe_, &token, 1) == 1 : has_idle_core()) ? std::optional(token)
                                                                         : std::nullopt;
  }
  // The pipe has room, as the token came from it.
  void give_back(char token) const {
    if (has_server_) sys::RetryAfterSignal(-1, write, pipe_, &token, 1);
  }

private:
  bool has_server_;
  int pipe_ = -1;
};

} // namespace

void run_jobs(std::size_t count, unsigned most_threads, function_ref<void(std::size_t)> job) {
  if (timeTraceProfilerEnabled()) most_threads = 1; // it sees only this thread
  const spare_cores cores;
  std::atomic<std::size_t> next = 0;
  std::vector<llvm::thread> helpers;
  const auto help = [&](std::size_t first, char token) {
    for (std::size_t index = first; index < count; index = next++) job(index);
    cores.give_back(token);
  };
  for (std::size_t index = next++; index < count; index = next++) {
    while (helpers.size() + 1 < most_threads && next < count) {
      const auto token = cores.take();
      if (!token) break;
      helpers.emplace_back(std::optional(helper_stack_size), help, next++, *token);
    }
    job(index);
  }
  for (llvm::thread& helper : helpers) helper.join();
}

} // namespace sheaf::compiler
