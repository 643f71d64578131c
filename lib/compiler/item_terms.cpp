#include "compiler/item_terms.hpp"

#include "compiler/builtins.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

namespace sheaf::compiler {

using namespace llvm;
using abi::term_kind;

namespace {

bool has_effect(const Instruction& instruction) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  if (intrinsic && intrinsic->isAssumeLikeIntrinsic()) return false;
  const Value* written = isa<StoreInst>(instruction)      ? instruction.getOperand(1)
                         : isa<MemIntrinsic>(instruction) ? instruction.getOperand(0)
                                                          : nullptr;
  return written ? !isa<AllocaInst>(getUnderlyingObject(written)) : instruction.mayWriteToMemory();
}

bool only_returns(const BasicBlock* block) {
  constexpr unsigned longest_way = 4;
  for (unsigned step = 0; step < longest_way && block && none_of(*block, has_effect); ++step) {
    if (isa<ReturnInst>(block->getTerminator())) return true;
    block = block->getSingleSuccessor();
  }
  return false;
}

bool differs_by_item(const SCEV* formula) {
  return SCEVExprContains(formula, [](const SCEV* part) {
    const auto* unknown = dyn_cast<SCEVUnknown>(part);
    const auto position = unknown ? position_term(*unknown->getValue()) : std::nullopt;
    return position &&
           is_contained({term_kind::coordinate, term_kind::local_id, term_kind::group_id}, position->kind);
  });
}

// A quotient or a remainder of an index. Hardly any launch could prove it linear, and a kernel that is known
// to be scattered may still join others in one work-group.
bool wraps_or_rounds(const SCEV* formula, ScalarEvolution& evolution) {
  constexpr unsigned fewest_index_bits = 28;
  if (const auto* quotient = dyn_cast<SCEVUDivExpr>(formula)) {
    const auto* divisor = dyn_cast<SCEVConstant>(quotient->getRHS());
    const bool is_exact = divisor && divisor->getAPInt().isPowerOf2() &&
                          evolution.getMinTrailingZeros(quotient->getLHS()) >= divisor->getAPInt().logBase2();
    return !is_exact && differs_by_item(formula);
  }
  return evolution.getTypeSizeInBits(formula->getType()) < fewest_index_bits && differs_by_item(formula);
}

} // namespace

std::optional<std::uint64_t> capture_offset(const Value& value) {
  const auto* load = dyn_cast<LoadInst>(&value);
  std::int64_t offset = 0;
  if (!load || GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, load->getDataLayout()) !=
                   load->getFunction()->getArg(0))
    return std::nullopt;
  return offset >= 0 ? std::optional<std::uint64_t>(offset) : std::nullopt;
}

std::optional<abi::item_term> position_term(const Value& value) {
  const auto term = [](term_kind kind, std::uint64_t axis) { return abi::item_term{kind, 64, 0, 0, axis}; };
  // A range kernel's entry takes the block, three coordinates and three sizes.
  if (const auto* parameter = dyn_cast<Argument>(&value); parameter && parameter->getArgNo() > 0)
    return term(parameter->getArgNo() <= abi::axes ? term_kind::coordinate : term_kind::range_size,
                (parameter->getArgNo() - 1) % abi::axes);
  constexpr std::pair<StringLiteral, term_kind> queries[] = {
      {builtin::item_coordinate, term_kind::coordinate},
      {builtin::local_id, term_kind::local_id},
      {builtin::group_id, term_kind::group_id},
      {builtin::local_size, term_kind::local_size},
      {builtin::group_count, term_kind::group_count}};
  for (const auto& [name, kind] : queries)
    if (callee_name(value) == name)
      if (const auto axis = constant_argument(cast<CallInst>(value), 0); axis && *axis < abi::axes)
        return term(kind, *axis);
  return std::nullopt;
}

term_writer::term_writer(Function& item, container::item_summary& summary)
    : item_(item), summary_(summary), library_(Triple(item.getParent()->getTargetTriple())), calls_(library_),
      dominators_(item), loops_(dominators_), assumptions_(item),
      evolution_(item, calls_, assumptions_, dominators_, loops_) {}

std::optional<std::uint32_t> term_writer::add(Value* value) {
  return evolution_.isSCEVable(value->getType()) ? add(evolution_.getSCEV(value)) : std::nullopt;
}

std::optional<std::uint32_t> term_writer::add(const SCEV* formula) {
  if (const auto found = known_.find(formula); found != known_.end()) return found->second;
  const std::uint64_t bits = evolution_.getTypeSizeInBits(formula->getType());
  const auto index =
      bits <= 64 && !wraps_or_rounds(formula, evolution_) ? add_new(formula, bits) : std::nullopt;
  return known_[formula] = index;
}

std::optional<std::uint32_t> term_writer::add_new(const SCEV* formula, std::uint32_t bits) {
  if (const auto* constant = dyn_cast<SCEVConstant>(formula))
    return append({term_kind::constant, bits, 0, 0, constant->getAPInt().getZExtValue()});
  if (const auto* unknown = dyn_cast<SCEVUnknown>(formula)) {
    if (const auto offset = capture_offset(*unknown->getValue()); offset && bits % 8 == 0)
      return append({term_kind::capture, bits, 0, 0, *offset});
    const auto position = position_term(*unknown->getValue());
    return position ? std::optional(append(*position)) : std::nullopt;
  }

  constexpr std::pair<SCEVTypes, term_kind> operations[] = {{scAddExpr, term_kind::add},
                                                            {scMulExpr, term_kind::multiply},
                                                            {scUDivExpr, term_kind::divide},
                                                            {scTruncate, term_kind::truncate},
                                                            {scZeroExtend, term_kind::zero_extend},
                                                            {scSignExtend, term_kind::sign_extend},
                                                            {scPtrToInt, term_kind::truncate}};
  const auto* operation =
      find_if(operations, [&](const auto& each) { return each.first == formula->getSCEVType(); });
  auto result = operation != std::end(operations) ? add(formula->operands().front()) : std::nullopt;
  if (result && formula->operands().size() == 1) return append({operation->second, bits, *result, 0, 0});
  for (const SCEV* operand : result ? formula->operands().drop_front() : ArrayRef<const SCEV*>()) {
    const auto right = add(operand);
    if (!right || !result) return std::nullopt;
    result = append({operation->second, bits, *result, *right, 0});
  }
  return result;
}

std::uint32_t term_writer::append(const abi::item_term& term) {
  summary_.terms.push_back(term);
  return static_cast<std::uint32_t>(summary_.terms.size() - 1);
}

// Returns whether the bounds now say all that `condition == wanted` does.
bool term_writer::add_tests(Value* condition, bool wanted) {
  using namespace PatternMatch;
  Value* first = nullptr;
  Value* second = nullptr;
  if (match(condition, m_Not(m_Value(first)))) return add_tests(first, !wanted);
  if (wanted ? match(condition, m_LogicalAnd(m_Value(first), m_Value(second)))
             : match(condition, m_LogicalOr(m_Value(first), m_Value(second))))
    return add_tests(first, wanted) && add_tests(second, wanted);

  const auto* comparison = dyn_cast<ICmpInst>(condition);
  if (!comparison || comparison->isEquality()) return false;
  const CmpInst::Predicate holds = wanted ? comparison->getPredicate() : comparison->getInversePredicate();
  const bool ascends = ICmpInst::isLT(holds) || ICmpInst::isLE(holds);
  const auto lesser = add(comparison->getOperand(ascends ? 0 : 1));
  const auto greater = add(comparison->getOperand(ascends ? 1 : 0));
  if (!lesser || !greater) return false;
  summary_.bounds.push_back({*lesser, *greater,
                             (CmpInst::isSigned(holds) ? abi::bound_is_signed : 0U) |
                                 (CmpInst::isStrictPredicate(holds) ? abi::bound_is_strict : 0U)});
  return true;
}

SmallVector<BasicBlock*> term_writer::add_bounds() {
  SmallVector<BasicBlock*> way{&item_.getEntryBlock()};
  while (none_of(*way.back(), has_effect)) {
    const auto* branch = dyn_cast<BranchInst>(way.back()->getTerminator());
    if (!branch) break;
    const unsigned onward = branch->isConditional() && only_returns(branch->getSuccessor(0)) ? 1 : 0;
    if (!branch->getSuccessor(onward)->getSinglePredecessor()) break;
    if (branch->isConditional() &&
        (!only_returns(branch->getSuccessor(1 - onward)) || !add_tests(branch->getCondition(), onward == 0)))
      break;
    way.push_back(branch->getSuccessor(onward));
  }
  return way;
}

} // namespace sheaf::compiler
