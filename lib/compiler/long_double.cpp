#include "compiler/long_double.hpp"

#include "compiler/builtins.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

#include <cmath>
#include <cstring>

namespace sheaf::compiler {

using namespace llvm;

namespace {

// std::generate_canonical draws at most once for each bit of a double, and then tests once more.
constexpr unsigned most_unrolled_trips = 65;

// The compiler runs on the host's kind of processor, so it gets the values that host code would.
static_assert(std::numeric_limits<long double>::digits == 64);
constexpr unsigned x87_bits = 80;

long double from_constant(const ConstantFP& constant) {
  APFloat value = constant.getValueAPF();
  bool is_inexact = false;
  value.convert(APFloat::x87DoubleExtended(), APFloat::rmNearestTiesToEven, &is_inexact);
  long double native = 0;
  std::memcpy(&native, value.bitcastToAPInt().getRawData(), x87_bits / 8);
  return native;
}

Constant* to_constant(long double native, Type* type) {
  std::array<std::uint64_t, 2> words{};
  std::memcpy(words.data(), &native, x87_bits / 8);
  APFloat value(APFloat::x87DoubleExtended(), APInt(x87_bits, words));
  bool is_inexact = false;
  value.convert(type->getFltSemantics(), APFloat::rmNearestTiesToEven, &is_inexact);
  return ConstantFP::get(type, value);
}

// LLVM folds these only for float and double.
Constant* evaluate_libm(const CallInst& call) {
  using unary = long double (*)(long double);
  static constexpr std::pair<StringLiteral, unary> functions[] = {
      {"acos", acosl}, {"asin", asinl},   {"atan", atanl},     {"cbrt", cbrtl},   {"ceil", ceill},
      {"cos", cosl},   {"cosh", coshl},   {"exp", expl},       {"exp2", exp2l},   {"floor", floorl},
      {"log", logl},   {"log10", log10l}, {"log1p", log1pl},   {"log2", log2l},   {"lgamma", lgammal},
      {"sin", sinl},   {"sinh", sinhl},   {"tgamma", tgammal}, {"round", roundl}, {"sqrt", sqrtl},
      {"tan", tanl},   {"tanh", tanhl}};
  StringRef name = callee_name(call);
  if (!call.getType()->isFloatingPointTy() ||
      !(name.consume_front("llvm.") ? name.consume_back(".f80") : name.consume_back("l")) ||
      !all_of(call.args(), [](const Use& argument) { return isa<ConstantFP>(argument); }))
    return nullptr;
  const auto argument = [&](unsigned index) {
    return from_constant(cast<ConstantFP>(*call.getOperand(index)));
  };
  if (call.arg_size() == 2 && (name == "pow" || name == "atan2"))
    return to_constant((name == "pow" ? powl : atan2l)(argument(0), argument(1)), call.getType());
  for (const auto& [known, function] : functions)
    if (call.arg_size() == 1 && name == known) return to_constant(function(argument(0)), call.getType());
  return nullptr;
}

bool makes_long_double(const BasicBlock& block) {
  return any_of(block, [](const Instruction& instruction) { return instruction.getType()->isX86_FP80Ty(); });
}

// Until the kernel is lowered, a copy of some builtins would mean more local memory or another barrier.
bool has_ordered_builtin(const BasicBlock* block) {
  return any_of(*block, [](const Instruction& instruction) {
    return is_builtin(callee_name(instruction)) && orders_memory(instruction);
  });
}

// A value that is constant in each trip, but not the same, folds only once the trips are written out.
bool unroll_long_double_loops(Function& function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  const TargetLibraryInfoImpl library{Triple(function.getParent()->getTargetTriple())};
  TargetLibraryInfo calls(library);
  AssumptionCache assumptions(function);
  ScalarEvolution evolution(function, calls, assumptions, dominators, loops);
  const TargetTransformInfo costs(function.getParent()->getDataLayout());
  OptimizationRemarkEmitter remarks(&function, nullptr);

  bool changed = false;
  // Inner loops go first. Those around them get their turn in the next step, if they still need it.
  SmallPtrSet<const Loop*, 4> outer;
  const auto all = loops.getLoopsInPreorder();
  for (Loop* loop : reverse(all)) {
    if (outer.contains(loop) ||
        none_of(loop->blocks(), [](auto* block) { return makes_long_double(*block); }))
      continue;
    for (const Loop* parent = loop; (parent = parent->getParentLoop());) outer.insert(parent);
    UnrollLoopOptions settings{};
    settings.Count = evolution.getSmallConstantTripCount(loop);
    if (settings.Count == 0 || settings.Count > most_unrolled_trips ||
        any_of(loop->blocks(), has_ordered_builtin))
      continue;
    simplifyLoop(loop, &dominators, &loops, &evolution, &assumptions, nullptr, false);
    formLCSSARecursively(*loop->getOutermostLoop(), dominators, &loops, &evolution);
    changed |= UnrollLoop(loop, settings, &loops, &evolution, &dominators, &assumptions, &costs, &remarks,
                          true) == LoopUnrollResult::FullyUnrolled;
  }
  return changed;
}

} // namespace

bool has_long_double(const Function& function) { return any_of(function, makes_long_double); }

bool fold_long_double(Module& module) {
  bool changed = false;
  for (Function& function : module) {
    bool has_folded = false;
    for (Instruction& instruction : make_early_inc_range(instructions(function)))
      if (auto* call = dyn_cast<CallInst>(&instruction))
        if (Constant* value = evaluate_libm(*call)) {
          replace_instruction(*call, value);
          has_folded = true;
        }
    changed |= has_folded || (has_long_double(function) && unroll_long_double_loops(function));
  }
  return changed;
}

} // namespace sheaf::compiler
