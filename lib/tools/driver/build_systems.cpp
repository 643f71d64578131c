#include "tools/driver/build_systems.hpp"

#include "tools/driver/options.hpp"
#include "tools/driver/process.hpp"
#include "tools/driver/response_file.hpp"
#include "tools/driver/toolchain.hpp"

#include <unistd.h>

namespace sheaf::driver {
namespace {

bool names_this_program(const std::string& compiler) {
  std::error_code ignored;
  return compiler == "sheaf++" || std::filesystem::equivalent(compiler, "/proc/self/exe", ignored);
}

std::string find_scanner(const std::string& clang) {
  std::error_code ignored;
  std::string beside = std::filesystem::canonical(clang, ignored).parent_path() / "clang-scan-deps";
  if (!ignored && access(beside.c_str(), X_OK) == 0) return beside;
  constexpr const char* on_path = "clang-scan-deps-" SHEAF_LLVM_MAJOR;
  if (output_of({on_path, "--version"})) return on_path;
  fail("scanning for C++ modules needs {} (Debian: clang-tools-{}); install it, or configure with "
       "-DCMAKE_CXX_SCAN_FOR_MODULES=OFF",
       on_path, SHEAF_LLVM_MAJOR);
}

} // namespace

bool is_called_as_scanner(std::string_view program) {
  return std::filesystem::path{program}.filename().string().starts_with("clang-scan-deps");
}

void run_as_scanner(const words& arguments, const words& sycl_flags) {
  const std::string clang = find_clang();
  words command{find_scanner(clang)};
  const auto dashes = std::ranges::find(arguments, "--");
  if (arguments.end() - dashes < 2 || !names_this_program(dashes[1])) {
    append(command, arguments);
    become(command);
  }
  const options given = parse_options(expand_response_files({dashes + 2, arguments.end()}));
  command.insert(command.end(), arguments.begin(), dashes + 1);
  command.push_back(clang);
  if (given.sycl) append(command, sycl_flags);
  append(command, given.clang_arguments);
  become(command);
}

// CMake says `-include HEADER` to g++, and `-Xclang -include-pch -Xclang FILE` as well to clang.
words with_precompiled_header_as_text(const words& flags) {
  words result;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const auto is_cmakes = [&](std::size_t at) {
      return at < flags.size() && flags[at].find("cmake_pch") != std::string::npos;
    };
    if (flags[i] == "-Xclang" && is_cmakes(i + 3) && flags[i + 1] == "-include-pch")
      i += 3;
    else if (flags[i] == "-include" && is_cmakes(i + 1))
      append(result, {"-Xclang", "-include", "-Xclang", flags[++i]});
    else
      result.push_back(flags[i]);
  }
  return result;
}

} // namespace sheaf::driver
