// Without AVX-512's registers for masks, the back end packs a mask into bytes to combine it with another or
// to take it out of its block, and unpacks it for each use. As whole elements, all ones or all zeros, it is
// used as it is.
#include "compiler/cpu/wide/levels.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace sheaf::compiler::cpu::wide {

using namespace llvm;

namespace {

bool is_mask(const Value& value) {
  return value.getType()->isVectorTy() && value.getType()->isIntOrIntVectorTy(1);
}

bool combines_masks(const Instruction& instruction) {
  return is_mask(instruction) &&
         (instruction.isBitwiseLogicOp() || isa<SelectInst, FreezeInst, PHINode>(instruction));
}

class mask_rewriter {
public:
  explicit mask_rewriter(Function& function) {
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function))
      for (Instruction& instruction : *block) {
        if (is_mask(instruction)) masks_.push_back(&instruction);
        if (!isa<FCmpInst, SelectInst>(instruction) || !instruction.getType()->isVectorTy()) continue;
        const Type* element = instruction.getOperand(1)->getType()->getScalarType();
        lead_of_doubles_ += element->isDoubleTy() ? 1 : element->isFloatTy() ? -1 : 0;
      }
  }

  void run() {
    for (Instruction* mask : masks_) elements_[mask] = rewrite(*mask);
    for (Instruction* mask : masks_)
      if (auto* phi = dyn_cast<PHINode>(mask))
        for (const auto& [value, from] : zip(phi->incoming_values(), phi->blocks())) {
          builder build(from->getTerminator());
          auto* whole = cast<PHINode>(elements_.at(phi));
          const int earlier = whole->getBasicBlockIndex(from);
          whole->addIncoming(earlier < 0 ? elements_of(build, value) : whole->getIncomingValue(earlier),
                             from);
        }
    for (Instruction* mask : masks_)
      for (Use* use : to_vector(make_pointer_range(mask->uses()))) {
        auto* user = cast<Instruction>(use->getUser());
        const bool is_direct = !combines_masks(*mask) && user->getParent() == mask->getParent();
        if (!is_direct && !combines_masks(*user)) use->set(builder(user).CreateIsNeg(elements_.at(mask)));
      }
    for (Instruction* mask : masks_)
      if (combines_masks(*mask)) replace_instruction(*mask, PoisonValue::get(mask->getType()));
  }

private:
  [[nodiscard]] Type* elements_type(const Value& mask) const {
    const bool fits_doubles = cast<FixedVectorType>(mask.getType())->getNumElements() <= 8;
    return mask.getType()->getWithNewBitWidth(fits_doubles && lead_of_doubles_ > 0 ? 64 : 32);
  }

  Value* elements_of(builder& build, Value* mask) const {
    Value* known = elements_.lookup(mask);
    return known ? known : build.CreateSExt(mask, elements_type(*mask));
  }

  Value* rewrite(Instruction& mask) const {
    Type* type = elements_type(mask);
    if (auto* phi = dyn_cast<PHINode>(&mask))
      return builder(phi).CreatePHI(type, phi->getNumIncomingValues());
    builder build(mask.getNextNode());
    if (Value* same = getSplatValue(&mask); same && isa<ShuffleVectorInst>(mask))
      return build.CreateVectorSplat(cast<VectorType>(type)->getElementCount(),
                                     build.CreateSExt(same, type->getScalarType()));
    if (!combines_masks(mask)) return build.CreateSExt(&mask, type);
    const auto operand = [&](unsigned index) { return elements_of(build, mask.getOperand(index)); };
    // A frozen element need not be all ones or all zeros, but only its sign is ever read.
    if (isa<FreezeInst>(mask)) return build.CreateFreeze(operand(0));
    Value* second = operand(1);
    if (!isa<SelectInst>(mask)) return build.CreateNAryOp(mask.getOpcode(), {operand(0), second});
    Value* third = operand(2);
    if (!is_mask(*mask.getOperand(0))) return build.CreateSelect(mask.getOperand(0), second, third);
    Value* first = operand(0);
    // The arm that a lane does not choose may be poison.
    const auto settled = [&](Value* arm) {
      return isGuaranteedNotToBePoison(arm) ? arm : build.CreateFreeze(arm);
    };
    Value* chosen = build.CreateAnd(first, settled(second));
    return build.CreateOr(chosen, build.CreateAnd(build.CreateNot(first), settled(third)));
  }

  SmallVector<Instruction*> masks_; // each after those that it is made of, unless it is a phi
  DenseMap<const Value*, Value*> elements_;
  int lead_of_doubles_ = 0;
};

} // namespace

void keep_masks_as_elements(Function& function) {
  removeUnreachableBlocks(function);
  mask_rewriter(function).run();
}

} // namespace sheaf::compiler::cpu::wide
