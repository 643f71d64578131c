// Tells the optimiser which pointers are to global memory.
#include "compiler/builtins.hpp"
#include "compiler/cuda/lower.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>

namespace sheaf::compiler::cuda {

using namespace llvm;

namespace {

bool loads_generic_pointer(const Instruction& instruction) {
  return isa<LoadInst>(instruction) &&
         instruction.getType() == PointerType::get(instruction.getContext(), generic_space);
}

void mark_as_global(Instruction& load) {
  builder build(load.getNextNode());
  Value* global = build.CreateAddrSpaceCast(&load, build.getPtrTy(global_space));
  load.replaceUsesWithIf(build.CreateAddrSpaceCast(global, load.getType()),
                         [&](const Use& use) { return use.getUser() != global; });
}

// What was loaded, or made from an integer, is global for as long as nothing else has been given away.
bool is_surely_global(const Value* pointer) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  return all_of(objects, [](const Value* object) {
    return isa<GlobalVariable, LoadInst, IntToPtrInst, ConstantPointerNull, UndefValue>(object) &&
           is_contained({generic_space, global_space}, object->getType()->getPointerAddressSpace());
  });
}

// Whether it only accesses memory through this operand, compares it, or makes another pointer of it.
bool keeps_to_itself(const Use& operand) {
  const User* user = operand.getUser();
  if (isa<StoreInst>(user)) return operand.getOperandNo() == StoreInst::getPointerOperandIndex();
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(user)) return operand.getOperandNo() == 0;
  if (const auto* call = dyn_cast<CallInst>(user))
    return call->isCallee(&operand) || isa<MemIntrinsic>(call) || call->isLifetimeStartOrEnd() ||
           call->hasFnAttr(keeps_no_address) || callee_name(*call).starts_with("llvm.nvvm.isspacep.") ||
           callee_name(*call) == "vprintf";
  return isa<LoadInst, ICmpInst, GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user);
}

// Whether an address in local or private memory may be stored, or turned into an integer.
bool may_give_address_away(const Instruction& instruction) {
  if (const auto* call = dyn_cast<CallInst>(&instruction)) {
    const auto* assembly = dyn_cast<InlineAsm>(call->getCalledOperand());
    if (assembly
            ? StringRef(assembly->getAsmString()).contains("cvta")
            : !isa<IntrinsicInst>(call) && !is_contained({"vprintf", "__assertfail"}, callee_name(*call)))
      return true;
  }
  return any_of(instruction.operands(), [](const Use& operand) {
    if (operand->getType()->isPointerTy()) return !keeps_to_itself(operand) && !is_surely_global(operand);
    const auto* constant = dyn_cast<Constant>(operand);
    return operand->getType()->isPtrOrPtrVectorTy() || (constant && mentions_local_memory(*constant));
  });
}

} // namespace

void assume_arguments_are_global(Module& module) {
  for (Instruction* load : all_instructions(module)) {
    if (!loads_generic_pointer(*load)) continue;
    const Value* holder = getUnderlyingObject(load->getOperand(0));
    const auto* device_global = dyn_cast<GlobalVariable>(holder);
    const bool is_captured =
        isa<Argument>(holder) && load->getFunction()->getCallingConv() == CallingConv::PTX_Kernel;
    if (is_captured || (device_global && device_global->isExternallyInitialized())) mark_as_global(*load);
  }
}

void find_loaded_global_pointers(Module& module) {
  for (Function& entry : module) {
    if (entry.getCallingConv() != CallingConv::PTX_Kernel ||
        any_of(instructions(entry), may_give_address_away))
      continue;
    for (Instruction* load : SmallVector<Instruction*>(make_pointer_range(instructions(entry))))
      if (loads_generic_pointer(*load) && !all_of(load->users(), IsaPred<AddrSpaceCastInst>))
        mark_as_global(*load);
  }
}

} // namespace sheaf::compiler::cuda
