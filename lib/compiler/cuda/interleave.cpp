#include "compiler/cuda/lower.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace sheaf::compiler::cuda {

using namespace llvm;

namespace {

// A longer kernel has enough loads in flight, or enough arithmetic, without help.
constexpr std::size_t most_instructions_of_wide_item = 80;

bool has_choice(const BasicBlock& block) { return block.getTerminator()->getNumSuccessors() > 1; }

class interleaver {
public:
  interleaver(builder& build, Function& item, ArrayRef<SmallVector<Value*>> arguments)
      : build_(build), entry_(*build.GetInsertBlock()->getParent()), item_(item), values_(arguments.size()) {
    for (const auto& [map, given] : zip(values_, arguments))
      for (const auto& [parameter, argument] : zip(item.args(), given)) map[&parameter] = argument;
  }

  void write(BasicBlock& one_by_one) {
    const ReversePostOrderTraversal<Function*> order(&item_);
    for (const BasicBlock* block : order)
      starts_[block] = BasicBlock::Create(build_.getContext(), "", &entry_);
    build_.CreateBr(starts_[&item_.front()]);
    for (const BasicBlock* block : order) {
      build_.SetInsertPoint(starts_[block]);
      for (const Instruction& original : drop_end(*block))
        if (!isa<NoAliasScopeDeclInst>(original))
          for (ValueToValueMapTy& map : values_) copy(original, map);
      leave(*block, one_by_one);
    }
  }

private:
  void copy(const Instruction& original, ValueToValueMapTy& map) {
    Instruction* made = build_.Insert(original.clone());
    if (auto* phi = dyn_cast<PHINode>(made))
      for (unsigned i = 0; i < phi->getNumIncomingValues(); ++i)
        phi->setIncomingBlock(i, ends_[phi->getIncomingBlock(i)]);
    RemapInstruction(
        made, map,
        static_cast<RemapFlags>(unsigned{RF_NoModuleLevelChanges} | unsigned{RF_IgnoreMissingLocals}));
    drop_alias_scopes(*made);
    if (const DebugLoc& line = original.getDebugLoc())
      made->setDebugLoc(DebugLoc::replaceInlinedAtSubprogram(line, *entry_.getSubprogram(),
                                                             build_.getContext(), inlined_at_));
    map[&original] = made;
  }

  void leave(const BasicBlock& block, BasicBlock& one_by_one) {
    const auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    if (!branch) {
      build_.CreateRetVoid();
    } else if (branch->isUnconditional()) {
      build_.CreateBr(starts_[branch->getSuccessor(0)]);
    } else {
      Value* taken = MapValue(branch->getCondition(), values_.front());
      Value* differ = build_.getFalse();
      for (ValueToValueMapTy& map : drop_begin(values_))
        differ = build_.CreateOr(build_.CreateXor(MapValue(branch->getCondition(), map), taken), differ);
      auto* agreed = BasicBlock::Create(build_.getContext(), "", &entry_);
      build_.CreateCondBr(differ, &one_by_one, agreed);
      build_.SetInsertPoint(agreed);
      build_.CreateCondBr(taken, starts_[branch->getSuccessor(0)], starts_[branch->getSuccessor(1)]);
    }
    ends_[&block] = build_.GetInsertBlock();
  }

  builder& build_;
  Function& entry_;
  Function& item_;
  std::vector<ValueToValueMapTy> values_; // for each item
  DenseMap<const BasicBlock*, BasicBlock*> starts_, ends_;
  DenseMap<const MDNode*, MDNode*> inlined_at_;
};

} // namespace

bool gains_from_interleaving(Function& item) {
  if (item.getInstructionCount() > most_instructions_of_wide_item) return false;
  bool loads_narrowly = false;
  SmallPtrSet<const BasicBlock*, 8> passed;
  SmallPtrSet<const BasicBlock*, 8> after_store;
  SmallPtrSet<const Value*, 32> from_memory;
  for (const BasicBlock* block : ReversePostOrderTraversal<Function*>(&item)) {
    passed.insert(block);
    for (const Instruction& instruction : *block) {
      if (orders_memory(instruction) || isa<AllocaInst, MemIntrinsic>(instruction)) return false;
      if (isa<StoreInst>(instruction)) after_store.insert(block);
      if (const auto* load = dyn_cast<LoadInst>(&instruction);
          load && getUnderlyingObject(load->getPointerOperand()) != item.getArg(0)) {
        loads_narrowly |=
            item.getParent()->getDataLayout().getTypeStoreSize(load->getType()) <= sizeof(double);
        from_memory.insert(load);
      }
      if (any_of(instruction.operand_values(), [&](const Value* each) { return from_memory.contains(each); }))
        from_memory.insert(&instruction);
    }
    // Where the data decides, the items of a thread would seldom agree.
    if (from_memory.contains(block->getTerminator())) return false;
    // Items that disagree at a branch start again, which they can only do before their first store.
    const bool has_stored = after_store.contains(block);
    if (!isa<BranchInst, ReturnInst>(block->getTerminator()) || (has_stored && has_choice(*block)))
      return false;
    for (const BasicBlock* next : successors(block)) {
      if (passed.contains(next)) return false;
      if (has_stored) after_store.insert(next);
    }
  }
  return loads_narrowly;
}

Function* with_group_as_parameter(Function& body) {
  constexpr StringLiteral group_registers[] = {"llvm.nvvm.read.ptx.sreg.ctaid.x",
                                               "llvm.nvvm.read.ptx.sreg.nctaid.x"};
  const auto shows_block = [&](const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    StringRef name = callee_name(instruction);
    if (is_contained(group_registers, name)) return instruction.getFunction() != &body;
    if (name.consume_front("llvm.nvvm.read.ptx.sreg."))
      return !is_contained<StringRef>({"tid", "ntid", "ctaid", "nctaid", "laneid"}, name.split('.').first);
    return (call && call->isInlineAsm()) || any_of(instruction.operand_values(), [](const Value* operand) {
             return isa<Constant>(operand) && mentions_local_memory(*cast<Constant>(operand));
           });
  };
  for (Function* function : reached_functions(body))
    if (any_of(instructions(*function), shows_block)) return nullptr;

  builder build(body.getContext());
  Function* item = Function::Create(
      FunctionType::get(build.getVoidTy(), {build.getPtrTy(), build.getInt32Ty(), build.getInt32Ty()}, false),
      GlobalValue::InternalLinkage, "", body.getParent());
  ValueToValueMapTy copies;
  copies[body.getArg(0)] = item->getArg(0);
  SmallVector<ReturnInst*> returns;
  CloneFunctionInto(item, &body, copies, CloneFunctionChangeType::LocalChangesOnly, returns);
  for (const auto& [index, source] : enumerate(group_registers))
    for (CallInst* call : calls_to(*item, source)) replace_instruction(*call, item->getArg(1 + index));
  return item;
}

void run_interleaved(builder& build, Function& item, ArrayRef<SmallVector<Value*>> arguments,
                     BasicBlock& one_by_one) {
  interleaver(build, item, arguments).write(one_by_one);
}

} // namespace sheaf::compiler::cuda
