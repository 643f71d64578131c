// The list of targets.
#include "compiler/cuda/architecture.hpp"
#include "compiler/target.hpp"

#include <set>

namespace sheaf::compiler {

using namespace llvm;

namespace {

class cpu_target final : public target {
public:
  explicit cpu_target(const options& settings) : settings_(settings) {}
  [[nodiscard]] std::string name() const override { return "the CPU"; }
  Error compile(Module& module, container::part& part) const override {
    return compile_for_cpu(module, part, settings_);
  }

private:
  const options& settings_;
};

class cuda_target final : public target {
public:
  cuda_target(std::string architecture, const options& settings)
      : architecture_(std::move(architecture)), settings_(settings) {}
  [[nodiscard]] std::string name() const override { return architecture_; }
  [[nodiscard]] ArrayRef<StringLiteral> macros() const override {
    static constexpr StringLiteral names[] = {"__NVPTX__", "__PTX__", "__SYCL_CUDA_ARCH__"};
    return names;
  }
  [[nodiscard]] Expected<std::vector<std::string>> parse_arguments() const override {
    const auto gpu = cuda::find_architecture(architecture_);
    if (!gpu) return failure("unknown GPU architecture '" + architecture_ + "'");
    return std::vector<std::string>{
        "-triple", cuda::triple.str(), "-target-cpu", architecture_, "-target-feature",
        "+ptx" + std::to_string(std::max(gpu->ptx_version, cuda::ptx_version_for_inline_code)),
        "-D__SYCL_CUDA_ARCH__=" + std::to_string(gpu->number * 10), "-U__CUDA_ARCH__",
        // Clang would lower printf itself, before the checks can know it.
        "-fno-builtin-printf", "-D__builtin_printf=::printf",
        // Builtins that DPC++ has and clang has dropped.
        "-D__nvvm_bitcast_f2i(x)=__builtin_bit_cast(int,float(x))",
        "-D__nvvm_bitcast_i2f(x)=__builtin_bit_cast(float,int(x))",
        "-D__nvvm_bitcast_d2ll(x)=__builtin_bit_cast(long long,double(x))",
        "-D__nvvm_bitcast_ll2d(x)=__builtin_bit_cast(double,(long long)(x))"};
  }
  Error compile(Module& module, container::part& part) const override {
    return compile_for_cuda(module, part, architecture_, settings_);
  }

private:
  std::string architecture_;
  const options& settings_;
};

} // namespace

target_list make_targets(const options& settings) {
  target_list targets;
  if (!settings.cpu_architectures.empty()) targets.push_back(std::make_unique<cpu_target>(settings));
  std::set<std::string> gpus(settings.cubin_architectures.begin(), settings.cubin_architectures.end());
  gpus.insert(settings.ptx_architectures.begin(), settings.ptx_architectures.end());
  for (const std::string& gpu : gpus) targets.push_back(std::make_unique<cuda_target>(gpu, settings));
  return targets;
}

} // namespace sheaf::compiler
