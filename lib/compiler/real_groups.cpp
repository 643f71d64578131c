#include "compiler/real_groups.hpp"

#include "compiler/builtins.hpp"
#include "compiler/group_scope.hpp"
#include "compiler/group_variables.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

// In bytes. More would leave room for few groups on a compute unit.
constexpr std::uint64_t most_group_memory = std::uint64_t{48} * 1024;

SmallVector<CallInst*> tests_of_form(Function& function) {
  SmallVector<CallInst*> tests = calls_to(function, builtin::has);
  erase_if(tests, [](const CallInst* test) {
    return enum_argument<sycl::detail::device_feature>(*test, 0) != sycl::detail::device_feature::real_groups;
  });
  return tests;
}

void choose_form(Function& function, bool is_real) {
  const SmallVector<CallInst*> tests = tests_of_form(function);
  for (CallInst* test : tests) replace_instruction(*test, ConstantInt::getBool(test->getContext(), is_real));
  // A speculated store could undo another item's.
  if (!tests.empty())
    run_passes(function, nullptr, "instsimplify,simplifycfg<no-speculate-blocks>,instsimplify,adce");
}

bool is_own_position(const Instruction& instruction) {
  return is_contained({builtin::local_id, builtin::lane_id}, callee_name(instruction));
}

// Whether the result is not given by the operands.
bool has_own_result(const Instruction& instruction) {
  return isa<PHINode>(instruction) || instruction.mayReadOrWriteMemory();
}

// Threads share no registers, so what an item works out must stay in its scope.
bool stays_with_items(const Instruction& source, const item_scopes& scopes) {
  const bool is_position = is_own_position(source);
  SmallSetVector<const Instruction*, 16> values;
  values.insert(&source);
  for (std::size_t next = 0; next < values.size(); ++next)
    for (const User* user : values[next]->users()) {
      const auto* instruction = cast<Instruction>(user);
      const CallInst* scope = scopes.scope_of(*instruction);
      if (is_dead_end(*instruction->getParent())) continue;
      if (scope && (is_position || scope == scopes.scope_of(source))) {
        if (!has_own_result(*instruction)) values.insert(instruction); // else it is a source itself
      } else if (is_position && !has_own_result(*instruction) && !instruction->isTerminator()) {
        values.insert(instruction);
      } else {
        return false;
      }
    }
  return true;
}

// A guess, which follows only the nearest branches.
bool seems_same_for_all_items(const Value& value, const item_scopes& scopes, const DominatorTree& order) {
  SmallSetVector<const Value*, 16> inputs;
  const auto add_operands = [&](const User& user) {
    inputs.insert(user.value_op_begin(), user.value_op_end());
  };
  inputs.insert(&value);
  for (std::size_t next = 0; next < inputs.size();) { // `inputs` grows meanwhile
    const auto* instruction = dyn_cast<Instruction>(inputs[next++]);
    if (!instruction) continue;
    if (is_own_position(*instruction)) return false;
    if (isa<AllocaInst>(instruction))
      for (const Use* use : uses_of_address(*instruction))
        if (writes_through(*use) || !is_plain_access(*use)) add_operands(*use->getUser());
    if (!scopes.scope_of(*instruction) && has_own_result(*instruction)) continue;
    if (isa<PHINode>(instruction)) {
      const BasicBlock* block = instruction->getParent();
      add_operands(*block->getTerminator());
      add_operands(*order.getNode(block)->getIDom()->getBlock()->getTerminator());
      for (const BasicBlock* before : predecessors(block)) add_operands(*before->getTerminator());
    } else if (instruction->isAtomic() || (has_own_result(*instruction) && !isa<LoadInst>(instruction))) {
      return false;
    }
    add_operands(*instruction);
  }
  return true;
}

// As in `sum += x`, by every item. That is a data race, but it has a plain meaning while items take turns.
bool has_evident_race(Function& kernel, const item_scopes& scopes) {
  const DominatorTree order(kernel);
  const LoopInfo loops(order);
  DenseMap<const CallInst*, const BasicBlock*> ends;
  for (const CallInst* end : calls_to(kernel, builtin::end_items))
    ends[scopes.scope_of(*end)] = end->getParent();
  const auto is_run_by_all = [&](const Instruction& instruction) {
    const BasicBlock* block = instruction.getParent();
    for (const Loop* loop = loops.getLoopFor(block); loop && scopes.scope_of(loop->getHeader()->front());
         block = loop->getHeader(), loop = loop->getParentLoop())
      if (loop->getLoopLatch() && !order.dominates(block, loop->getLoopLatch())) return false;
    const BasicBlock* end = ends.lookup(scopes.scope_of(instruction));
    return !end || order.dominates(block, end);
  };
  return any_of(instructions(kernel), [&](const Instruction& instruction) {
    const auto* store = dyn_cast<StoreInst>(&instruction);
    const auto* value = store ? dyn_cast<Instruction>(store->getValueOperand()) : nullptr;
    return value && !store->isAtomic() && scopes.scope_of(*value) && is_run_by_all(*store) &&
           !isa<AllocaInst>(getUnderlyingObject(store->getPointerOperand(), 0)) &&
           seems_same_for_all_items(*store->getPointerOperand(), scopes, order);
  });
}

bool can_run_side_by_side(Function& kernel, const item_scopes& scopes) {
  const auto is_in_the_way = [&](const Instruction& instruction) {
    const StringRef callee = callee_name(instruction);
    if (waits_for_other_items(callee) ||
        is_contained({builtin::sub_group_reduce, builtin::group_count_if}, callee))
      return true;
    const bool is_source =
        is_own_position(instruction) || (scopes.scope_of(instruction) && has_own_result(instruction));
    return is_source && !stays_with_items(instruction, scopes);
  };
  // A function that stays a call has only the first form, and each thread has its own captures.
  return none_of(instructions(kernel), is_in_the_way) &&
         all_of(reached_functions(kernel),
                [](Function* function) { return tests_of_form(*function).empty(); }) &&
         none_of(uses_of_address(*kernel.getArg(0)), [](const Use* use) { return writes_through(*use); });
}

// The header uses only the first slot in this form.
bool keep_one_slot(AllocaInst& variable, const item_scopes& scopes) {
  if (!is_private_memory(variable.getAllocatedType()) ||
      !all_of(uses_of_address(variable), [&](const Use* use) {
        const auto& user = *cast<Instruction>(use->getUser());
        return user.isLifetimeStartOrEnd() || (is_plain_access(*use) && scopes.scope_of(user));
      }))
    return false;
  auto* record = cast<StructType>(variable.getAllocatedType());
  const StructLayout& layout = *variable.getDataLayout().getStructLayout(record);
  const std::uint64_t slots = layout.getElementOffset(record->getNumElements() - 1);
  erase_lifetime_marks(variable);
  variable.setAllocatedType(ArrayType::get(Type::getInt8Ty(variable.getContext()),
                                           slots + (layout.getSizeInBytes() - slots) / abi::max_group_size));
  return true;
}

// Whether each thread can keep a copy, which will mostly end in registers. They all make the same changes.
bool can_be_repeated(const AllocaInst& variable, const item_scopes& scopes) {
  constexpr std::uint64_t most_bytes = 256;
  const auto is_by_all_threads = [&](const Use* use) {
    const auto& user = *cast<Instruction>(use->getUser());
    SmallVector<const Value*> objects;
    if (writes_through(*use)) getUnderlyingObjects(use->get(), objects, nullptr, 0);
    return objects.size() < 2 && !user.isAtomic() && !user.isVolatile();
  };
  return variable.getAllocationSize(variable.getDataLayout()) <= most_bytes && !scopes.may_change(variable) &&
         all_of(uses_of_address(variable), is_by_all_threads);
}

// Leaves on the stack only what each thread has for itself.
bool place_variables(Function& kernel, const item_scopes& scopes) {
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : instructions(kernel))
    if (auto* variable = dyn_cast<AllocaInst>(&instruction)) variables.push_back(variable);
  for (AllocaInst* variable : variables) {
    if (!variable->isStaticAlloca()) return false;
    if (holds_private_memory(variable->getAllocatedType())) {
      if (!keep_one_slot(*variable, scopes)) return false;
      continue;
    }
    SmallPtrSet<const CallInst*, 2> users;
    for (const User* user : variable->users())
      if (!is_dead_end(*cast<Instruction>(user)->getParent()))
        users.insert(scopes.scope_of(*cast<Instruction>(user)));
    if (!is_group_variable(*variable)) {
      if (users.size() < 2 && !users.contains(nullptr)) continue;
      // The optimiser was not told that items share it.
      if (scopes.may_change(*variable)) return false;
    }
    if (!can_be_repeated(*variable, scopes)) move_to_local_memory(*variable);
  }
  return true;
}

bool make_real_group(Function& kernel, unsigned dimensions) {
  choose_form(kernel, true);
  const std::optional<item_scopes> scopes = item_scopes::find(kernel);
  if (!scopes || scopes->empty() || !can_run_side_by_side(kernel, *scopes) ||
      !place_variables(kernel, *scopes))
    return false;
  // Placing the variables has replaced instructions.
  const std::optional<item_scopes> placed = item_scopes::find(kernel);
  if (!placed || has_evident_race(kernel, *placed)) return false;
  share_group_scope(kernel, *placed, dimensions);
  return lay_out_static_arrays(kernel, 16).size <= most_group_memory;
}

} // namespace

Error compile_with_real_groups(Module& module, container::part& part, const target& device) {
  const std::size_t kernels = part.kernels.size();
  container::part extended = part;
  std::vector<std::uint32_t> originals;
  for (std::uint32_t index = 0; index < kernels; ++index) {
    container::kernel kernel = part.kernels[index];
    Function& original = *module.getFunction(kernel.symbol);
    if (kernel.kind != abi::kernel_kind::nd_range || calls_to(original, builtin::begin_items).empty())
      continue;
    original.addFnAttr(one_thread_a_group);
    if (!device.runs_real_groups()) continue;
    ValueToValueMapTy copies;
    Function* copy = CloneFunction(&original, copies);
    copy->removeFnAttr(one_thread_a_group);
    if (!make_real_group(*copy, kernel.dimensions)) {
      copy->eraseFromParent();
      continue;
    }
    // Still a mangled name, so that tools can show it.
    const auto [before, after] = original.getName().split("12group_kernel");
    copy->setName(before + "17real_group_kernel" + after);
    kernel.symbol = copy->getName();
    extended.kernels.push_back(std::move(kernel));
    originals.push_back(index);
  }
  for (Function& function : module) {
    erase_item_marks(function);
    choose_form(function, false);
  }

  if (Error error = device.compile(module, extended)) return error;
  for (container::image& image : drop_begin(extended.images, part.images.size())) {
    for (const auto& [extra, original] : enumerate(originals))
      if ((image.entries[kernels + extra].flags & abi::entry_runs_one_item) == 0) // else one thread is faster
        image.real_groups.push_back(
            {original, extended.kernels[kernels + extra].symbol, image.entries[kernels + extra]});
    image.entries.resize(kernels);
    if (!image.items.empty()) image.items.resize(kernels);
  }
  extended.kernels.resize(kernels);
  part = std::move(extended);
  return Error::success();
}

} // namespace sheaf::compiler
