#include "compiler/ir.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Linker/Linker.h>

namespace sheaf::compiler {

using namespace llvm;

StringRef callee_name(const Value& value) {
  const auto* call = dyn_cast<CallBase>(&value);
  const auto* callee = call ? dyn_cast<Function>(call->getCalledOperand()) : nullptr;
  return callee ? callee->getName() : StringRef();
}

std::optional<std::uint64_t> constant_argument(const CallBase& call, unsigned index) {
  if (const auto* constant = dyn_cast<ConstantInt>(call.getArgOperand(index)))
    return constant->getZExtValue();
  return std::nullopt;
}

SmallVector<CallInst*> calls_to(Function& caller, StringRef callee) {
  SmallVector<CallInst*> calls;
  const Function* target = caller.getParent()->getFunction(callee);
  if (!target) return calls;
  for (Instruction& instruction : instructions(caller))
    if (auto* call = dyn_cast<CallInst>(&instruction); call && call->getCalledOperand() == target)
      calls.push_back(call);
  return calls;
}

SmallVector<Instruction*> all_instructions(Module& module) {
  SmallVector<Instruction*> all;
  for (Function& function : module)
    for (Instruction& instruction : instructions(function)) all.push_back(&instruction);
  return all;
}

void replace_calls(Function& caller, StringRef callee, call_lowering lower) {
  for (CallInst* call : calls_to(caller, callee)) {
    builder build(call);
    replace_instruction(*call, lower(build, *call));
  }
}

void replace_calls(Module& module, StringRef callee, call_lowering lower) {
  const Function* target = module.getFunction(callee);
  if (!target) return;
  SmallPtrSet<const Function*, 16> callers;
  for (const User* user : target->users())
    if (const auto* call = dyn_cast<CallInst>(user)) callers.insert(call->getFunction());
  for (Function& caller : module)
    if (callers.contains(&caller)) replace_calls(caller, callee, lower);
}

void erase_calls(Module& module, StringRef callee) {
  replace_calls(module, callee, [](builder&, CallInst&) { return nullptr; });
}

void replace_instruction(Instruction& old, Value* replacement) {
  if (!old.use_empty()) old.replaceAllUsesWith(replacement);
  old.eraseFromParent();
}

CallInst* call_by_name(builder& build, StringRef name, Type* result, ArrayRef<Value*> arguments) {
  SmallVector<Type*> parameters;
  for (const Value* argument : arguments) parameters.push_back(argument->getType());
  Module& module = *build.GetInsertBlock()->getModule();
  CallInst* call = build.CreateCall(
      module.getOrInsertFunction(name, FunctionType::get(result, parameters, false)), arguments);
  call->setDoesNotThrow();
  return call;
}

void mark_pure(Function& function) {
  function.setNotConvergent();
  function.setDoesNotAccessMemory();
  function.setDoesNotThrow();
  function.setWillReturn();
  function.setSpeculatable();
}

Value* select_axis(builder& build, Value* axis, function_ref<Value*(unsigned)> value_of) {
  if (auto* constant = dyn_cast<ConstantInt>(axis)) return value_of(constant->getLimitedValue(2));
  Value* result = value_of(2);
  for (const unsigned other : {1U, 0U}) {
    Value* chosen = build.CreateICmpEQ(axis, build.getInt32(other));
    result = build.CreateSelect(chosen, value_of(other), result);
  }
  return result;
}

Instruction* emit_loop(builder& build, Value* begin, Value* end, function_ref<void(Value*)> body) {
  BasicBlock* before = build.GetInsertBlock();
  auto* header = BasicBlock::Create(build.getContext(), "loop", before->getParent());
  build.CreateBr(header);
  build.SetInsertPoint(header);
  PHINode* index = build.CreatePHI(begin->getType(), 2);
  index->addIncoming(begin, before);
  body(index);
  Value* next = build.CreateNUWAdd(index, ConstantInt::get(index->getType(), 1));
  index->addIncoming(next, build.GetInsertBlock());
  auto* after = BasicBlock::Create(build.getContext(), "loop.end", before->getParent());
  Instruction* back_edge = build.CreateCondBr(build.CreateICmpULT(next, end), header, after);
  build.SetInsertPoint(after);
  return back_edge;
}

void emit_if(builder& build, Value* condition, function_ref<void()> body) {
  Function* function = build.GetInsertBlock()->getParent();
  auto* taken = BasicBlock::Create(build.getContext(), "if", function);
  auto* after = BasicBlock::Create(build.getContext(), "if.end", function);
  build.CreateCondBr(condition, taken, after);
  build.SetInsertPoint(taken);
  body();
  build.CreateBr(after);
  build.SetInsertPoint(after);
}

void set_loop_properties(Instruction& back_edge, ArrayRef<Metadata*> properties) {
  SmallVector<Metadata*> operands{nullptr};
  operands.append(properties.begin(), properties.end());
  MDNode* loop = MDNode::getDistinct(back_edge.getContext(), operands);
  loop->replaceOperandWith(0, loop);
  back_edge.setMetadata(LLVMContext::MD_loop, loop);
}

void keep_rolled(Instruction& back_edge) {
  LLVMContext& context = back_edge.getContext();
  set_loop_properties(back_edge, MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable")));
}

Function& make_entry(Function& body, StringRef name, ArrayRef<Type*> parameters) {
  body.setName("body");
  auto* type = FunctionType::get(Type::getVoidTy(body.getContext()), parameters, false);
  Function* entry = Function::Create(type, GlobalValue::ExternalLinkage, name, body.getParent());
  entry->setDoesNotThrow();
  entry->setConvergent();
  body.setLinkage(GlobalValue::InternalLinkage);
  body.addFnAttr(Attribute::AlwaysInline);
  return *entry;
}

SmallVector<Function*> reached_functions(Function& root) {
  SmallSetVector<Function*, 4> reached;
  reached.insert(&root);
  for (std::size_t next = 0; next < reached.size(); ++next)
    for (Instruction& instruction : instructions(*reached[next]))
      if (auto* call = dyn_cast<CallInst>(&instruction))
        if (Function* callee = call->getCalledFunction(); callee && !callee->isDeclaration())
          reached.insert(callee);
  return {reached.begin(), reached.end()};
}

bool orders_memory(const Instruction& instruction) {
  if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction))
    if (intrinsic->isAssumeLikeIntrinsic() || isa<MemIntrinsic>(intrinsic)) return instruction.isVolatile();
  if (const auto* call = dyn_cast<CallInst>(&instruction))
    return !call->doesNotAccessMemory() || call->isConvergent();
  return instruction.isAtomic() || instruction.isVolatile();
}

bool stores_address_of_constant(const Instruction& instruction) {
  const auto* store = dyn_cast<StoreInst>(&instruction);
  if (!store || !store->getValueOperand()->getType()->isPointerTy()) return false;
  SmallVector<const Value*> objects;
  getUnderlyingObjects(store->getValueOperand(), objects, nullptr, 0);
  return any_of(objects, [](const Value* object) {
    const auto* table = dyn_cast<GlobalVariable>(object);
    return table && table->isConstant();
  });
}

void drop_alias_scopes(Instruction& instruction) {
  instruction.setMetadata(LLVMContext::MD_noalias, nullptr);
  instruction.setMetadata(LLVMContext::MD_alias_scope, nullptr);
}

Error link_needed(Module& module, std::unique_ptr<Module> library) {
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  if (NamedMDNode* flags = library->getModuleFlagsMetadata()) flags->clearOperands();
  const auto make_private = [](Module& linked, const StringSet<>& names) {
    for (const auto& name : names)
      if (GlobalValue* value = linked.getNamedValue(name.getKey()); value && !value->isDeclaration())
        value->setLinkage(GlobalValue::InternalLinkage);
  };
  if (Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded, make_private))
    return failure("cannot link a device library");
  return Error::success();
}

} // namespace sheaf::compiler
