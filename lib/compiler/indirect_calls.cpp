#include "compiler/indirect_calls.hpp"

#include "compiler/call_tables.hpp"
#include "compiler/throw_helpers.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

// No address starts with these bits.
constexpr unsigned tag_shift = 48;
constexpr std::uint64_t number_tag = 0x5eaf;

// The same in every file. It is even, since an odd pointer to a member stands for a virtual function.
ConstantInt* number_of(const Function& function, const Module& source) {
  std::string name = function.getName().str();
  // One file may know a complete destructor only as an alias of the base's.
  if (StringRef(name).ends_with("D1Ev")) name.end()[-3] = '2';
  if (const Function* original = source.getFunction(function.getName());
      original && original->hasLocalLinkage() && original->getSubprogram())
    name += original->getSubprogram()->getFilename();
  return ConstantInt::get(Type::getInt64Ty(function.getContext()),
                          number_tag << tag_shift | xxh3_64bits(name) >> (65 - tag_shift) << 1U);
}

Constant* pointer_to(const Function& function, const Module& source) {
  return ConstantExpr::getIntToPtr(number_of(function, source), function.getType());
}

bool is_vtable(const GlobalVariable& variable) {
  return variable.hasInitializer() &&
         (variable.getName().starts_with("_ZTV") || variable.getName().starts_with("_ZTC"));
}

// Devices have no type information, so that is left out.
Constant* with_numbers(Constant& part, const Module& source) {
  if (const auto* function = dyn_cast<Function>(&part)) return pointer_to(*function, source);
  if (isa<GlobalVariable>(part)) return Constant::getNullValue(part.getType());
  if (!isa<ConstantAggregate>(part)) return &part;
  SmallVector<Constant*> members;
  for (Value* member : part.operand_values())
    members.push_back(with_numbers(*cast<Constant>(member), source));
  auto* array = dyn_cast<ArrayType>(part.getType());
  return array ? ConstantArray::get(array, members)
               : ConstantStruct::get(cast<StructType>(part.getType()), members);
}

// How many bytes behind an object's vtable pointer each virtual function may be found.
using slot_map = DenseMap<const Function*, SmallVector<std::int64_t, 1>>;
constexpr std::int64_t unknown_slot = -1;

slot_map find_slots(const Module& source) {
  slot_map slots;
  for (const GlobalVariable& variable : source.globals())
    if (is_vtable(variable))
      for (const Value* table : variable.getInitializer()->operand_values()) {
        // The functions follow the type information. Under -fno-rtti that is null, and their slots unknown.
        std::int64_t offset = unknown_slot;
        for (const Value* entry : cast<Constant>(table)->operand_values()) {
          if (const auto* function = dyn_cast<Function>(entry->stripPointerCastsAndAliases()))
            slots[function].push_back(offset);
          if (entry->getName().starts_with("_ZTI"))
            offset = 0;
          else if (offset != unknown_slot)
            offset += sizeof(void*);
        }
      }
  return slots;
}

// Nothing unless the callee is loaded from a fixed place behind a loaded pointer.
std::optional<std::int64_t> slot_called_by(const CallInst& call) {
  const auto* load = dyn_cast<LoadInst>(call.getCalledOperand());
  std::int64_t offset = 0;
  if (!load || !isa<LoadInst>(
                   GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, call.getDataLayout())))
    return std::nullopt;
  return offset;
}

// Functions of other slots would only add code, and recursion that is not there.
bool may_reach(const CallInst& call, const Function& callable, const slot_map& slots) {
  if (callable.getFunctionType() != call.getFunctionType()) return false;
  const auto places = slots.lookup(&callable);
  if (places.empty()) return !callable.getName().ends_with("D2Ev"); // only other destructors call a base's
  const auto slot = slot_called_by(call);
  return !slot || is_contained(places, *slot) || is_contained(places, unknown_slot);
}

bool is_address(const Use& use) {
  const auto* call = dyn_cast<CallInst>(use.getUser());
  return !call || !call->isCallee(&use);
}

void choose_among(CallInst& call, ArrayRef<Function*> candidates, const Module& source) {
  BasicBlock* head = call.getParent();
  BasicBlock* rest = head->splitBasicBlock(&call);
  head->getTerminator()->eraseFromParent();
  builder build(&call);
  PHINode* result = call.getType()->isVoidTy() ? nullptr : build.CreatePHI(call.getType(), candidates.size());
  const auto new_block = [&] { return BasicBlock::Create(call.getContext(), "", head->getParent(), rest); };

  build.SetInsertPoint(head);
  SwitchInst* choice =
      build.CreateSwitch(build.CreatePtrToInt(call.getCalledOperand(), build.getInt64Ty()), new_block());
  build.SetInsertPoint(choice->getDefaultDest());
  fail_assertion(build,
                 "the callee is marked indirectly_callable, or this file's device code took its address");
  build.CreateUnreachable();
  for (Function* candidate : candidates) {
    if (choice->findCaseValue(number_of(*candidate, source)) != choice->case_default()) continue;
    build.SetInsertPoint(new_block());
    choice->addCase(number_of(*candidate, source), build.GetInsertBlock());
    auto* direct = cast<CallInst>(build.Insert(call.clone()));
    direct->setCalledFunction(candidate);
    if (result) result->addIncoming(direct, build.GetInsertBlock());
    build.CreateBr(rest);
  }
  replace_instruction(call, result);
}

// An address from the host would silently differ from the function's number.
void guard_comparison(ICmpInst& comparison) {
  const bool names_left = isa<Function>(comparison.getOperand(0));
  Value* other = comparison.getOperand(names_left ? 1 : 0);
  if ((!names_left && !isa<Function>(comparison.getOperand(1))) || has_known_targets(*other)) return;
  builder build(&comparison);
  Value* tag = build.CreateLShr(build.CreatePtrToInt(other, build.getInt64Ty()), tag_shift);
  Value* is_foreign =
      build.CreateAnd(build.CreateIsNotNull(other), build.CreateICmpNE(tag, build.getInt64(number_tag)));
  build.SetInsertPoint(SplitBlockAndInsertIfThen(is_foreign, comparison.getIterator(), true));
  fail_assertion(build, "a function pointer that a kernel compares was taken in device code");
}

Function* declare_like(const Function& original, Module& module) {
  if (Function* known = module.getFunction(original.getName())) return known;
  Function* declared =
      Function::Create(original.getFunctionType(), GlobalValue::ExternalLinkage, original.getName(), module);
  declared->setAttributes(original.getAttributes().removeFnAttributes(module.getContext()));
  declared->setDoesNotThrow();
  declared->setConvergent();
  return declared;
}

} // namespace

bool number_functions(Module& module, const source_scan& scan) {
  const Module& source = *scan.module;
  for (GlobalVariable& variable : module.globals())
    if (is_vtable(variable)) {
      variable.setInitializer(with_numbers(*variable.getInitializer(), source));
      // Otherwise the check refuses the object, whose functions nothing could call.
      if (!scan.callables.empty()) variable.setName("sheaf.vtable");
    }
  SmallVector<Function*> taken;
  for (Function& function : module) {
    function.removeDeadConstantUsers();
    if (any_of(function.uses(), is_address)) taken.push_back(&function);
  }
  if (taken.empty() && scan.callables.empty()) return false;

  const slot_map slots = find_slots(source);
  for (Instruction* instruction : all_instructions(module)) {
    if (auto* comparison = dyn_cast<ICmpInst>(instruction)) guard_comparison(*comparison);
    auto* call = dyn_cast<CallInst>(instruction);
    if (!call || !call->isIndirectCall()) continue;
    SmallSetVector<Function*, 8> candidates;
    for (Function* function : taken)
      if (function->getFunctionType() == call->getFunctionType()) candidates.insert(function);
    for (const Function* callable : scan.callables)
      if (may_reach(*call, *callable, slots)) candidates.insert(declare_like(*callable, module));
    if (!candidates.empty()) choose_among(*call, candidates.getArrayRef(), source);
  }
  for (Function* function : taken) function->replaceUsesWithIf(pointer_to(*function, source), is_address);
  return true;
}

} // namespace sheaf::compiler
