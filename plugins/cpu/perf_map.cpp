#include "cpu/perf_map.hpp"

#include "support/demangle.hpp"
#include "support/settings.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

namespace sheaf::plugin::cpu {
namespace {

// perf looks in no other place. Anyone can put a file or a link there, and other code of this process may
// write to it too.
int open_perf_map() {
  // perf sets the second variable for the programs that it starts.
  if (!switch_setting("SHEAF_PERF_MAP", !text_setting("PERF_BUILDID_DIR").empty())) return -1;
  const std::string path = fmt::format("/tmp/perf-{}.map", getpid());
  const int file =
      open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
  struct stat status{};
  if (file >= 0 && fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid() &&
      status.st_nlink == 1)
    return file;
  if (file >= 0) close(file);
  (void)std::fprintf(stderr, "sheaf: cannot write %s, so perf will not name kernels\n", path.c_str());
  return -1;
}

} // namespace

void name_for_perf(std::span<const std::byte> code, const std::string& symbol) {
  static const int file = open_perf_map();
  if (file < 0) return;
  const std::string line = fmt::format("{:x} {:x} {}\n", reinterpret_cast<std::uintptr_t>(code.data()),
                                       code.size(), demangled(symbol));
  [[maybe_unused]] const auto written = write(file, line.data(), line.size()); // at worst it stays unnamed
}

} // namespace sheaf::plugin::cpu
