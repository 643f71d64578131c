// Shuffles and votes among the lanes of vectors.
#include "compiler/cpu/wide/lanes.hpp"
#include "compiler/cpu/wide/operations.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace sheaf::compiler::cpu::wide {

using namespace llvm;

namespace {

std::optional<SmallVector<int>> known_sources(Value* sources, unsigned width) {
  auto* all = dyn_cast<Constant>(sources);
  SmallVector<int> lanes;
  for (unsigned lane = 0; lane < width; ++lane) {
    const auto* source = all ? dyn_cast_or_null<ConstantInt>(all->getAggregateElement(lane)) : nullptr;
    if (!source) return std::nullopt;
    lanes.push_back(static_cast<int>(source->getZExtValue() % width));
  }
  return lanes;
}

// AVX2 permutes only within a register, so each register of the result chooses among all of the source's.
Value* permute(builder& build, Value* offered, Value* sources, unsigned width) {
  constexpr unsigned register_lanes = 8;
  const auto register_at = [&](Value* whole, unsigned first) {
    return build.CreateShuffleVector(whole, createSequentialMask(first, register_lanes, 0));
  };
  SmallVector<Value*> results;
  for (unsigned first = 0; first < width; first += register_lanes) {
    Value* wanted = register_at(sources, first);
    Value*& result = results.emplace_back();
    for (unsigned from = 0; from < width; from += register_lanes) {
      Value* found =
          call_by_name(build, "llvm.x86.avx2.permd", wanted->getType(), {register_at(offered, from), wanted});
      Value* is_here = build.CreateICmpSGE(wanted, ConstantInt::get(wanted->getType(), from));
      result = result ? build.CreateSelect(is_here, found, result) : found;
    }
  }
  return concatenateVectors(build, results);
}

} // namespace

forms write_exchange(value_table& values, CallInst& call) {
  if (callee_name(call) == lanes_meet) return {};
  builder& build = values.build;
  const unsigned width = values.plan.width;
  // A lane may offer padding.
  Value* given = build.CreateFreeze(values.lanes(call.getArgOperand(0)));
  Value* offered = blend(build, values.mask, given, Constant::getNullValue(given->getType()));
  if (callee_name(call) == lane_vote) return {mask_bits(build, offered)};

  Value* source = call.getArgOperand(1);
  if (values.plan.shape_of(call).is_uniform())
    return {build.CreateExtractElement(offered, build.CreateAnd(values.base(source), width - 1))};
  Value* sources = values.lanes(source);
  if (const auto known = known_sources(sources, width))
    return {.lanes = build.CreateShuffleVector(offered, *known)};
  sources = build.CreateFreeze(build.CreateTrunc(sources, offered->getType()));
  return {.lanes = permute(build, offered, sources, width)};
}

} // namespace sheaf::compiler::cpu::wide
