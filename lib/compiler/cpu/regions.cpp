#include "compiler/cpu/regions.hpp"

#include "compiler/optimisations.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/Local.h>

namespace sheaf::compiler::cpu {

using namespace llvm;

namespace {

constexpr std::uint64_t items_alignment = 64;
// An address that is recomputed from ids after a barrier, and not stored, stays visible to the vectoriser.
// This bounds the length of such a computation.
constexpr unsigned most_recomputed_instructions = 48;

BasicBlock* block_of_use(const Use& use) {
  auto* user = cast<Instruction>(use.getUser());
  const auto* phi = dyn_cast<PHINode>(user);
  return phi ? phi->getIncomingBlock(use) : user->getParent();
}

class cutter {
public:
  cutter(Function& kernel, bool diverges)
      : kernel_(kernel), layout_(kernel.getParent()->getDataLayout()), diverges_(diverges) {}

  cut_kernel cut() {
    cut_.regions.push_back({&kernel_.getEntryBlock(), barrier_kind::group, {}, {}});
    split_at_barriers();
    if (cut_.regions.size() > 1) {
      for_each(instructions(kernel_), drop_alias_scopes);
      move_private_arrays();
      if (is_enabled(optimisation::recomputation)) recompute_cheap_values();
      carry_values();
    }
    for (region& part : cut_.regions) collect_blocks(part);
    return std::move(cut_);
  }

private:
  void split_at_barriers() {
    SmallVector<Instruction*> barriers;
    for (Instruction& instruction : instructions(kernel_))
      if (is_barrier(instruction)) barriers.push_back(&instruction);
    for (Instruction* barrier : barriers) {
      BasicBlock* start = barrier->getParent()->splitBasicBlock(barrier);
      cut_.region_starting_at[start] = cut_.regions.size();
      cut_.regions.push_back({start, barrier_kind_of(*barrier), {}, {}});
      if (barrier_kind_of(*barrier) == barrier_kind::group) after_group_barriers_.insert(start);
      barrier->eraseFromParent();
    }
  }

  std::uint64_t reserve(std::uint64_t size, Align alignment) {
    const std::uint64_t offset = alignTo(cut_.private_memory, alignment);
    cut_.private_memory = offset + size;
    return offset;
  }

  // Gives each item its own copy of the private arrays. One on the stack would be overwritten by the next
  // item before the first had passed its barrier.
  void move_private_arrays() {
    SmallVector<AllocaInst*> arrays;
    for (Instruction& instruction : make_early_inc_range(instructions(kernel_))) {
      if (instruction.isLifetimeStartOrEnd())
        instruction.eraseFromParent();
      else if (auto* array = dyn_cast<AllocaInst>(&instruction))
        arrays.push_back(array);
    }
    for (AllocaInst* array : arrays) {
      builder build(array);
      const std::uint64_t size =
          alignTo(array->getAllocationSize(layout_)->getFixedValue(), array->getAlign());
      Value* all = private_array(build, reserve(size, array->getAlign()));
      Value* offset = build.CreateNUWMul(linear_local_id(build), build.getInt64(size));
      replace_instruction(*array, build.CreateInBoundsGEP(build.getInt8Ty(), all, offset));
    }
  }

  // The regions at whose start `value` is live on the way to `uses`.
  template <class Uses> SmallVector<std::size_t> live_at(const Instruction& value, Uses&& uses) const {
    SmallVector<std::size_t> regions;
    SmallPtrSet<const BasicBlock*, 16> seen{value.getParent()};
    SmallVector<const BasicBlock*> pending;
    for (const Use& use : uses) pending.push_back(block_of_use(use));
    while (!pending.empty()) {
      const BasicBlock* block = pending.pop_back_val();
      if (!seen.insert(block).second) continue;
      if (const auto start = cut_.region_starting_at.find(block); start != cut_.region_starting_at.end())
        regions.push_back(start->second);
      append_range(pending, predecessors(block));
    }
    return regions;
  }

  // Whether running the instruction again, wherever its result is used, gives the same result.
  [[nodiscard]] bool is_repeatable(const Instruction& instruction) const {
    if (const auto* load = dyn_cast<LoadInst>(&instruction))
      return load->hasMetadata(LLVMContext::MD_invariant_load) ||
             (load->isSimple() && getUnderlyingObject(load->getPointerOperand()) == kernel_.getArg(0));
    if (const auto* call = dyn_cast<CallInst>(&instruction))
      return (!call->getCalledFunction() || call->getCalledFunction()->isDeclaration()) &&
             !orders_memory(instruction) && !instruction.mayReadOrWriteMemory() &&
             !instruction.getType()->isFPOrFPVectorTy();
    return isa<BinaryOperator, CastInst, CmpInst, GetElementPtrInst, SelectInst>(instruction) &&
           !instruction.getType()->isFPOrFPVectorTy();
  }

  // Adds the instructions that give `value` from ids, arguments and uniform values, operands first.
  bool find_recipe(Instruction& value, const uniformity& analysis, SmallSetVector<Instruction*, 16>& recipe,
                   unsigned depth = 0) const {
    if (recipe.contains(&value)) return true;
    if (!is_repeatable(value)) return !analysis.varies(value);
    if (depth + recipe.size() >= most_recomputed_instructions) return !analysis.varies(value);
    for (Value* operand : value.operand_values())
      if (auto* source = dyn_cast<Instruction>(operand);
          source && !find_recipe(*source, analysis, recipe, depth + 1))
        return false;
    recipe.insert(&value);
    return true;
  }

  void recompute_cheap_values() {
    const uniformity analysis(kernel_, after_group_barriers_);
    // All recipes are found first, since the analysis does not know the copies.
    SmallVector<std::pair<Instruction*, SmallSetVector<Instruction*, 16>>, 0> recipes;
    for (Instruction& value : instructions(kernel_))
      if (SmallSetVector<Instruction*, 16> recipe; is_repeatable(value) &&
                                                   !live_at(value, value.uses()).empty() &&
                                                   find_recipe(value, analysis, recipe))
        recipes.emplace_back(&value, std::move(recipe));

    SmallVector<std::pair<Use*, Value*>> replacements;
    for (const auto& [value, recipe] : recipes) {
      DenseMap<BasicBlock*, Value*> in_block;
      for (Use* use : to_vector(make_pointer_range(value->uses()))) {
        if (live_at(*value, ArrayRef(use, 1)).empty()) continue;
        BasicBlock* block = block_of_use(*use);
        if (!in_block.contains(block)) in_block[block] = repeat(recipe.getArrayRef(), *block);
        replacements.emplace_back(use, in_block[block]);
      }
    }
    for (const auto& [use, copy] : replacements) use->set(copy);

    SmallVector<WeakTrackingVH> unused;
    for (const auto& [value, recipe] : recipes) unused.emplace_back(value);
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused);
  }

  static Value* repeat(ArrayRef<Instruction*> recipe, BasicBlock& block) {
    builder build(&block, block.getFirstInsertionPt());
    DenseMap<Value*, Value*> copies;
    for (Instruction* original : recipe) {
      Instruction* copy = build.Insert(original->clone());
      for (Use& operand : copy->operands())
        if (Value* earlier = copies.lookup(operand)) operand.set(earlier);
      copies[original] = copy;
    }
    return copies[recipe.back()];
  }

  void carry_values() {
    const uniformity analysis(kernel_, after_group_barriers_);
    const bool keeps_all = diverges_ || !is_enabled(optimisation::uniform_values);
    SmallVector<Instruction*> carried;
    for (Instruction& value : instructions(kernel_)) {
      const SmallVector<std::size_t> regions = live_at(value, value.uses());
      if (regions.empty()) continue;
      for (const std::size_t index : regions) cut_.regions[index].live_values.push_back(carried.size());
      carried.push_back(&value);
      carried_value& place = cut_.values.emplace_back();
      if (Type* type = stored_type(value.getType()); keeps_all || analysis.varies(value))
        place.private_offset = reserve(layout_.getTypeAllocSize(type), layout_.getABITypeAlign(type));
    }
    for (const auto& [value, place] : zip(carried, cut_.values)) place.slot = DemoteRegToStack(*value);
  }

  void collect_blocks(region& part) const {
    part.blocks.insert(part.start);
    for (std::size_t next = 0; next < part.blocks.size(); ++next)
      for (BasicBlock* block : successors(part.blocks[next]))
        if (!cut_.region_starting_at.contains(block)) part.blocks.insert(block);
  }

  Function& kernel_;
  const DataLayout& layout_;
  bool diverges_;
  uniformity::block_set after_group_barriers_;
  cut_kernel cut_;
};

} // namespace

Type* stored_type(Type* type) { return type->isIntegerTy(1) ? Type::getInt8Ty(type->getContext()) : type; }

Value* private_array(builder& build, std::uint64_t offset) {
  Value* work = current_work(build);
  Value* items = build.getInt64(1);
  for (unsigned axis = 0; axis < abi::axes; ++axis)
    items = build.CreateNUWMul(items, group_size(build, work, axis));
  Value* length =
      build.CreateAnd(build.CreateNUWAdd(items, build.getInt64(items_alignment - 1)), ~(items_alignment - 1));
  Value* base = work_pointer(build, work, offsetof(abi::cpu_work, private_memory));
  return build.CreateInBoundsGEP(build.getInt8Ty(), base, build.CreateNUWMul(length, build.getInt64(offset)));
}

cut_kernel cut_at_barriers(Function& kernel, bool diverges) { return cutter(kernel, diverges).cut(); }

} // namespace sheaf::compiler::cpu
