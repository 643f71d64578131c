// bench_programs SHEAF++ SOURCE: how a program's costs grow with its kernels (many_kernels.cpp), and with
// libraries that come and go. Compile times take minutes, so they are measured only with --long.
#include "harness.hpp"

#include <sycl/device.hpp>
#include <sycl/ext/intel/info/device.hpp>
#include <sycl/queue.hpp>

#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

namespace {

constexpr double mebibyte = 1 << 20;
constexpr double flat = 1.05;
constexpr double linear = 1.15; // in the cost of one kernel, for ten times as many

std::string program_with(int kernels) { return "./kernels_" + std::to_string(kernels); }

void add_start_rows(bench::report& table) {
  if (!std::filesystem::exists(program_with(2000))) {
    std::puts("# the start rows are left out: build the target 'benchmarks' to get their programs");
    return;
  }
  bool all_ran = true;
  const auto running = [&](const std::vector<std::string>& command) {
    return bench::batch_of(1, [&all_ran, command] { all_ran &= bench::succeeds(command); }, [] {});
  };
  table.compare("programs/start, 2000 kernels", 1.10, running({program_with(2000)}),
                {{"1 kernel", running({program_with(1)})}}, [&] { return all_ran; });
  table.compare("programs/register 2000", 10 * linear, running({program_with(2000), "idle"}),
                {{"200 kernels", running({program_with(200), "idle"})}}, [&] { return all_ran; });
}

void add_compile_row(bench::report& table, const std::string& driver, const std::string& source) {
  const std::string name = "programs/compile 1 of 2000";
  if (!table.is_long() || !table.wants(name) || access(driver.c_str(), X_OK) != 0) return;
  bool all_compiled = true;
  const auto time_for = [&](int kernels) {
    return bench::microseconds_of([&] {
      all_compiled &= bench::succeeds(
          {driver, "-O2", "-DKERNELS=" + std::to_string(kernels), "-c", source, "-o", "/dev/null"});
    });
  };
  const double fixed = time_for(1);
  const double among_many = (time_for(2000) - fixed) / 1999;
  const double among_few = (time_for(200) - fixed) / 199;
  table.add({name, linear, among_many, among_few, "1 of 200", "us", all_compiled});
}

bool runs_from_library(sycl::queue& queue) {
  void* const library = dlopen("./libkernel_library.so", RTLD_NOW);
  if (library == nullptr) return false;
  const bool is_right = reinterpret_cast<bool (*)(sycl::queue&)>(dlsym(library, "run_one_kernel"))(queue);
  return dlclose(library) == 0 && is_right;
}

void add_unload_rows(bench::report& table, sycl::queue& queue) {
  constexpr int cycles = 1000;
  if (!table.wants("programs/unload")) return;
  const sycl::device device = queue.get_device();
  const auto device_bytes = [&] {
    return static_cast<double>(device.get_info<sycl::info::device::global_mem_size>() -
                               device.get_info<sycl::ext::intel::info::device::free_memory>());
  };
  bool all_ran = true;
  for (int done = 0; done < cycles / 10; ++done) all_ran &= runs_from_library(queue);
  const double warm_host = bench::resident_bytes();
  const double warm_device = device_bytes();
  for (int done = 0; done < cycles; ++done) all_ran &= runs_from_library(queue);

  const std::string before = "before " + std::to_string(cycles) + " cycles";
  table.add({"programs/unload, host", flat, bench::resident_bytes() / mebibyte, warm_host / mebibyte, before,
             "MiB", all_ran});
  if (device.is_gpu())
    table.add({"programs/unload, device", flat, device_bytes() / mebibyte, warm_device / mebibyte, before,
               "MiB", all_ran});
}

} // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  bench::report table{argc, argv, 2};
  sycl::queue queue;
  table.describe(queue.get_device().get_info<sycl::info::device::name>());
  add_start_rows(table);
  add_compile_row(table, argv[1], argv[2]);
  add_unload_rows(table, queue);
  return table.finish();
}
