// fuzz_generate SEED FIRST COUNT FILE   writes a program that checks those kernels
// fuzz_generate SEED                    prints the flags to compile it with
#include "fuzz/generator/kernel_text.hpp"

#include <fmt/ranges.h>

#include <fstream>

namespace {

void write_program(std::uint64_t seed, int first, int count, const char* path) {
  std::ofstream file(path);
  // Kernels are optimised all the same. The host's copy is not, so that no fault of LLVM's hits both.
  // Kernels with calls are the exception, as this also makes `noinline` count for nothing.
  file << fmt::format("#pragma clang optimize off\n#include \"fuzz/on_device.hpp\"\n\nnamespace fuzz {{\n\n");
  for (int number = first; number < first + count; ++number)
    file << fmt::format("{}\n", fuzz::kernel_text(seed, number));
  file << fmt::format("constexpr kernel_case kernels[] = {{\n");
  for (int number = first; number < first + count; ++number)
    file << fmt::format("    case_of<kernel_{0}>({0}),\n", number);
  file << fmt::format("}};\n\n}} // namespace fuzz\n\nint main() {{ return fuzz::check_kernels({}U, "
                      "fuzz::kernels, fuzz::evaluate_alone<>); }}\n",
                      seed);
  if (!file.flush()) throw std::runtime_error(fmt::format("cannot write {}", path));
}

} // namespace

int main(int count, char** arguments) try {
  if (count == 2)
    fmt::print("{}\n", fmt::join(fuzz::compiler_flags(std::stoull(arguments[1])), " "));
  else if (count == 5)
    write_program(std::stoull(arguments[1]), std::stoi(arguments[2]), std::stoi(arguments[3]), arguments[4]);
  else
    throw std::invalid_argument("expected SEED, or SEED FIRST COUNT FILE");
} catch (const std::exception& error) {
  fmt::print(stderr, "fuzz_generate: {}\n", error.what());
  return 2;
}
