#include "compiler/subprocess.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/TimeProfiler.h>

namespace sheaf::compiler {

using namespace llvm;

Expected<std::unique_ptr<temporary_folder>> temporary_folder::create() {
  auto folder = std::make_unique<temporary_folder>();
  SmallString<128> made;
  if (const std::error_code error = sys::fs::createUniqueDirectory("sheaf", made))
    return failure("cannot make a temporary folder: " + error.message());
  folder->root_ = made;
  if (const std::error_code error =
          sys::fs::openFileForRead(made, folder->descriptor_, sys::fs::OF_ChildInherit))
    return failure("cannot open the temporary folder " + made + ": " + error.message());
  return folder;
}

temporary_folder::~temporary_folder() {
  if (descriptor_ >= 0) (void)sys::fs::closeFile(descriptor_);
  if (!root_.empty()) (void)sys::fs::remove_directories(root_);
}

std::string temporary_folder::path(StringRef name) const {
  return ("/proc/self/fd/" + Twine(descriptor_) + "/" + name).str();
}

Error temporary_folder::write(StringRef name, StringRef content) const {
  return writeToOutput(path(name), [&](raw_ostream& stream) {
    stream << content;
    return Error::success();
  });
}

Expected<std::string> temporary_folder::read(StringRef name) const {
  const auto file = MemoryBuffer::getFile(path(name));
  if (!file) return failure("cannot read " + path(name) + ": " + file.getError().message());
  return (*file)->getBuffer().str();
}

Expected<std::string> temporary_folder::run(const std::vector<std::string>& command, StringRef input) const {
  const TimeTraceScope traced(("Sheaf: run " + sys::path::filename(command.front())).str());
  const std::string input_path = input.empty() ? "" : path("input");
  if (!input.empty())
    if (Error error = write("input", input)) return error;
  const std::string log_name = (sys::path::filename(command.front()) + ".log").str();
  const std::string log_path = path(log_name);
  const std::vector<StringRef> arguments(command.begin(), command.end());
  std::string reason;
  const int status =
      sys::ExecuteAndWait(command.front(), arguments, std::nullopt,
                          {StringRef(input_path), StringRef(log_path), StringRef(log_path)}, 0, 0, &reason);
  constexpr int ended_by_signal = -2;
  if (status == ended_by_signal) return failure(sys::path::filename(command.front()) + " crashed: " + reason);
  if (status < 0) return failure("cannot run " + command.front() + ": " + reason);
  auto log = read(log_name);
  if (log && status != 0) return failure(sys::path::filename(command.front()) + " failed:\n" + *log);
  return log;
}

} // namespace sheaf::compiler
