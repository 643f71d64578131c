#include "compiler/group_scope.hpp"

#include "compiler/builtins.hpp"
#include "compiler/group_variables.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

// What happens to the memory that a group's threads have in common.
enum shared_access : unsigned { all_read = 1, all_write = 2, leader_reads = 4, leader_writes = 8 };

bool needs_barrier(unsigned before, unsigned after) {
  const auto disturbs = [](unsigned one, unsigned other) {
    return ((one & all_write) != 0 && other != 0) ||
           ((one & leader_writes) != 0 && (other & (all_read | all_write)) != 0);
  };
  return disturbs(before, after) || disturbs(after, before);
}

bool is_common_memory(const Value* address) {
  if (!address->getType()->isPointerTy()) return false;
  SmallVector<const Value*> objects;
  getUnderlyingObjects(address, objects, nullptr, 0);
  return any_of(objects, [](const Value* object) {
    const auto* table = dyn_cast<GlobalVariable>(object);
    return !isa<AllocaInst, Argument>(object) && !(table && table->isConstant());
  });
}

// If every thread ran the instruction.
unsigned accesses_of(const Instruction& instruction) {
  const auto through = [](const Value* address, unsigned kind) {
    return is_common_memory(address) ? kind : 0;
  };
  if (is_dead_end(*instruction.getParent())) return 0;
  if (instruction.isAtomic() || instruction.isVolatile()) return all_read | all_write;
  if (const Value* address = getLoadStorePointerOperand(&instruction))
    return through(address, isa<LoadInst>(instruction) ? all_read : all_write);
  if (const auto* block = dyn_cast<MemIntrinsic>(&instruction))
    return through(block->getRawDest(), all_write) | through(block->getArgOperand(1), all_read);

  const StringRef callee = callee_name(instruction);
  if (is_maths_function(callee))
    return any_of(cast<CallInst>(instruction).args(), is_common_memory) ? all_write : 0U;
  if (isAssumeLikeIntrinsic(&instruction) ||
      is_contained({builtin::static_local_memory, builtin::begin_items, builtin::end_items}, callee))
    return 0;
  // What only the target knows may differ from thread to thread.
  const auto* call = dyn_cast<CallInst>(&instruction);
  const bool is_opaque =
      call && (!call->getCalledFunction() || call->getCalledFunction()->isTargetIntrinsic());
  return is_opaque || instruction.mayReadOrWriteMemory() || instruction.mayHaveSideEffects()
             ? all_read | all_write
             : 0U;
}

class scope_writer {
public:
  scope_writer(Function& kernel, const item_scopes& scopes) : kernel_(kernel), scopes_(scopes) {
    SmallVector<Instruction*> reads;
    for (Instruction& instruction : instructions(kernel)) {
      const unsigned accesses = accesses_of(instruction);
      if (accesses == 0) continue;
      if (const CallInst* scope = scopes.scope_of(instruction))
        steps_[scope] |= accesses;
      else if ((accesses & all_write) != 0)
        leader_only_.insert(&instruction);
      else
        reads.push_back(&instruction);
    }
    for (Instruction* change : to_vector(leader_only_)) {
      steps_[change] = leader_writes;
      if (!serves_leader_alone(*change)) reads.push_back(broadcast(*change));
    }
    for (Instruction* read : reads)
      steps_[read] = isa<LoadInst>(read) && serves_leader_alone(*read) ? leader_reads : all_read;
  }

  void add_barriers() {
    for (CallInst* end : calls_to(kernel_, builtin::end_items))
      if (steps_.contains(scopes_.scope_of(*end))) barriers_.insert(end);
    // The accesses since the last barrier, on any path. These sets only grow, and barriers stay.
    DenseMap<const BasicBlock*, unsigned> at_start{{&kernel_.getEntryBlock(), 0}};
    SetVector<BasicBlock*> pending;
    pending.insert(&kernel_.getEntryBlock());
    while (!pending.empty()) {
      BasicBlock* block = pending.pop_back_val();
      const unsigned open = walk(*block, at_start.lookup(block));
      for (BasicBlock* next : successors(block)) {
        const auto [known, is_new] = at_start.try_emplace(next, 0);
        if (is_new || (open & ~known->second) != 0) pending.insert(next);
        known->second |= open;
      }
    }
    for (Instruction* place : barriers_) {
      builder build(place);
      call_by_name(build, builtin::group_barrier, build.getVoidTy())->getCalledFunction()->setConvergent();
    }
  }

  // The other threads get zero for a result. They use it only for what they skip too.
  void keep_changes_to_leader(unsigned dimensions) {
    builder build(&*kernel_.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Value* is_leader = build.getTrue();
    for (unsigned axis = 0; axis < dimensions; ++axis) {
      CallInst* id = call_by_name(build, builtin::local_id, build.getInt64Ty(), build.getInt32(axis));
      describe_effects(*id->getCalledFunction());
      is_leader = build.CreateAnd(build.CreateIsNull(id), is_leader);
    }
    for (Instruction* change : leader_only_) {
      BasicBlock* before = change->getParent();
      Instruction* end = SplitBlockAndInsertIfThen(is_leader, change, false);
      build.SetInsertPoint(change->getNextNode());
      change->moveBefore(*end->getParent(), end->getIterator());
      if (change->use_empty()) continue;
      PHINode* result = build.CreatePHI(change->getType(), 2);
      change->replaceAllUsesWith(result);
      result->addIncoming(change, change->getParent());
      result->addIncoming(Constant::getNullValue(change->getType()), before);
    }
  }

private:
  // Whether the other threads may hold any value instead.
  bool serves_leader_alone(Instruction& source) const {
    SmallSetVector<Instruction*, 16> values;
    values.insert(&source);
    for (std::size_t next = 0; next < values.size(); ++next)
      for (User* user : values[next]->users()) {
        auto* instruction = cast<Instruction>(user);
        if (leader_only_.contains(instruction)) continue;
        const bool is_harmless = isa<PHINode>(instruction) || (!isa<LoadInst, CallInst>(instruction) &&
                                                               isSafeToSpeculativelyExecute(instruction));
        if (!is_harmless || scopes_.scope_of(*instruction)) return false;
        values.insert(instruction);
      }
    return true;
  }

  // Passes the leader's result through local memory. Returns the load.
  Instruction* broadcast(Instruction& change) {
    const DataLayout& layout = kernel_.getDataLayout();
    Type* type = change.getType();
    Value* cell = add_local_variable(kernel_, layout.getTypeAllocSize(type), layout.getABITypeAlign(type));
    builder build(change.getNextNode());
    LoadInst* load = build.CreateLoad(type, cell);
    change.replaceAllUsesWith(load);
    build.SetInsertPoint(load);
    leader_only_.insert(build.CreateStore(&change, cell)); // one step with the change
    return load;
  }

  unsigned walk(BasicBlock& block, unsigned open) {
    for (Instruction& instruction : block) {
      const unsigned accesses = steps_.lookup(&instruction);
      if (needs_barrier(open, accesses)) barriers_.insert(&instruction);
      open = (barriers_.contains(&instruction) ? 0 : open) | accesses;
    }
    return open;
  }

  Function& kernel_;
  const item_scopes& scopes_;
  // The accesses of each instruction at group scope, and of each whole item scope under its first call.
  DenseMap<const Instruction*, unsigned> steps_;
  SetVector<Instruction*> leader_only_;
  SetVector<Instruction*> barriers_; // each stands before its instruction
};

} // namespace

void share_group_scope(Function& kernel, const item_scopes& scopes, unsigned dimensions) {
  scope_writer writer(kernel, scopes);
  writer.add_barriers();
  writer.keep_changes_to_leader(dimensions);
}

} // namespace sheaf::compiler
