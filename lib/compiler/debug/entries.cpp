#include "compiler/builtins.hpp"
#include "compiler/debug/steps.hpp"
#include "compiler/item_body.hpp"
#include "compiler/pipeline.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace sheaf::compiler::debug {

using namespace llvm;

namespace {

// The image's way to the host's table.
class table_access {
public:
  table_access(Module& image, const environment& needs, StringRef table)
      : image_(image), table_(bound_pointer(table)) {
    SmallVector<Constant*> addresses;
    for (const std::string& name : needs.functions)
      addresses.push_back(
          cast<Constant>(image.getOrInsertFunction(name, Type::getVoidTy(image.getContext())).getCallee()));
    for (const std::string& name : needs.variables) addresses.push_back(bound_pointer(name));
    environment_ = add_constant(
        image, ConstantArray::get(ArrayType::get(table_->getType(), addresses.size()), addresses));
  }

  // The runtime sets these.
  GlobalVariable* bound_pointer(StringRef name) {
    if (GlobalVariable* known = image_.getNamedGlobal(name)) return known;
    auto* type = PointerType::getUnqual(image_.getContext());
    auto* pointer = new GlobalVariable(image_, type, false, GlobalValue::ExternalLinkage,
                                       ConstantPointerNull::get(type), name);
    pointer->setExternallyInitialized(true);
    return pointer;
  }

  // Binds the environment, and gives what the table has for that kernel or export.
  Value* open(builder& build, std::size_t index) const {
    Type* pointer = build.getPtrTy();
    Value* table = build.CreateLoad(pointer, table_);
    build.CreateCall(FunctionType::get(build.getVoidTy(), pointer, false), build.CreateLoad(pointer, table),
                     environment_);
    return build.CreateLoad(pointer, build.CreateConstInBoundsGEP1_64(pointer, table, index + 1));
  }

private:
  Module& image_;
  GlobalVariable* table_;
  GlobalVariable* environment_ = nullptr;
};

// Graphs fuse, and queries answer, as they do for the ordinary form.
void describe_like_ordinary_form(Module& lifted, const container::part& part, TargetMachine& machine,
                                 container::image& image) {
  retarget(lifted, machine);
  StripDebugInfo(lifted);
  for (const container::kernel& kernel : part.kernels) {
    item_body body =
        is_hierarchical(kernel) ? item_body() : make_item_body(*lifted.getFunction(kernel.symbol), machine);
    if (body.code) body.code->eraseFromParent();
    image.items.push_back(std::move(body.summary));
  }
  fold_features(lifted, [](sycl::detail::device_feature) { return false; });
  for (const container::kernel& kernel : part.kernels)
    image.entries.emplace_back().static_local_memory =
        static_cast<std::uint32_t>(lay_out_static_arrays(*lifted.getFunction(kernel.symbol), 1).size);
}

} // namespace

Error add_entry_image(Module& lifted, container::part& part, const environment& needs, StringRef table) {
  container::image image{abi::target::cpu, abi::image_format::elf_object, "x86-64", 0, {}, {}};
  auto machine = make_target_machine("x86_64-pc-linux-gnu", image.architecture, "", FPOpFusion::Standard);
  if (!machine) return machine.takeError();
  describe_like_ordinary_form(lifted, part, **machine, image);

  Module entries("sheaf", lifted.getContext());
  retarget(entries, **machine);
  table_access host(entries, needs, table);
  for (const container::device_global& global : part.device_globals) host.bound_pointer(global.symbol);
  builder build(lifted.getContext());
  for (const auto& [index, kernel] : enumerate(part.kernels)) {
    Function* entry = Function::Create(FunctionType::get(build.getVoidTy(), false),
                                       GlobalValue::ExternalLinkage, kernel.symbol, entries);
    entry->setDoesNotThrow();
    build.SetInsertPoint(BasicBlock::Create(lifted.getContext(), "", entry));
    call_by_name(build, service_name("run"), build.getVoidTy(), host.open(build, index));
    build.CreateUnreachable();
  }
  (*machine)->setOptLevel(CodeGenOptLevel::None);
  auto object = generate_code(entries, **machine, CodeGenFileType::ObjectFile);
  if (!object) return object.takeError();
  image.bytes = std::move(*object);
  part.images.push_back(std::move(image));
  return Error::success();
}

// An ordinary kernel's items share one stack and may run as loops, which a debug form cannot do.
void divert_exports(Module& lifted, const container::part& part, const environment& needs, StringRef table) {
  const table_access host(lifted, needs, table);
  for (const auto& [index, name] : enumerate(part.exports)) {
    Function* function = lifted.getFunction(name);
    if (!function || function->isDeclaration()) continue;
    builder build(&*function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Value* is_debugged =
        build.CreateIsNotNull(call_by_name(build, service_name("is_running"), build.getInt8Ty()));
    Instruction* end = SplitBlockAndInsertIfThen(is_debugged, build.GetInsertPoint(), true);
    build.SetInsertPoint(end);
    CallInst* call = build.CreateCall(function->getFunctionType(), host.open(build, index),
                                      SmallVector<Value*>(make_pointer_range(function->args())));
    call->setAttributes(function->getAttributes().removeFnAttributes(lifted.getContext()));
    call->setCallingConv(function->getCallingConv());
    build.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
    end->eraseFromParent();
  }
}

} // namespace sheaf::compiler::debug
