// Checks a file's kernels in a child process, so that one that crashes, hangs or breaks the GPU's context is
// named, and the rest still run.
#include "fuzz/compare.hpp"
#include "fuzz/device_maths.hpp"
#include "fuzz/generator/kernel_text.hpp"

#include <sycl/sycl.hpp>

#include <fmt/format.h>

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

namespace fuzz {
namespace {

constexpr unsigned seconds_for_kernel = 30;

// In memory that both processes see.
struct progress {
  std::size_t kernel;
  char device[256]; // empty until there is a queue
  char failure[1024];
};

template <std::size_t Size> void note(char (&field)[Size], const std::string& text) {
  text.copy(field, Size - 1);
}

[[noreturn]] void check_the_rest(u64 seed, std::span<const kernel_case> kernels, maths_launch in_program,
                                 progress& state) try {
  for (const std::string& variable : disabled_at_run_time(seed)) setenv(variable.c_str(), "off", 1);
  if (seed % 2 == 0) setenv("SHEAF_SPECIALIZATION", "always", 0);
  const auto rethrow = [](const sycl::exception_list& errors) { std::rethrow_exception(*errors.begin()); };
  sycl::queue queue(rethrow, sycl::property::queue::in_order{});
  const sycl::device device = queue.get_device();
  note(state.device, device.get_info<sycl::info::device::name>() + " (" +
                         device.get_info<sycl::info::device::version>() + ")");
  find_plain_results(queue, in_program);
  for (; state.kernel < kernels.size(); ++state.kernel) {
    alarm(seconds_for_kernel);
    compare_with_host(queue, kernels[state.kernel], seed);
  }
  _exit(EXIT_SUCCESS);
} catch (const std::exception& error) {
  note(state.failure, error.what());
  _exit(EXIT_FAILURE);
}

std::string why_it_ended(int status, const progress& state) {
  if (!WIFSIGNALED(status)) return state.failure;
  return WTERMSIG(status) == SIGALRM ? "it does not end" : strsignal(WTERMSIG(status));
}

} // namespace

int check_kernels(u64 seed, std::span<const kernel_case> kernels, maths_launch in_program) {
  void* page = mmap(nullptr, sizeof(progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) throw std::bad_alloc();
  progress& state = *static_cast<progress*>(page);
  std::size_t failures = 0;
  while (state.kernel < kernels.size()) {
    state = {state.kernel, {}, {}};
    const pid_t child = fork();
    if (child == 0) check_the_rest(seed, kernels, in_program, state);
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0) throw std::system_error(errno, std::generic_category());
    if (state.kernel == kernels.size()) break;
    if (state.device[0] == '\0') {
      fmt::print("seed {} FAILS to start: {}\n", seed, why_it_ended(status, state));
      return EXIT_FAILURE;
    }
    const int number = kernels[state.kernel++].number;
    fmt::print("seed {} kernel {} FAILS on {}: {}\n{}\n", seed, number, state.device,
               why_it_ended(status, state), kernel_text(seed, number));
    (void)std::fflush(stdout);
    ++failures;
  }
  fmt::print("seed {}: {} of {} kernels agree on {}\n", seed, kernels.size() - failures, kernels.size(),
             state.device);
  return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

} // namespace fuzz
