#include "tools/driver/process.hpp"

#include "tools/driver/response_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace sheaf::driver {
namespace {

// Returns only on failure, with errno set.
void execute(const words& command) {
  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  execvp(arguments.front(), arguments.data());
}

// Expanded response files can exceed the system's limit on arguments. Those go back into a file, one that
// lives in memory and so needs nobody to remove it.
void execute_with_response_file(const words& command) {
  const std::string text = to_response_file({command.begin() + 1, command.end()});
  const int file = memfd_create("arguments", 0);
  if (file >= 0 && write(file, text.data(), text.size()) == static_cast<ssize_t>(text.size()))
    execute({command.front(), fmt::format("@/proc/self/fd/{}", file)});
}

} // namespace

std::optional<std::string> output_of(const words& command) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return std::nullopt;
  const auto [reader, writer] = ends;
  const pid_t child = fork();
  if (child == 0) {
    dup2(writer, STDOUT_FILENO);
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    execute(command);
    _exit(EXIT_FAILURE);
  }
  close(writer);
  std::string output;
  std::array<char, 4096> chunk{};
  for (ssize_t size = 0; (size = read(reader, chunk.data(), chunk.size())) > 0;)
    output.append(chunk.data(), static_cast<std::size_t>(size));
  close(reader);
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child || status != 0) return std::nullopt;
  return output;
}

void become(const words& command) {
  std::fflush(stdout);
  execute(command);
  if (errno == E2BIG) execute_with_response_file(command);
  fail("cannot run '{}': {}", command.front(), std::strerror(errno));
}

} // namespace sheaf::driver
