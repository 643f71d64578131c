#include "compiler/builtins.hpp"
#include "compiler/debug/steps.hpp"
#include "compiler/group_statics.hpp"
#include "compiler/group_variables.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>

namespace sheaf::compiler::debug {

using namespace llvm;

namespace {

// Reports name the user's call of such a function, and no line within it.
bool is_of_a_library(const Function& function) {
  StringRef name = function.getName();
  if (!name.consume_front("_Z")) return name.starts_with("__sheaf_");
  name = name.ltrim("ZNKVRO");
  return name.starts_with("4sycl") || name.starts_with("St") || name.starts_with("9__gnu_cxx");
}

// As the compiler was given it. Clang cuts off what an absolute path shares with the working directory.
std::string path_of(const DILocation& place) {
  const StringRef folder = place.getDirectory();
  if (folder.empty() || place.getFilename().starts_with("/") ||
      folder == place.getScope()->getSubprogram()->getUnit()->getDirectory())
    return place.getFilename().str();
  return (folder + "/" + place.getFilename()).str();
}

std::uint32_t kinds_of_order(AtomicOrdering order) {
  return (order != AtomicOrdering::NotAtomic ? abi::debug_is_atomic : 0U) |
         (isAcquireOrStronger(order) ? abi::debug_acquires : 0U) |
         (isReleaseOrStronger(order) ? abi::debug_releases : 0U);
}

void share_group_variables(Function& function) {
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : function.getEntryBlock())
    if (auto* variable = dyn_cast<AllocaInst>(&instruction);
        variable && variable->isStaticAlloca() && !holds_private_memory(variable->getAllocatedType()))
      variables.push_back(variable);
  if (variables.empty()) return;
  builder build(variables.back()->getNextNode());
  for (AllocaInst* variable : variables) {
    // Variables whose lives do not overlap could get one address.
    if (!function.hasFnAttribute(Attribute::SanitizeAddress)) erase_lifetime_marks(*variable);
    const TypeSize size =
        variable->getAllocationSize(function.getDataLayout()).value_or(TypeSize::getFixed(0));
    call_by_name(build, service_name("share"), build.getVoidTy(), {variable, build.getInt64(size)});
  }
  for (BasicBlock& block : function)
    if (isa<ReturnInst>(block.getTerminator())) {
      build.SetInsertPoint(block.getTerminator());
      call_by_name(build, service_name("unshare"), build.getVoidTy(), variables.front());
    }
}

class watcher {
public:
  watcher(Module& module, bool checks) : module_(module), checks_(checks) {}

  void watch_accesses(Instruction& instruction) {
    using enum abi::debug_access;
    if (instruction.hasMetadata(LLVMContext::MD_nosanitize)) return;
    if (auto* load = dyn_cast<LoadInst>(&instruction)) {
      watch(*load, load->getPointerOperand(), size_of(*load),
            debug_reads | kinds_of_order(load->getOrdering()));
    } else if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      watch(*store, store->getPointerOperand(), size_of(*store->getValueOperand()),
            debug_writes | kinds_of_order(store->getOrdering()));
    } else if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
      watch(*update, update->getPointerOperand(), size_of(*update),
            debug_reads | debug_writes | kinds_of_order(update->getOrdering()));
    } else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
      watch(*exchange, exchange->getPointerOperand(), size_of(*exchange->getCompareOperand()),
            debug_reads | debug_writes | kinds_of_order(exchange->getMergedOrdering()));
    } else if (auto* block = dyn_cast<MemIntrinsic>(&instruction)) {
      if (auto* copy = dyn_cast<MemTransferInst>(block))
        watch(*copy, copy->getRawSource(), copy->getLength(), debug_reads);
      watch(*block, block->getRawDest(), block->getLength(), debug_writes);
    } else if (auto* fence = dyn_cast<FenceInst>(&instruction); fence && checks_) {
      builder build(fence);
      call_by_name(build, builtin::fence, build.getVoidTy(),
                   {build.getInt32(static_cast<unsigned>(toCABI(fence->getOrdering()))), build.getInt32(0)});
    }
  }

  void watch_call(Instruction& instruction) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (!call || isa<IntrinsicInst>(call) || call->hasMetadata(LLVMContext::MD_nosanitize)) return;
    Constant* site = site_of(*call);
    if (site->isNullValue()) return;
    call->setTailCallKind(CallInst::TCK_None);
    builder build(call);
    call_by_name(build, service_name("enter"), build.getVoidTy(), site);
    build.SetInsertPoint(call->getParent(), std::next(call->getIterator()));
    build.SetCurrentDebugLocation(call->getDebugLoc());
    call_by_name(build, service_name("leave"), build.getVoidTy());
  }

private:
  [[nodiscard]] Value* size_of(const Value& value) const {
    return ConstantInt::get(Type::getInt64Ty(module_.getContext()),
                            module_.getDataLayout().getTypeStoreSize(value.getType()));
  }

  void watch(Instruction& access, Value* address, Value* size, std::uint32_t kinds) {
    if (access.isVolatile()) kinds |= abi::debug_is_volatile;
    // Lockstep needs no plain store.
    if (!checks_ && kinds == abi::debug_writes) return;
    // Items reach a variable at work-group scope only through pointers.
    const Value* object = getUnderlyingObject(address);
    const auto* variable = dyn_cast<GlobalVariable>(object);
    if (isa<AllocaInst>(object) || (variable && !is_group_static(*variable))) return;
    builder build(&access);
    call_by_name(
        build, service_name("access"), build.getVoidTy(),
        {address, build.CreateZExt(size, build.getInt64Ty()), build.getInt32(kinds), site_of(access)});
  }

  Constant* site_of(const Instruction& instruction) {
    builder build(module_.getContext());
    const DILocation* place = instruction.getDebugLoc().get();
    if (!checks_ || !place || is_of_a_library(*instruction.getFunction()))
      return ConstantPointerNull::get(build.getPtrTy());
    Constant*& file = files_[place->getFile()];
    if (!file)
      file = add_constant(module_, ConstantDataArray::getString(module_.getContext(), path_of(*place)));
    return add_constant(module_, ConstantStruct::getAnon({file, build.getInt32(place->getLine()),
                                                          build.getInt32(place->getColumn())}));
  }

  Module& module_;
  bool checks_;
  DenseMap<const DIFile*, Constant*> files_;
};

// The functions that may run in a kernel with local memory. An exported one may be handed some.
SmallPtrSet<const Function*, 32> near_local_memory(Module& module, ArrayRef<Function*> roots,
                                                   const container::part& part) {
  const auto leads_to_some = [&](const Instruction& instruction) {
    const StringRef callee = callee_name(instruction);
    return is_contained({builtin::local_memory, builtin::static_local_memory, builtin::begin_items},
                        callee) ||
           is_contained(part.imports, callee);
  };
  const bool has_statics = any_of(module.globals(), is_group_static);
  SmallPtrSet<const Function*, 32> found;
  for (const auto& [index, root] : enumerate(roots)) {
    const bool is_export = part.kernels.empty();
    if (!root || (!is_export && part.kernels[index].kind != abi::kernel_kind::nd_range)) continue;
    const SmallVector<Function*> reached = reached_functions(*root);
    if (is_export || has_statics ||
        any_of(reached, [&](Function* function) { return any_of(instructions(*function), leads_to_some); }))
      found.insert(reached.begin(), reached.end());
  }
  return found;
}

} // namespace

void add_watches(Module& module, ArrayRef<Function*> roots, const container::part& part,
                 const options& settings) {
  const auto group_scopes = group_scope_functions(module);
  const bool watches_accesses = settings.checks_kernels || settings.keeps_lockstep;
  const auto watched = near_local_memory(module, roots, part);
  watcher watches(module, settings.checks_kernels);
  for (Instruction* instruction : all_instructions(module)) {
    if (watches_accesses && watched.contains(instruction->getFunction()))
      watches.watch_accesses(*instruction);
    watches.watch_call(*instruction);
  }
  for (Function* function : group_scopes)
    if (!function->isDeclaration()) share_group_variables(*function);
}

} // namespace sheaf::compiler::debug
