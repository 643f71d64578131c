// A variant must give the bits that its kernel gives, whatever ptxas learns of its values.
#include "compiler/cuda/lower.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Support/Regex.h>

namespace sheaf::compiler::cuda {

using namespace llvm;

namespace {

bool is_approximate(const Instruction& instruction) {
  const StringRef callee = callee_name(instruction);
  if (const auto* call = dyn_cast<CallInst>(&instruction); call && call->hasFnAttr(approximates)) return true;
  if (callee.starts_with("llvm.nvvm.")) return callee.contains(".approx") || callee.contains(".div.full");
  return isa<FPMathOperator>(instruction) && instruction.hasApproxFunc() &&
         (instruction.getOpcode() == Instruction::FDiv || callee.starts_with("llvm.sqrt.") ||
          callee.starts_with("llvm.tanh."));
}

// The values that ptxas can never take for constants: those from memory, and captured floating-point ones.
class unknown_values {
public:
  explicit unknown_values(Function& function) {
    for (const Instruction& each : instructions(function)) unknown_.insert(&each);
    for (bool has_changed = true; std::exchange(has_changed, false);)
      for (const Instruction& each : instructions(function))
        if (contains(&each) && !stays_unknown(each)) has_changed = unknown_.erase(&each);
  }

  bool contains(const Value* value) const { return unknown_.contains(value); }

private:
  static bool reads_capture(const Value* value) {
    const auto* load = dyn_cast<LoadInst>(value);
    return load && isa<Argument>(getUnderlyingObject(load->getPointerOperand()));
  }

  [[nodiscard]] bool stays_unknown(const Instruction& each) const {
    const auto is_unknown = [&](const Value* operand) { return contains(operand); };
    if (const auto* load = dyn_cast<LoadInst>(&each))
      return reads_capture(load) ? load->getType()->isFloatTy() || load->getType()->isDoubleTy()
                                 : !isa<AllocaInst>(getUnderlyingObject(load->getPointerOperand()));
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(each)) return true;
    if (isa<PHINode>(each)) return all_of(each.operand_values(), is_unknown);
    if (const auto* choice = dyn_cast<SelectInst>(&each))
      return contains(choice->getCondition()) ||
             (contains(choice->getTrueValue()) && contains(choice->getFalseValue()));
    if (isa<BitCastInst>(each) && reads_capture(each.getOperand(0))) return false;
    const auto* call = dyn_cast<CallInst>(&each);
    if (call && !isa<IntrinsicInst>(call)) return false;
    if (callee_name(each).starts_with("llvm.nvvm.shfl")) return contains(each.getOperand(1));
    // A product of floats with zero is no constant, as one of integers is.
    return any_of(each.operand_values(), is_unknown) &&
           (isa<FPMathOperator>(each) || all_of(each.operand_values(), [&](const Value* operand) {
              return isa<Constant>(operand) || contains(operand);
            }));
  }

  DenseSet<const Value*> unknown_;
};

void hide(Use& operand) {
  builder build(cast<Instruction>(operand.getUser()));
  Value* size = inline_ptx(build, "mov.u32 $0, %dynamic_smem_size;", "=r", build.getInt32Ty(), {},
                           ptx_effects::solitary());
  Type* type = operand->getType();
  Type* bits = build.getIntNTy(type->getPrimitiveSizeInBits().getFixedValue());
  Value* zero = build.CreateZExtOrTrunc(build.CreateLShr(size, 31), bits);
  operand = build.CreateBitCast(build.CreateXor(build.CreateBitCast(operand, bits), zero), type);
}

} // namespace

std::string with_explicit_roundings(StringRef ptx) {
  static const Regex unrounded("^(\\.ftz)?(\\.sat)?\\.b?f[0-9]");
  std::string text;
  for (StringRef line : split(ptx, '\n')) {
    for (const StringRef name : {"\tadd", "\tsub", "\tmul"})
      if (line.starts_with(name) && line.contains('f') && unrounded.match(line.drop_front(name.size()))) {
        text += (name + ".rn").str();
        line = line.drop_front(name.size());
      }
    text += line;
    text += '\n';
  }
  text.pop_back();
  return text;
}

bool has_own_arithmetic(Function& kernel) {
  for (Function* function : reached_functions(kernel))
    for (const Instruction& instruction : instructions(*function)) {
      const auto* call = dyn_cast<CallInst>(&instruction);
      if (!call || !call->isInlineAsm()) continue;
      const StringRef text = cast<InlineAsm>(call->getCalledOperand())->getAsmString();
      if (any_of(std::array{"f16", "f32", "f64"}, [&](StringRef type) { return text.contains(type); }))
        return true;
    }
  return false;
}

bool keep_approximations_on_card(Module& module) {
  bool hides_all = true;
  for (Function& function : module) {
    if (none_of(instructions(function), is_approximate)) continue;
    const unknown_values unknown(function);
    SmallVector<Use*> exposed;
    for (Instruction& each : instructions(function)) {
      if (!is_approximate(each)) continue;
      // Of a division only the divisor's reciprocal is approximate.
      Use& operand = each.getOperandUse(isa<CallInst>(each) ? cast<CallInst>(each).arg_size() - 1 : 1);
      if (!isa<Constant>(operand) && !unknown.contains(operand)) exposed.push_back(&operand);
    }
    for (Use* operand : exposed)
      if ((*operand)->getType()->isVectorTy())
        hides_all = false;
      else
        hide(*operand);
  }
  return hides_all;
}

} // namespace sheaf::compiler::cuda
