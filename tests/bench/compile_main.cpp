// bench_compile SHEAF++ CLANG++ GPU_ARCH_FLAG NVCC: the processor time of compiles, beside nvcc's over their
// twins, or that of the standard headers which every SYCL program includes.
#include "compile_sources.hpp"
#include "harness.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>

namespace {

double children_microseconds() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return 1e6 * double(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         double(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

} // namespace

int main(int argc, char** argv) {
  if (argc < 5 || access(argv[1], X_OK) != 0 || access(argv[2], X_OK) != 0) {
    std::puts("skipped: there is no compiler here");
    return 77;
  }
  const std::string sheaf = argv[1];
  const std::string clang = argv[2];
  const std::string target = argv[3];
  const std::string nvcc = argv[4];
  bench::report table{argc, argv, 4};
  table.describe("processor time, -O2 -c " + target);
  const auto folder = std::filesystem::temp_directory_path() / ("sheaf-bench-" + std::to_string(getpid()));
  std::filesystem::create_directory(folder);

  bool all_compiled = true;
  const auto compiled = [&] { return all_compiled; };
  const auto compiling = [&](const std::string& name, const std::string& source,
                             std::vector<std::string> command, const std::string& output = "out.o") {
    std::ofstream{folder / name} << source;
    command.insert(command.end(), {"-std=c++17", "-O2", "-c", folder / name, "-o", folder / output});
    return bench::sample([&all_compiled, command] {
      const double before = children_microseconds();
      all_compiled &= bench::succeeds(command);
      return children_microseconds() - before;
    });
  };

  const std::string standard = bench::including(
      "", {"algorithm", "array", "cmath", "functional", "iostream", "memory", "string", "vector"});
  const std::vector<bench::baseline> headers{
      {"the standard headers", compiling("headers.cpp", standard + "int main() {}\n", {clang})}};
  const std::string whole = bench::including("sycl/", {"sycl.hpp"});
  const std::string split = bench::including("sycl/khr/split_headers/", {"queue", "usm"}, ".hpp");
  table.compare("compile/one kernel", 1.7, compiling("whole.cpp", whole + bench::one_kernel, {sheaf, target}),
                headers, compiled);
  table.compare("compile/one kernel, split headers", bench::no_target,
                compiling("split.cpp", split + bench::one_kernel, {sheaf, target}), headers, compiled);
  compiling("all.hpp", whole, {sheaf, target, "-x", "c++-header"}, "all.pch")();
  table.compare(
      "compile/one kernel, precompiled header", bench::no_target,
      compiling("rest.cpp", whole + bench::one_kernel, {sheaf, target, "-include-pch", folder / "all.pch"}),
      headers, compiled);

  if (access(nvcc.c_str(), X_OK) == 0)
    for (const auto& [name, body] : {std::pair{"compile/call tree", bench::call_tree},
                                     std::pair{"compile/24 unrolled kernels", bench::unrolled_instances}})
      table.compare(
          name, 1.5, compiling("ours.cpp", std::string{bench::sycl_spellings} + body, {sheaf, target}),
          {{"nvcc", compiling("twin.cu", std::string{bench::cuda_spellings} + body, {nvcc, "-arch=sm_90"})}},
          compiled);
  std::filesystem::remove_all(folder);
  return table.finish();
}
