#include "compiler/amd/target.hpp"

#include "compiler/amd/lower.hpp"
#include "compiler/image_jobs.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Support/CommandLine.h>

extern const std::string_view sheaf_amdgcn_bitcode; // made by sheaf_add_device_library

namespace sheaf::compiler::amd {

using namespace llvm;

namespace {

cl::list<std::string> target_ids_flag("sheaf-amd-arch", cl::CommaSeparated,
                                      cl::desc("AMD GPUs to compile for"));
cl::opt<std::string> libraries_flag("sheaf-amd-libraries", cl::desc("Folder of ROCm's device libraries"));
cl::opt<std::string> linker_flag("sheaf-amd-linker", cl::desc("Path of ld.lld"));

class gpu_target final : public target {
public:
  gpu_target(image_request request, const options& settings)
      : request_(std::move(request)), settings_(settings) {}

  [[nodiscard]] std::string name() const override { return request_.target_id; }

  [[nodiscard]] std::vector<std::string> macros() const override {
    return {"__AMDGCN__",
            "__AMDGPU__",
            "__AMDGCN_WAVEFRONT_SIZE",
            "__AMDGCN_WAVEFRONT_SIZE__",
            "__gfx*",
            "__GFX*",
            "__builtin_amdgcn_*",
            "__amdgcn_*",
            architecture_macro()};
  }

  [[nodiscard]] Expected<std::vector<std::string>> parse_arguments() const override {
    const std::string wave_size = std::to_string(request_.wave_size());
    return std::vector<std::string>{"-triple", triple.str(), "-target-cpu", request_.processor().str(),
                                    "-D" + architecture_macro(),
                                    // DPC++ has these, and clang has dropped them.
                                    "-D__AMDGCN_WAVEFRONT_SIZE=" + wave_size,
                                    "-D__AMDGCN_WAVEFRONT_SIZE__=" + wave_size, "-mcode-object-version=none"};
  }

  void adopt_parse(Module& module) const override {
    if (module.getDataLayout().getAllocaAddrSpace() != private_space) return;
    flatten_pointers(module);
    // Some builtins read it.
    if (GlobalVariable* version = module.getNamedGlobal("__oclc_ABI_version")) {
      version->setInitializer(ConstantInt::get(version->getValueType(), code_object_version));
      version->setConstant(true);
      version->setLinkage(GlobalValue::InternalLinkage);
    }
  }

  [[nodiscard]] StringRef device_library() const override {
    static const std::shared_ptr<const std::string> flat = [] {
      LLVMContext context;
      const auto library = cantFail(parseBitcodeFile(MemoryBufferRef(sheaf_amdgcn_bitcode, ""), context));
      flatten_pointers(*library);
      return bitcode_of(*library);
    }();
    return *flat;
  }

  [[nodiscard]] optimiser_tuning tuning() const override { return {.vectorises = false}; }
  [[nodiscard]] bool runs_real_groups() const override { return true; }

  [[nodiscard]] std::string refusal(Function& root, bool is_kernel) const override {
    const std::string reason = refusal_of(root, is_kernel);
    return reason.empty() ? "" : "there is no image for AMD GPUs, because " + reason;
  }

  Error compile(Module& module, container::part& part) const override {
    return add_image(module, part, request_, settings_);
  }

private:
  [[nodiscard]] std::string architecture_macro() const {
    return "__SYCL_TARGET_AMD_GPU_" + request_.processor().upper() + "__";
  }

  image_request request_;
  const options& settings_;
};

} // namespace

void add_targets(target_list& targets, const options& settings) {
  for (const std::string& target_id : target_ids_flag)
    targets.push_back(
        std::make_unique<gpu_target>(image_request{target_id, libraries_flag, linker_flag}, settings));
}

} // namespace sheaf::compiler::amd
