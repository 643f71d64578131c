#include "compiler/cpu/wide/cost.hpp"

#include "compiler/cpu/wide/operations.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/TargetParser/Triple.h>

#include <cmath>

namespace sheaf::compiler::cpu::wide {

using namespace llvm;

namespace {

constexpr double rounds_of_a_loop = 16;
constexpr double share_of_lanes_under_mask = 0.8;
constexpr double share_of_lanes_in_a_search = 0.5; // a loop that each leaves when its data say so
constexpr double register_bits = 256;
// Each of these is for one item.
constexpr double gather_cost = 3;
constexpr double lane_loop_cost = 4;
constexpr double division_cost = 12;
constexpr double call_cost = 50;
constexpr double exchange_cost = 8;
constexpr double latency_of_a_sum = 12;
constexpr double gain_of_inner_vectors = 5;

double scalar_cost(const Instruction& instruction) {
  if (isa<PHINode, GetElementPtrInst, FreezeInst>(instruction)) return 0;
  if (instruction.isIntDivRem()) return isa<Constant>(instruction.getOperand(1)) ? 3 : division_cost;
  if (instruction.getOpcode() == Instruction::FDiv || callee_name(instruction).starts_with("llvm.sqrt"))
    return division_cost;
  if (instruction.isAtomic() && !isa<LoadInst, StoreInst>(instruction)) return call_cost;
  return isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction) &&
                 !cast<CallInst>(instruction).getCalledFunction()->getName().starts_with("__sheaf_cpu_")
             ? call_cost
             : 1;
}

class estimator {
public:
  explicit estimator(lane_plan& plan)
      : plan_(plan), known_(Triple(plan.function.getParent()->getTargetTriple())), library_(known_),
        assumptions_(plan.function),
        evolution_(plan.function, library_, assumptions_, plan.dominators, plan.loops) {}

  estimate run() {
    result_.suits_loop_vectoriser = plan_.function.size() == 1;
    for (BasicBlock& block : plan_.function) add(block);
    // LLVM's loop would make them again for each register of lanes.
    constexpr int many_shared_loads = 8;
    const auto is_shared_load = [&](const Instruction& each) {
      return isa<LoadInst>(each) && each.getType()->isFloatingPointTy() && plan_.shape_of(each).is_uniform();
    };
    if (count_if(plan_.function.front(), is_shared_load) >= many_shared_loads)
      result_.suits_loop_vectoriser = false;
    return result_;
  }

private:
  void add(BasicBlock& block) {
    const Loop* loop = plan_.loops.getLoopFor(&block);
    const double rounds = std::pow(rounds_of_a_loop, plan_.loops.getLoopDepth(&block));
    double items = plan_.may_lack_lanes(block) ? running_lanes(block) : plan_.width;
    if (loop && runs_in_vectors_by_itself(*loop)) items /= gain_of_inner_vectors;
    if (loop && loop->getHeader() == &block) result_.scalar += rounds * items * wait_for_sums(*loop);

    for (Instruction& instruction : block) {
      // Either form makes it once for all items.
      if (!loop && !instruction.getType()->isVoidTy() && plan_.shape_of(instruction).is_uniform()) continue;
      const bool is_exchange = method_for(instruction) == method::exchange;
      result_.scalar += rounds * items * (is_exchange ? exchange_cost : scalar_cost(instruction));
      result_.scalar -= rounds * items * gain_of_member_vectors(instruction);
      const double by_lanes = rounds * lane_cost(instruction) * plan_.width;
      const double cost = by_lanes > 0 ? by_lanes : rounds * vector_cost(instruction);
      result_.by_lanes += by_lanes;
      result_.wide += cost;
      if (cost > highest_) highest_ = cost, result_.costliest = &instruction;
      if (by_lanes > 0 || isa<AllocaInst>(instruction) || method_for(instruction) == method::wide_call)
        result_.suits_loop_vectoriser = false;
    }
  }

  [[nodiscard]] bool is_gather(Instruction& instruction) const {
    if (method_for(instruction) != method::access) return false;
    const shape form = plan_.shape_of(*getLoadStorePointerOperand(&instruction));
    return !form.has_base() || (form.stride != 0 && std::abs(form.stride) != size_of(instruction));
  }
  static std::int64_t size_of(Instruction& access) {
    return static_cast<std::int64_t>(access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)));
  }
  [[nodiscard]] bool has_only_a_base(const Instruction& instruction) const {
    return instruction.isTerminator() ||
           (!instruction.getType()->isVoidTy() && plan_.shape_of(instruction).has_base());
  }

  // An item alone takes several members of a struct in one vector, as with a float4, and computes with them
  // so.
  [[nodiscard]] double gain_of_member_vectors(Instruction& instruction) const {
    constexpr std::int64_t longest_struct = 32;
    constexpr double access_and_its_arithmetic = 1.75;
    if (!is_gather(instruction)) return 0;
    const shape form = plan_.shape_of(*getLoadStorePointerOperand(&instruction));
    return form.has_base() && form.stride > 0 && form.stride <= longest_struct ? access_and_its_arithmetic
                                                                               : 0;
  }

  // Zero unless the lanes take turns.
  [[nodiscard]] double lane_cost(Instruction& instruction) const {
    if (has_only_a_base(instruction) || isa<PHINode>(instruction)) return 0;
    if (is_gather(instruction)) return gather_cost;
    if (const Value* address = getLoadStorePointerOperand(&instruction);
        address && plan_.shape_of(*address).rests_on_divisor)
      return gather_cost / 2;
    if (instruction.isIntDivRem() && instruction.getType()->getScalarSizeInBits() > 32)
      return scalar_cost(instruction) + gather_cost;
    switch (method_for(instruction)) {
    case method::unrolled: return gather_cost;
    case method::lane_loop: return scalar_cost(instruction) + lane_loop_cost;
    default: return 0;
    }
  }

  [[nodiscard]] double vector_cost(const Instruction& instruction) const {
    if (has_only_a_base(instruction)) return scalar_cost(instruction);
    const auto bits = [](const Value* value) {
      return value->getType()->isPointerTy() ? 64 : value->getType()->getScalarSizeInBits();
    };
    const Value* widest = isa<StoreInst, CmpInst>(instruction) ? instruction.getOperand(0) : &instruction;
    const double registers = std::max(1., bits(widest) * plan_.width / register_bits);
    const auto* phi = dyn_cast<PHINode>(&instruction);
    return registers * (phi && plan_.mixes_lanes(*phi->getParent()) ? 1 : scalar_cost(instruction));
  }

  // A sum that a loop carries waits for its latency in each round, where the sums of many lanes overlap.
  static double wait_for_sums(const Loop& loop) {
    if (none_of(loop.getHeader()->phis(),
                [](const PHINode& phi) { return phi.getType()->isFloatingPointTy(); }))
      return 0;
    double work = 0;
    for (const BasicBlock* block : loop.blocks())
      for (const Instruction& instruction : *block) work += scalar_cost(instruction);
    return std::max(latency_of_a_sum - work, 0.);
  }

  [[nodiscard]] double running_lanes(BasicBlock& block) const {
    if (has_one_lane(block)) return 1;
    const auto depends_on_data = [&](const BasicBlock* exiting) {
      const Value* condition = cast<BranchInst>(exiting->getTerminator())->getCondition();
      const auto* test = dyn_cast<ICmpInst>(condition);
      return !plan_.shape_of(*condition).is_uniform() &&
             !(test && all_of(test->operand_values(),
                              [&](const Value* each) { return plan_.shape_of(*each).has_base(); }));
    };
    double share = 1;
    for (const Loop* loop = plan_.loops.getLoopFor(&block); loop; loop = loop->getParentLoop()) {
      SmallVector<BasicBlock*> exiting;
      loop->getExitingBlocks(exiting);
      if (any_of(exiting, depends_on_data)) share *= share_of_lanes_in_a_search;
    }
    return plan_.width * std::min(share, share_of_lanes_under_mask);
  }

  [[nodiscard]] bool singles_out_a_lane(Value* condition, bool outcome) const {
    using namespace PatternMatch;
    Value *left = nullptr, *right = nullptr;
    if (outcome ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
                : match(condition, m_LogicalOr(m_Value(left), m_Value(right))))
      return singles_out_a_lane(left, outcome) || singles_out_a_lane(right, outcome);
    const auto* test = dyn_cast<ICmpInst>(condition);
    return test && test->isEquality() && test->isTrueWhenEqual() == outcome &&
           ((counts_lanes(test->getOperand(0)) && plan_.shape_of(*test->getOperand(1)).is_uniform()) ||
            (counts_lanes(test->getOperand(1)) && plan_.shape_of(*test->getOperand(0)).is_uniform()));
  }
  // Several ids are compared with zero at once, as their union.
  [[nodiscard]] bool counts_lanes(const Value* value) const {
    const auto* join = dyn_cast<PossiblyDisjointInst>(value);
    return plan_.shape_of(*value).stride != 0 ||
           (join && (counts_lanes(join->getOperand(0)) || counts_lanes(join->getOperand(1))));
  }

  // As under `if (group.leader())`.
  [[nodiscard]] bool has_one_lane(BasicBlock& block) const {
    for (const DomTreeNode* node = plan_.dominators.getNode(&block); node; node = node->getIDom()) {
      const BasicBlock* before = node->getBlock()->getSinglePredecessor();
      const auto* branch = before ? dyn_cast<BranchInst>(before->getTerminator()) : nullptr;
      if (branch && branch->isConditional() &&
          singles_out_a_lane(branch->getCondition(), branch->getSuccessor(0) == node->getBlock()))
        return true;
    }
    return false;
  }

  // Such as a loop over an item's own stretch of an array.
  bool runs_in_vectors_by_itself(const Loop& loop) {
    const auto [known, is_new] = inner_vectors_.try_emplace(&loop, false);
    if (!is_new || loop.getNumBlocks() != 1 || !evolution_.hasLoopInvariantBackedgeTakenCount(&loop))
      return known->second;
    const auto allows_them = [&](Instruction& instruction) {
      if (isa<PHINode>(instruction)) return !instruction.getType()->isFloatingPointTy();
      if (!isa<LoadInst, StoreInst>(instruction)) return method_for(instruction) == method::vector;
      const SCEV* place = evolution_.getSCEV(getLoadStorePointerOperand(&instruction));
      const auto* walk = dyn_cast<SCEVAddRecExpr>(place);
      const auto* stride = walk ? dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution_)) : nullptr;
      return evolution_.isLoopInvariant(place, &loop) ||
             (stride && stride->getAPInt().getSExtValue() == size_of(instruction));
    };
    return known->second = any_of(*loop.getHeader(), [&](Instruction& each) { return is_gather(each); }) &&
                           all_of(drop_end(*loop.getHeader()), allows_them);
  }

  lane_plan& plan_;
  TargetLibraryInfoImpl known_;
  TargetLibraryInfo library_;
  AssumptionCache assumptions_;
  ScalarEvolution evolution_;
  DenseMap<const Loop*, bool> inner_vectors_;
  estimate result_;
  double highest_ = 0;
};

} // namespace

estimate estimate_cost(lane_plan& plan) { return estimator(plan).run(); }

} // namespace sheaf::compiler::cpu::wide
