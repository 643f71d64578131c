// bench_compile SHEAF++ CLANG++ GPU_ARCH_FLAG: the time to compile one kernel, beside that of the
// standard headers which every SYCL program includes.
#include "harness.hpp"

#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>

namespace {

constexpr const char* one_kernel = R"(#include <sycl/sycl.hpp>
int main() {
  sycl::queue queue;
  int* values = sycl::malloc_host<int>(1024, queue);
  queue.parallel_for(sycl::range{1024}, [=](sycl::id<1> i) { values[i] = int(i); }).wait();
  return values[1023] != 1023;
}
)";

std::string standard_headers() {
  std::string source;
  for (const char* header :
       {"algorithm", "array", "cmath", "functional", "iostream", "memory", "string", "vector"})
    source += std::string{"#include <"} + header + ">\n";
  return source + "int main() {}\n";
}

} // namespace

int main(int argc, char** argv) {
  if (argc < 4 || access(argv[1], X_OK) != 0 || access(argv[2], X_OK) != 0) {
    std::puts("skipped: there is no compiler here");
    return 77;
  }
  bench::report table{argc, argv, 3};
  table.describe(std::string{"compile time, -O2 -c "} + argv[3]);
  const auto folder = std::filesystem::temp_directory_path() / ("sheaf-bench-" + std::to_string(getpid()));
  std::filesystem::create_directory(folder);

  bool all_compiled = true;
  const auto compiling = [&](const char* name, const std::string& source, std::vector<std::string> command) {
    std::ofstream{folder / name} << source;
    command.insert(command.end(), {"-std=c++17", "-O2", "-c", folder / name, "-o", folder / "out.o"});
    return bench::batch_of(1, [&all_compiled, command] { all_compiled &= bench::succeeds(command); }, [] {});
  };
  table.compare("compile/one kernel", 2.5, compiling("hello.cpp", one_kernel, {argv[1], argv[3]}),
                {{"the standard headers", compiling("headers.cpp", standard_headers(), {argv[2]})}},
                [&] { return all_compiled; });
  std::filesystem::remove_all(folder);
  return table.finish();
}
