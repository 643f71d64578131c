#include "compiler/cuda/lower.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/ValueTracking.h>

namespace sheaf::compiler::cuda {

using namespace llvm;

namespace {

// Private and local memory are no part of what a read-only load reads.
bool may_be_global(const Value* address) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(address, objects, nullptr, 0);
  return any_of(objects, [](const Value* object) {
    return !isa<AllocaInst>(object) && object->getType()->getPointerAddressSpace() != shared_space;
  });
}

bool may_write_global_memory(const Instruction& instruction) {
  if (const auto* store = dyn_cast<StoreInst>(&instruction)) return may_be_global(store->getPointerOperand());
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) return may_be_global(instruction.getOperand(0));
  if (const auto* write = dyn_cast<MemIntrinsic>(&instruction)) return may_be_global(write->getRawDest());
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (!call || call->onlyReadsMemory() || call->isLifetimeStartOrEnd() ||
      call->onlyAccessesInaccessibleMemory())
    return false;
  return !callee_name(*call).starts_with("llvm.nvvm.bar");
}

bool lists(const Instruction& instruction, unsigned kind, const Metadata* scope) {
  const MDNode* scopes = instruction.getMetadata(kind);
  return scopes && is_contained(scopes->operands(), scope);
}

// What restrict promises holds for one call of its function. That is the whole kernel if the call happens
// once and holds all the writes; and it speaks for all items if they pass the same captured pointer.
class restrict_analysis {
public:
  explicit restrict_analysis(Function& kernel) : kernel_(kernel) {
    for (auto blocks = scc_begin(&kernel); !blocks.isAtEnd(); ++blocks)
      for (BasicBlock* block : *blocks)
        for (Instruction& instruction : *block) {
          if (may_write_global_memory(instruction)) writes_.push_back(&instruction);
          if (const auto* start = dyn_cast<NoAliasScopeDeclInst>(&instruction); start && !blocks.hasCycle())
            single_scopes_.push_back(start->getScopeList()->getOperand(0));
        }
  }

  [[nodiscard]] bool is_never_written(const LoadInst& load) const {
    const auto* pointer = dyn_cast<LoadInst>(getUnderlyingObject(load.getPointerOperand(), 0));
    if (!load.isSimple() || !pointer ||
        getUnderlyingObject(pointer->getPointerOperand()) != kernel_.getArg(0))
      return false;
    return any_of(single_scopes_, [&](const Metadata* scope) {
      return lists(load, LLVMContext::MD_alias_scope, scope) &&
             all_of(writes_, [&](const Instruction* write) {
               return lists(*write, LLVMContext::MD_noalias, scope) && !is_through(*write, pointer);
             });
    });
  }

  // The instructions that may run after a write.
  [[nodiscard]] DenseSet<const Instruction*> after_writes() const {
    DenseSet<const Instruction*> reached;
    SmallVector<const Instruction*> pending(writes_);
    const auto reach = [&](const Instruction* next) {
      if (reached.insert(next).second) pending.push_back(next);
    };
    while (!pending.empty()) {
      const Instruction* last = pending.pop_back_val();
      if (!last->isTerminator())
        reach(last->getNextNode());
      else
        for (const BasicBlock* next : successors(last)) reach(&next->front());
    }
    return reached;
  }

private:
  // One item's input may be another's output where both are parts of one array.
  static bool is_through(const Instruction& write, const Value* pointer) {
    return any_of(write.operand_values(), [&](const Value* operand) {
      SmallVector<const Value*> objects;
      if (operand->getType()->isPointerTy()) getUnderlyingObjects(operand, objects, nullptr, 0);
      return is_contained(objects, pointer);
    });
  }

  Function& kernel_;
  SmallVector<const Instruction*> writes_;
  SmallVector<const Metadata*> single_scopes_;
};

} // namespace

bool mark_read_only_loads(Function& kernel) {
  const restrict_analysis analysis(kernel);
  SmallVector<LoadInst*> loads;
  for (Instruction& instruction : instructions(kernel))
    if (auto* load = dyn_cast<LoadInst>(&instruction); load && analysis.is_never_written(*load))
      loads.push_back(load);
  if (loads.empty()) return false;
  const auto late = analysis.after_writes();
  if (none_of(loads, [&](const LoadInst* load) { return late.contains(load); })) return false;
  for (LoadInst* load : loads)
    load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(kernel.getContext(), {}));
  return true;
}

} // namespace sheaf::compiler::cuda
