// The scalar side of a linear or likely value: its base, and the flag that says whether the lanes follow it.
#include "compiler/cpu/wide/lanes.hpp"
#include "compiler/cpu/wide/operations.hpp"

#include <llvm/IR/PatternMatch.h>

namespace sheaf::compiler::cpu::wide {

using namespace llvm;

namespace {

class base_writer {
public:
  base_writer(value_table& values, Instruction& instruction)
      : values_(values), build_(values.build), instruction_(instruction),
        rule_(values.plan.derivation_of(instruction)) {}

  forms write() {
    if (callee_name(instruction_) == lane_query) return {build_.getInt64(0)};
    if (rule_.test == doubt::choice) return choose();
    Value* base = write_base();
    if (values_.plan.shape_of(instruction_).form == shape::linear) return {base};
    Value* holds = own_test();
    for (Value* operand : instruction_.operand_values())
      holds = build_.CreateAnd(holds, values_.flag(operand));
    return {base, holds};
  }

private:
  [[nodiscard]] shape shape_at(unsigned index) const {
    return values_.plan.shape_of(*instruction_.getOperand(index));
  }
  Value* base_at(unsigned index) { return values_.base(instruction_.getOperand(index)); }
  // From the subject's first lane to its last.
  [[nodiscard]] std::int64_t span() const {
    return shape_at(rule_.subject).stride * (values_.plan.width - 1);
  }
  Value* plus_span(Value* first) {
    return build_.CreateAdd(first, ConstantInt::getSigned(first->getType(), span()));
  }

  // Lane 0 may not be running, so what the source promises of its items need not hold of the base.
  Value* write_base() {
    const auto is_uniform = [&](const Value* value) { return values_.plan.shape_of(*value).is_uniform(); };
    const auto copy = [&] {
      return insert_copy(build_, instruction_, [&](Value* operand) { return values_.base(operand); });
    };
    if (all_of(instruction_.operand_values(), is_uniform)) return copy();
    if (rule_.test == doubt::clamp) return base_at(rule_.subject);
    if (rule_.test == doubt::quotient) {
      const bool is_quotient = is_contained({Instruction::UDiv, Instruction::SDiv}, instruction_.getOpcode());
      Value* first = base_at(0);
      return build_.CreateBinOp(is_quotient ? Instruction::UDiv : Instruction::URem, first, base_at(1));
    }
    if (const auto* join = dyn_cast<PossiblyDisjointInst>(&instruction_); join && join->isDisjoint()) {
      Value* first = base_at(0);
      return build_.CreateAdd(first, base_at(1));
    }
    // The next three keep a lane's number constant, and with it the sources of most shuffles.
    if (const APInt* kept = nullptr;
        PatternMatch::match(&instruction_,
                            PatternMatch::m_And(PatternMatch::m_Value(), PatternMatch::m_APInt(kept))) &&
        kept->getActiveBits() <= shape_at(0).zeros)
      return Constant::getNullValue(instruction_.getType());
    if (const auto* conversion = dyn_cast<CastInst>(&instruction_))
      return build_.CreateCast(conversion->getOpcode(), base_at(0), instruction_.getType());
    if (isa<BinaryOperator>(instruction_)) {
      Value* first = base_at(0);
      return build_.CreateNAryOp(instruction_.getOpcode(), {first, base_at(1)});
    }
    Instruction* base = copy();
    base->dropPoisonGeneratingAnnotations();
    return base;
  }

  Value* does_not_wrap(bool is_signed) {
    Value* first = base_at(rule_.subject);
    const unsigned bits = first->getType()->getIntegerBitWidth();
    const APInt limit = span() >= 0 ? is_signed ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits)
                        : is_signed ? APInt::getSignedMinValue(bits)
                                    : APInt::getMinValue(bits);
    const auto order = span() >= 0 ? CmpInst::ICMP_ULE : CmpInst::ICMP_UGE;
    return build_.CreateICmp(is_signed ? ICmpInst::getSignedPredicate(order) : order, first,
                             build_.getInt(limit - APInt(bits, span(), true)));
  }

  Value* own_test() {
    Value* holds = unfrozen_test();
    return isa<Constant>(holds) && !isa<UndefValue>(holds) ? holds : build_.CreateFreeze(holds);
  }

  Value* unfrozen_test() {
    switch (rule_.test) {
    case doubt::signed_wrap: return does_not_wrap(true);
    case doubt::unsigned_wrap: return does_not_wrap(false);
    case doubt::carry: {
      Value* low =
          build_.getInt(APInt::getLowBitsSet(instruction_.getType()->getIntegerBitWidth(), rule_.bits));
      return build_.CreateICmpULE(plus_span(build_.CreateAnd(base_at(0), low)), low);
    }
    case doubt::quotient: {
      // While nothing is negative, signed and unsigned divisions agree, and no sum here wraps.
      Value* first = base_at(0);
      Value* divisor = base_at(1);
      Value* fits = build_.CreateICmpULT(plus_span(build_.CreateURem(first, divisor)), divisor);
      Value* signs = build_.CreateOr({first, plus_span(first), divisor});
      return build_.CreateAnd(fits, build_.CreateIsNotNeg(signs));
    }
    case doubt::clamp: {
      const auto& extreme = cast<MinMaxIntrinsic>(instruction_);
      Value* first = base_at(rule_.subject);
      Value* holds = does_not_wrap(extreme.isSigned());
      for (Value* end : {first, plus_span(first)}) {
        Value* stays = build_.CreateICmp(CmpInst::getNonStrictPredicate(extreme.getPredicate()), end,
                                         base_at(1 - rule_.subject));
        holds = build_.CreateAnd(holds, stays);
      }
      return holds;
    }
    default: return build_.getTrue();
    }
  }

  forms choose() {
    Value* condition = build_.CreateFreeze(values_.lanes(instruction_.getOperand(0)));
    forms chosen{nullptr, build_.getFalse()};
    for (const unsigned arm : {1U, 2U}) {
      if (shape_at(arm).stride != rule_.result.stride) continue;
      Value* strays = build_.CreateAnd(values_.mask, arm == 1 ? build_.CreateNot(condition) : condition);
      Value* agree = build_.CreateNot(any_lane(build_, strays));
      chosen.base = chosen.base ? build_.CreateSelect(agree, base_at(arm), chosen.base) : base_at(arm);
      chosen.flag = build_.CreateSelect(agree, values_.flag(instruction_.getOperand(arm)), chosen.flag);
    }
    return chosen;
  }

  value_table& values_;
  builder& build_;
  Instruction& instruction_;
  derivation rule_;
};

} // namespace

forms write_base_and_flag(value_table& values, Instruction& instruction) {
  return base_writer(values, instruction).write();
}

} // namespace sheaf::compiler::cpu::wide
