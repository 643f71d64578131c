#include "compiler/kernel_size.hpp"

#include "compiler/inlining.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Dominators.h>

namespace sheaf::compiler {

using namespace llvm;

namespace {

// LLVM obeys these two however large the result. A plain `#pragma unroll` stops at a size of its own.
constexpr StringLiteral unroll_count = "llvm.loop.unroll.count";
constexpr StringLiteral unroll_fully = "llvm.loop.unroll.full";

bool insists_on_unrolling(const BasicBlock& block) {
  MDNode* properties = block.getTerminator()->getMetadata(LLVMContext::MD_loop);
  return findOptionMDForLoopID(properties, unroll_count) || findOptionMDForLoopID(properties, unroll_fully);
}

std::uint64_t copies_of(const Loop& loop, ScalarEvolution& evolution) {
  const std::uint64_t trips = evolution.getSmallConstantTripCount(&loop);
  const std::uint64_t count = getOptionalIntLoopAttribute(&loop, unroll_count).value_or(0);
  if (count != 0) return trips != 0 ? std::min(count, trips) : count;
  return trips != 0 && getBooleanLoopAttribute(&loop, unroll_fully) ? trips : 1;
}

std::uint64_t unrolled_size(Function& function) {
  if (none_of(function, insists_on_unrolling)) return function.getInstructionCount();
  const TargetLibraryInfoImpl library{Triple(function.getParent()->getTargetTriple())};
  TargetLibraryInfo calls(library);
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  AssumptionCache assumptions(function);
  ScalarEvolution evolution(function, calls, assumptions, dominators, loops);
  std::uint64_t total = 0;
  for (const BasicBlock& block : function) {
    std::uint64_t size = block.size();
    for (const Loop* loop = loops.getLoopFor(&block); loop; loop = loop->getParentLoop())
      size = SaturatingMultiply(size, copies_of(*loop, evolution));
    total = SaturatingAdd(total, size);
  }
  return total;
}

} // namespace

std::optional<problem> check_size(Function& root, const std::string& subject, std::uint64_t limit) {
  const std::string ending =
      "; the limit is " + std::to_string(limit) + ", which --sheaf-max-kernel-size=N moves";
  for (Function* function : reached_functions(root)) {
    if (function->hasFnAttribute(too_large_to_inline))
      return problem{subject + " would have too many instructions once '" + demangle(function->getName()) +
                         "' is inlined, as it must be" + ending,
                     {}};
    if (const std::uint64_t size = unrolled_size(*function); size > limit)
      return problem{subject + " would have " + std::to_string(size) +
                         " instructions in one function, once inlined and unrolled" + ending,
                     {}};
  }
  return std::nullopt;
}

} // namespace sheaf::compiler
