#include "compiler/cpu/wide/shapes.hpp"

#include "compiler/cpu/wide/lanes.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

namespace sheaf::compiler::cpu::wide {

using namespace llvm;

namespace {

constexpr unsigned address_bits = 64;
// Small enough that neither a sum of two strides nor the span of all lanes overflows.
constexpr std::int64_t largest_stride = std::int64_t{1} << 48;

class deriver {
public:
  deriver(const Instruction& instruction, unsigned width, function_ref<shape(const Value&)> shape_of)
      : instruction_(instruction), layout_(instruction.getDataLayout()), width_(width), shape_of_(shape_of) {}

  [[nodiscard]] derivation derive() const {
    const StringRef callee = callee_name(instruction_);
    if (callee == lane_query) return {{shape::linear, 1, address_bits}};
    if (callee == lane_vote || (callee == lane_read && operand(1).is_uniform())) return {uniform_shape};
    if (orders_memory(instruction_) || isa<MemIntrinsic>(instruction_)) return {};
    if (every_operand(&shape::is_uniform)) return {uniform_shape};
    if (const auto* test = dyn_cast<ICmpInst>(&instruction_)) return compare(*test);
    if (bits_of(instruction_) < 8 || bits_of(instruction_) > address_bits) return {};
    if (isa<SelectInst>(instruction_)) return choose();
    if (!every_operand(&shape::has_base)) return {};

    derivation found = by_operation();
    if (found.result.has_base() && (found.test != doubt::none || !every_operand(is_certain)))
      found.result.form = shape::likely;
    if (found.result.has_base() && !every_operand([](const shape& value) { return !value.rests_on_divisor; }))
      found.result.rests_on_divisor = true;
    return found;
  }

private:
  static bool is_certain(const shape& value) { return value.form == shape::linear; }
  static unsigned bits_of(const Value& value) {
    const Type* type = value.getType();
    return type->isPointerTy() ? address_bits : type->isIntegerTy() ? type->getIntegerBitWidth() : 0;
  }

  [[nodiscard]] shape operand(unsigned index) const { return shape_of_(*instruction_.getOperand(index)); }
  template <class Test> [[nodiscard]] bool every_operand(Test test) const {
    return all_of(instruction_.operand_values(),
                  [&](const Value* value) { return std::invoke(test, shape_of_(*value)); });
  }
  [[nodiscard]] unsigned zeros_of(unsigned index) const {
    return operand(index).is_uniform()
               ? computeKnownBits(instruction_.getOperand(index), layout_).countMinTrailingZeros()
               : operand(index).zeros;
  }
  [[nodiscard]] const APInt* constant() const {
    const auto* number = dyn_cast<ConstantInt>(instruction_.getOperand(1));
    return number ? &number->getValue() : nullptr;
  }
  // Whether the first and the last lane of an operand are less than 2^bits apart.
  [[nodiscard]] bool spans_less_than(unsigned bits, unsigned index = 0) const {
    return static_cast<unsigned>(
               llvm::bit_width<std::uint64_t>(std::abs(operand(index).stride) * (width_ - 1))) <= bits;
  }

  [[nodiscard]] derivation with_stride(std::int64_t stride, unsigned zeros = 0) const {
    stride = SignExtend64(stride, bits_of(instruction_));
    if (stride < -largest_stride || stride > largest_stride) return {};
    return {{shape::linear, stride, std::min(zeros, address_bits)}};
  }
  [[nodiscard]] derivation scaled(std::int64_t factor) const {
    std::int64_t stride = 0;
    if (MulOverflow(operand(0).stride, factor, stride) != 0) return {};
    return with_stride(stride, zeros_of(0) + countr_zero(static_cast<std::uint64_t>(factor)));
  }

  // `found` holds unless the lanes of operand 0 cross a multiple of 2^bits, which an aligned base rules out.
  [[nodiscard]] derivation unless_crossing(derivation found, doubt test, unsigned bits) const {
    if (!found.result.has_base() || !spans_less_than(bits)) return {};
    if (operand(0).stride >= 0 && spans_less_than(std::min(bits, zeros_of(0)))) return found;
    return {found.result, test, bits};
  }
  [[nodiscard]] derivation unless_wrapping(derivation found, bool is_signed) const {
    return unless_crossing(found, is_signed ? doubt::signed_wrap : doubt::unsigned_wrap,
                           bits_of(*instruction_.getOperand(0)) - 1);
  }

  [[nodiscard]] derivation by_operation() const {
    if (const auto* address = dyn_cast<GetElementPtrInst>(&instruction_)) return offset(*address);
    for (const unsigned subject : {0U, 1U})
      if (isa<MinMaxIntrinsic>(instruction_) && operand(1 - subject).is_uniform() &&
          spans_less_than(bits_of(instruction_) - 1, subject))
        return {{shape::likely, operand(subject).stride}, doubt::clamp, 0, subject};
    if (!isa<BinaryOperator, CastInst, FreezeInst>(instruction_) || bits_of(*instruction_.getOperand(0)) == 0)
      return {};
    const std::int64_t stride = operand(0).stride;
    if (instruction_.isIntDivRem()) return divide();
    if (every_operand([](const shape& value) { return value.stride == 0; })) return with_stride(0);

    switch (instruction_.getOpcode()) {
    case Instruction::Or:
      if (!cast<PossiblyDisjointInst>(instruction_).isDisjoint()) return {};
      [[fallthrough]];
    case Instruction::Add: return with_stride(stride + operand(1).stride, std::min(zeros_of(0), zeros_of(1)));
    case Instruction::Sub: return with_stride(stride - operand(1).stride, std::min(zeros_of(0), zeros_of(1)));
    case Instruction::Xor: return constant() && constant()->isAllOnes() ? with_stride(-stride) : derivation();
    case Instruction::Mul: return constant() ? scaled(constant()->getSExtValue()) : derivation();
    case Instruction::Shl:
    case Instruction::LShr:
    case Instruction::AShr: return shift();
    case Instruction::And: return keep_bits();
    case Instruction::Trunc:
    case Instruction::PtrToInt:
    case Instruction::Freeze: return with_stride(stride, zeros_of(0));
    case Instruction::IntToPtr:
    case Instruction::ZExt: return unless_wrapping(with_stride(stride, zeros_of(0)), false);
    case Instruction::SExt: return unless_wrapping(with_stride(stride, zeros_of(0)), true);
    default: return {};
    }
  }

  [[nodiscard]] derivation offset(const GetElementPtrInst& address) const {
    std::int64_t stride = operand(0).stride;
    for (auto step = gep_type_begin(address); step != gep_type_end(address); ++step) {
      const std::int64_t index = shape_of_(*step.getOperand()).stride;
      if (index == 0) continue;
      const auto size = static_cast<std::int64_t>(step.getSequentialElementStride(layout_).getFixedValue());
      std::int64_t bytes = 0;
      if (bits_of(*step.getOperand()) != address_bits || MulOverflow(index, size, bytes) != 0 ||
          AddOverflow(stride, bytes, stride) != 0)
        return {};
    }
    return with_stride(stride);
  }

  [[nodiscard]] derivation shift() const {
    if (!constant() || constant()->uge(bits_of(instruction_) - 1)) return {};
    const auto bits = static_cast<unsigned>(constant()->getZExtValue());
    const std::int64_t factor = std::int64_t{1} << bits;
    if (instruction_.getOpcode() == Instruction::Shl) return scaled(factor);
    if (operand(0).stride % factor != 0) return unless_crossing(with_stride(0), doubt::carry, bits);
    return unless_wrapping(with_stride(operand(0).stride / factor, std::max(zeros_of(0), bits) - bits),
                           instruction_.getOpcode() == Instruction::AShr);
  }

  // The bits in which the lanes differ must be all kept or all cleared.
  [[nodiscard]] derivation keep_bits() const {
    if (!constant() || constant()->isZero() || constant()->isAllOnes()) return {};
    if (const unsigned kept = constant()->countr_one(); kept > 0)
      return unless_crossing(with_stride(operand(0).stride, zeros_of(0)), doubt::carry, kept);
    return unless_crossing(with_stride(0), doubt::carry, constant()->countr_zero());
  }

  // As in `local_id < 32`: the limit cannot fall among lanes that lie between two of its possible values.
  [[nodiscard]] derivation compare(const ICmpInst& test) const {
    const unsigned id = operand(0).is_uniform() ? 1 : 0;
    if (!test.isRelational() || !test.getOperand(0)->getType()->isIntegerTy() || !is_certain(operand(id)) ||
        operand(id).stride < 0 || !operand(1 - id).is_uniform())
      return {};
    const KnownBits limit = computeKnownBits(test.getOperand(1 - id), layout_);
    const CmpInst::Predicate order = id == 0 ? test.getPredicate() : test.getSwappedPredicate();
    const bool is_first_of_run = ICmpInst::isLT(order) || ICmpInst::isGE(order);
    const unsigned bits = is_first_of_run ? limit.countMinTrailingZeros() : limit.countMinTrailingOnes();
    return spans_less_than(std::min({bits, zeros_of(id), limit.getBitWidth() - 1}), id)
               ? derivation{uniform_shape}
               : derivation();
  }

  // As in the row and the column of a linear id.
  [[nodiscard]] derivation divide() const {
    const std::int64_t stride = operand(0).stride;
    if (!operand(1).is_uniform() || stride < 0 || stride > 1 || (constant() && constant()->ult(width_)))
      return {};
    const bool is_quotient = is_contained({Instruction::UDiv, Instruction::SDiv}, instruction_.getOpcode());
    return {{shape::likely, is_quotient ? 0 : stride, 0, !constant()}, doubt::quotient};
  }

  // Lanes that disagree are mostly at an edge, as in `x == 0 ? last : x - 1`.
  [[nodiscard]] derivation choose() const {
    if (operand(0).is_uniform()) return {either(operand(1), operand(2))};
    if (!operand(1).has_base() || !operand(2).has_base()) return {};
    const std::int64_t stride = operand(1).stride != 0 ? operand(1).stride : operand(2).stride;
    return stride == 0 ? derivation() : derivation{{shape::likely, stride}, doubt::choice};
  }

  const Instruction& instruction_;
  const DataLayout& layout_;
  unsigned width_;
  function_ref<shape(const Value&)> shape_of_;
};

} // namespace

shape either(const shape& first, const shape& second) {
  if (first.form == shape::unknown) return second;
  if (second.form == shape::unknown) return first;
  if (!first.has_base() || !second.has_base() || first.stride != second.stride) return {};
  return {std::max(first.form, second.form), first.stride, std::min(first.zeros, second.zeros),
          first.rests_on_divisor || second.rests_on_divisor};
}

derivation derive(const Instruction& instruction, unsigned width,
                  function_ref<shape(const Value&)> shape_of) {
  return deriver(instruction, width, shape_of).derive();
}

} // namespace sheaf::compiler::cpu::wide
