// A GPU's lanes run in step, and much code counts on that: a lane reads local memory that another has just
// written, with no barrier between. That is a race by the specification, but its users expect it to work. The
// CPU runs one item after another, so such code gets lane steps, at which an item lets the others catch up.
#include "compiler/builtins.hpp"
#include "compiler/cpu/lower.hpp"
#include "compiler/cpu/uniformity.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>

namespace sheaf::compiler::cpu {

using namespace llvm;

namespace {

struct local_access {
  const Value* address;
  // The static arrays that it may lie in. Null stands for the memory of all local accessors.
  SmallVector<const Value*, 1> arrays;
};

std::optional<local_access> local_access_at(const Value* address) {
  local_access access{address, {}};
  SmallVector<const Value*> objects;
  getUnderlyingObjects(address, objects, nullptr, 0);
  for (const Value* object : objects)
    if (callee_name(*object) == builtin::local_memory)
      access.arrays.push_back(nullptr);
    else if (callee_name(*object) == builtin::static_local_memory)
      access.arrays.push_back(object);
  return access.arrays.empty() ? std::nullopt : std::optional(access);
}

const Value* written_address(const Instruction& instruction) {
  if (const auto* store = dyn_cast<StoreInst>(&instruction)) return store->getPointerOperand();
  if (isa<AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(instruction)) return instruction.getOperand(0);
  return nullptr;
}

const Value* plainly_read_address(const Instruction& instruction) {
  if (const auto* load = dyn_cast<LoadInst>(&instruction))
    return load->isSimple() ? load->getPointerOperand() : nullptr;
  const auto* copy = dyn_cast<MemTransferInst>(&instruction);
  return copy ? copy->getRawSource() : nullptr;
}

void add_step_before(Instruction& instruction) {
  builder build(&instruction);
  call_by_name(build, lane_step, build.getVoidTy())->getCalledFunction()->setConvergent();
}

// Finds the reads that may want what another lane has written since the last barrier.
class unordered_reads {
public:
  explicit unordered_reads(Function& kernel) : kernel_(kernel) {
    for (const Instruction& instruction : instructions(kernel))
      if (const Value* address = written_address(instruction))
        if (auto access = local_access_at(address)) writes_.try_emplace(&instruction, std::move(*access));
  }

  // Returns whether there were any.
  bool add_steps() {
    if (writes_.empty()) return false;
    for (Instruction& instruction : instructions(kernel_))
      if (const Value* address = plainly_read_address(instruction))
        if (const auto read = local_access_at(address); read && follows_write(instruction, *read, nullptr))
          add_step_before(cheapest_place(instruction, *read));
    return shape_.has_value();
  }

private:
  struct control_flow {
    explicit control_flow(Function& kernel) : dominators(kernel), loops(dominators), analysis(kernel) {}

    DominatorTree dominators;
    LoopInfo loops;
    uniformity analysis;
  };

  // An item that updates an element reads and writes through one pointer, and wants only its own value.
  [[nodiscard]] bool may_write_for(const Instruction& instruction, const local_access& read) const {
    const auto write = writes_.find(&instruction);
    return write != writes_.end() && write->second.address != read.address &&
           any_of(read.arrays, [&](const Value* array) { return is_contained(write->second.arrays, array); });
  }

  // Whether such a write reaches `reader` with no barrier on the way, if there were a step before `step`.
  [[nodiscard]] bool follows_write(const Instruction& reader, const local_access& read,
                                   const Instruction* step) const {
    SmallPtrSet<const BasicBlock*, 16> seen;
    SmallVector<const Instruction*> pending{&reader};
    while (!pending.empty()) {
      const Instruction* at = pending.pop_back_val();
      while (at != step && !is_barrier(*at) && at->getPrevNode()) {
        at = at->getPrevNode();
        if (may_write_for(*at, read)) return true;
      }
      if (at == step || is_barrier(*at)) continue;
      for (const BasicBlock* block : predecessors(at->getParent()))
        if (seen.insert(block).second) pending.push_back(block->getTerminator());
    }
    return false;
  }

  // A step that all items take together keeps the kernel's loops over items, and one outside the source's
  // loops is taken less often.
  Instruction& cheapest_place(Instruction& reader, const local_access& read) {
    if (!shape_) shape_.emplace(kernel_);
    const auto cost = [&](const Instruction& place) {
      return std::pair(shape_->analysis.diverges(*place.getParent()),
                       shape_->loops.getLoopDepth(place.getParent()));
    };
    Instruction* best = &reader;
    const DomTreeNode* node = shape_->dominators.getNode(reader.getParent());
    while (node && (node = node->getIDom())) {
      Instruction* end = node->getBlock()->getTerminator();
      if (cost(*end) >= cost(*best)) continue;
      if (follows_write(reader, read, end)) break;
      best = end;
    }
    return *best;
  }

  Function& kernel_;
  DenseMap<const Instruction*, local_access> writes_;
  std::optional<control_flow> shape_; // made for the first step; steps add no blocks
};

bool may_decide_a_branch(const Instruction& instruction) {
  SmallSetVector<const Value*, 16> results;
  results.insert(&instruction);
  for (std::size_t next = 0; next < results.size(); ++next)
    for (const User* user : results[next]->users()) {
      if (isa<BranchInst, SwitchInst, ReturnInst>(user)) return true;
      results.insert(user);
    }
  return false;
}

// A lane may now pause while it holds a lock, so one that spins must pause too.
void add_steps_to_spins(Function& function) {
  for (auto blocks = scc_begin(&function); !blocks.isAtEnd(); ++blocks) {
    if (!blocks.hasCycle()) continue;
    for (BasicBlock* block : *blocks)
      for (Instruction& instruction : *block)
        if ((instruction.isAtomic() || instruction.isVolatile()) && may_decide_a_branch(instruction))
          add_step_before(instruction);
  }
}

} // namespace

void step_at_volatile_accesses(Module& module) {
  for (Instruction* access : all_instructions(module))
    if (isa<LoadInst, StoreInst>(access) && access->isVolatile() &&
        local_access_at(getLoadStorePointerOperand(access)))
      add_step_before(*access);
}

void step_between_writes_and_reads(Function& kernel, const StringSet<>& imports) {
  // Another function may spin where no step can be added.
  const auto may_spin = [&](const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    const Function* callee = call ? call->getCalledFunction() : nullptr;
    return callee && (callee->isDeclaration() ? may_pause(*call, imports) : !is_silent_call(*call));
  };
  if (any_of(instructions(kernel), may_spin)) return;
  if (unordered_reads(kernel).add_steps()) add_steps_to_spins(kernel);
}

} // namespace sheaf::compiler::cpu
