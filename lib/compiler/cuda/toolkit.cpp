#include "compiler/cuda/toolkit.hpp"

#include "compiler/subprocess.hpp"

#include <llvm/ADT/StringExtras.h>

namespace sheaf::compiler::cuda {

using namespace llvm;

namespace {

// Reads "<number> <unit>" out of a line of ptxas's report, if it is there.
void read_amount(StringRef line, StringRef unit, std::uint32_t& amount) {
  if (const std::size_t end = line.find(unit); end != StringRef::npos)
    to_integer(line.take_front(end).rsplit(' ').second, amount);
}

StringMap<kernel_usage> read_usage(StringRef report) {
  StringMap<kernel_usage> usage;
  kernel_usage* current = nullptr;
  for (const StringRef line : split(report, '\n')) {
    if (const StringRef name = line.split("Compiling entry function '").second; !name.empty())
      current = &usage[name.split('\'').first];
    if (!current) continue;
    read_amount(line, " bytes stack frame", current->stack);
    read_amount(line, " bytes smem", current->shared_memory);
    read_amount(line, " registers", current->registers);
    if (line.contains(" registers")) current = nullptr;
  }
  return usage;
}

} // namespace

Expected<assembled> assemble(StringRef ptx, const std::string& architecture, bool relocatable,
                             bool line_tables, const toolkit& tools) {
  auto made = temporary_folder::create();
  if (!made) return made.takeError();
  const temporary_folder& folder = **made;
  if (Error error = folder.write("image.ptx", ptx)) return error;

  std::vector<std::string> ptxas{tools.root + "/bin/ptxas", "--verbose", "--gpu-name=" + architecture,
                                 folder.path("image.ptx"),  "-o",        folder.path("image.cubin")};
  if (relocatable) ptxas.emplace_back("--compile-only");
  if (line_tables) ptxas.emplace_back("--generate-line-info");
  append_range(ptxas, tools.ptxas_arguments);
  auto report = folder.run(ptxas);
  if (!report) return report.takeError();
  if (any_of(tools.ptxas_arguments, [](StringRef flag) { return flag == "-v" || flag == "--verbose"; }))
    errs() << *report;

  std::vector<std::string> fatbinary{
      tools.root + "/bin/fatbinary", "--64", "--compress=false", "--create=" + folder.path("image.fatbin"),
      "--image3=kind=elf,sm=" + architecture.substr(3) + ",file=" + folder.path("image.cubin")};
  if (relocatable) fatbinary.emplace_back("--device-c");
  if (Error error = folder.run(fatbinary).takeError()) return error;
  auto bytes = folder.read("image.fatbin");
  if (!bytes) return bytes.takeError();
  return assembled{std::move(*bytes), read_usage(*report)};
}

} // namespace sheaf::compiler::cuda
