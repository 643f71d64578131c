#include "compiler/device_parse.hpp"

#include "compiler/cuda/architecture.hpp"
#include "compiler/options.hpp"
#include "compiler/subprocess.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Support/FileSystem.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

// Later arguments of clang -cc1 override earlier ones.
Expected<std::unique_ptr<Module>> parse_again(LLVMContext& context, ArrayRef<std::string> target_arguments,
                                              bool quiet) {
  auto folder = scratch_folder::create();
  if (!folder) return folder.takeError();
  std::vector<std::string> command{sys::fs::getMainExecutable(nullptr, nullptr), "-cc1"};
  append_range(command, facts_of_source().parse_arguments);
  append_range(command, target_arguments);
  command.insert(command.end(), {"-emit-llvm-bc", "-disable-llvm-passes", "-o", (*folder)->path("device.bc"),
                                 "-Wno-everything", "-W#warnings", "-Wno-error=#warnings"});

  auto printed = (*folder)->run(command);
  if (!printed) return failure("this file does not compile as device code: " + toString(printed.takeError()));
  if (!quiet) errs() << *printed;
  auto bitcode = (*folder)->read("device.bc");
  if (!bitcode) return bitcode.takeError();
  return parseBitcodeFile(MemoryBufferRef(*bitcode, "device code"), context);
}

} // namespace

Expected<std::unique_ptr<Module>> parse_for_cpu(LLVMContext& context, bool quiet) {
  return parse_again(context, {"-D__SYCL_DEVICE_ONLY__=1"}, quiet);
}

Expected<std::unique_ptr<Module>> parse_for_gpu(LLVMContext& context, const std::string& architecture) {
  const auto gpu = cuda::find_architecture(architecture);
  if (!gpu) return failure("unknown GPU architecture '" + architecture + "'");
  return parse_again(context,
                     {"-triple", cuda::triple.str(), "-aux-triple", "x86_64-pc-linux-gnu", "-fsycl-is-device",
                      "-target-cpu", architecture, "-target-feature",
                      "+ptx" + std::to_string(std::max(gpu->ptx_version, cuda::ptx_version_for_inline_code)),
                      "-D__SYCL_DEVICE_ONLY__=1", "-D__SYCL_CUDA_ARCH__=" + std::to_string(gpu->number * 10),
                      "-U__CUDA_ARCH__",
                      // Builtins that DPC++ has and clang has dropped.
                      "-D__nvvm_bitcast_f2i(x)=__builtin_bit_cast(int,float(x))",
                      "-D__nvvm_bitcast_i2f(x)=__builtin_bit_cast(float,int(x))",
                      "-D__nvvm_bitcast_d2ll(x)=__builtin_bit_cast(long long,double(x))",
                      "-D__nvvm_bitcast_ll2d(x)=__builtin_bit_cast(double,(long long)(x))"},
                     false);
}

} // namespace sheaf::compiler
