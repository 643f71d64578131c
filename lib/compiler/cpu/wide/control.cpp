#include "compiler/cpu/wide/control.hpp"

#include "compiler/cpu/wide/operations.hpp"

#include <llvm/Analysis/ValueTracking.h>

namespace sheaf::compiler::cpu::wide {

using namespace llvm;

namespace {

// Anything else runs only if some lane came to it: a uniform load or division counts on that.
bool is_cheaper_to_run_than_skip(const step& next) {
  constexpr std::size_t most_instructions = 12;
  return !next.inner && next.start->size() <= most_instructions && all_of(*next.start, [](Instruction& each) {
    return each.isTerminator() || isa<PHINode>(each) ||
           (method_for(each) == method::vector && !each.isIntDivRem() &&
            each.getOpcode() != Instruction::FDiv && isSafeToSpeculativelyExecute(&each));
  });
}

class control_writer {
public:
  control_writer(const lane_plan& plan, const id_guards& guards, Function& wide)
      : plan_(plan), guards_(guards), wide_(wide), build_(new_block()), values_(plan, build_),
        mask_type_(wide_type(build_.getInt1Ty(), plan.width)) {}

  void write() {
    for (const auto& [scalar, given] : zip(plan_.function.args(), wide_.args()))
      values_.define(scalar, plan_.shape_of(scalar).is_uniform() ? forms{&given} : forms{.lanes = &given});
    Type* type = wide_.getReturnType();
    if (!type->isVoidTy()) result_ = new_variable(build_, type);
    if (!guards_.empty()) build_.CreateStore(build_.getFalse(), result_);
    Value* mask = Constant::getAllOnesValue(mask_type_);
    if (wide_.arg_size() > plan_.function.arg_size()) mask = wide_.getArg(plan_.function.arg_size());
    write_section(plan_.whole(), mask);
    if (result_)
      build_.CreateRet(build_.CreateLoad(type, result_));
    else
      build_.CreateRetVoid();
  }

private:
  // The lanes that wait at each step of a masked section. Running a step empties its variable again.
  using waiting_lanes = SmallDenseMap<const BasicBlock*, AllocaInst*>;

  BasicBlock* new_block() { return BasicBlock::Create(wide_.getContext(), "", &wide_); }
  Value* no_lanes() { return Constant::getNullValue(mask_type_); }
  Value* load_mask(Value* variable) { return build_.CreateLoad(mask_type_, variable); }

  // Afterwards all lanes of the mask have given the phis of the section's exit their values.
  void write_section(const section& part, Value* mask) {
    if (!plan_.is_masked(part)) return write_with_branches(part, mask);
    const ArrayRef<step> steps = plan_.steps_of(part);
    waiting_lanes waiting;
    for (const step& each : steps) {
      waiting[each.start] = new_variable(build_, mask_type_);
      build_.CreateStore(each.start == part.getEntry() ? mask : no_lanes(), waiting[each.start]);
    }
    const Loop* around = steps.front().loop;
    if (around && part.contains(around->getHeader()) && part.contains(around->getLoopLatch()))
      around = around->getParentLoop();
    write_in_order(steps, around, waiting, mask);
  }

  // Returns the block's branch, if it has one.
  BranchInst* write_block(BasicBlock& block, Value* mask) {
    values_.enter(block, mask);
    for (Instruction& instruction : block)
      if (!isa<PHINode>(instruction) && !instruction.isTerminator()) write_instruction(values_, instruction);
    if (const auto* end = dyn_cast<ReturnInst>(block.getTerminator()); end && end->getReturnValue())
      build_.CreateStore(values_.lanes(end->getReturnValue()), result_);
    if (const auto guard = guards_.find(&block); guard != guards_.end())
      note_if_last_lane_passes(guard->second);
    return dyn_cast<BranchInst>(block.getTerminator());
  }

  void note_if_last_lane_passes(const id_guard& guard) {
    Value* last =
        build_.CreateAdd(values_.base(guard.id), ConstantInt::get(guard.id->getType(), plan_.width - 1));
    Value* passes = build_.CreateFreeze(build_.CreateICmp(guard.order, last, values_.base(guard.limit)));
    build_.CreateStore(build_.CreateOr(passes, build_.CreateLoad(build_.getInt1Ty(), result_)), result_);
  }

  void write_with_branches(const section& part, Value* mask) {
    SmallDenseMap<const BasicBlock*, BasicBlock*> labels;
    for (const step& each : plan_.steps_of(part)) labels[each.start] = new_block();
    BasicBlock* end = labels[part.getExit()] = new_block();
    const auto go_to = [&](const BasicBlock* next) {
      BasicBlock* label = labels.at(next);
      Instruction* jump = build_.CreateBr(label);
      if (!label->empty()) keep_rolled(*jump);
    };
    go_to(part.getEntry());
    for (const step& each : plan_.steps_of(part)) {
      build_.SetInsertPoint(labels[each.start]);
      if (each.inner) {
        write_section(*each.inner, mask);
        go_to(each.inner->getExit());
        continue;
      }
      const BranchInst* branch = write_block(*each.start, mask);
      if (!branch) {
        build_.CreateBr(end);
        continue;
      }
      const std::array edges{new_block(), branch->isConditional() ? new_block() : nullptr};
      if (branch->isConditional())
        build_.CreateCondBr(values_.base(branch->getCondition()), edges[0], edges[1]);
      else
        build_.CreateBr(edges[0]);
      for (const auto& [next, edge] : zip(successors(each.start), edges)) {
        build_.SetInsertPoint(edge);
        values_.leave_for(*next, mask);
        go_to(next);
      }
    }
    build_.SetInsertPoint(end);
  }

  // Writes those of the steps that lie in `loop`. The first has the lanes of `first_mask`, which are some.
  void write_in_order(ArrayRef<step> steps, const Loop* loop, const waiting_lanes& waiting,
                      Value* first_mask) {
    for (const auto& [index, each] : enumerate(steps)) {
      const bool starts_loop = each.loop != loop && each.loop && each.loop->getParentLoop() == loop &&
                               each.loop->getHeader() == each.start;
      if (each.loop != loop && !starts_loop) continue;
      AllocaInst* variable = waiting.at(each.start);
      Value* mask = index == 0 ? first_mask : load_mask(variable);
      if (!starts_loop) build_.CreateStore(no_lanes(), variable);
      const auto run = [&, rest = steps.drop_front(index)] {
        if (starts_loop)
          write_loop(rest, waiting);
        else
          write_masked_step(rest.front(), mask, waiting);
      };
      if (index == 0 || (!starts_loop && is_cheaper_to_run_than_skip(each)))
        run();
      else
        emit_if(build_, any_lane(build_, mask), run);
    }
  }

  // Lanes that leave wait at their exits until no lane goes round again.
  void write_loop(ArrayRef<step> steps, const waiting_lanes& waiting) {
    AllocaInst* staying = waiting.at(steps.front().start);
    BasicBlock* round = new_block();
    build_.CreateBr(round);
    build_.SetInsertPoint(round);
    write_in_order(steps, steps.front().loop, waiting, load_mask(staying));
    Value* left = load_mask(staying);
    BasicBlock* after = new_block();
    keep_rolled(*build_.CreateCondBr(any_lane(build_, left), round, after));
    build_.SetInsertPoint(after);
    build_.CreateStore(no_lanes(), staying);
  }

  void write_masked_step(const step& next, Value* mask, const waiting_lanes& waiting) {
    const auto send = [&](const BasicBlock* target, Value* lanes) {
      if (AllocaInst* variable = waiting.lookup(target))
        build_.CreateStore(build_.CreateOr(lanes, load_mask(variable)), variable);
    };
    if (next.inner) {
      write_section(*next.inner, mask);
      return send(next.inner->getExit(), mask);
    }
    const BranchInst* branch = write_block(*next.start, mask);
    if (!branch) return;
    Value* taken = branch->isConditional() ? values_.lanes(branch->getCondition()) : nullptr;
    for (const auto& [index, target] : enumerate(successors(next.start))) {
      // A select, since the condition of a lane that is not running may be poison.
      Value* going =
          taken ? blend(build_, mask, index == 0 ? taken : build_.CreateNot(taken), no_lanes()) : mask;
      values_.leave_for(*target, going);
      send(target, going);
    }
  }

  const lane_plan& plan_;
  const id_guards& guards_;
  Function& wide_;
  builder build_;
  value_table values_;
  Type* mask_type_;
  AllocaInst* result_ = nullptr;
};

} // namespace

void write_wide_body(const lane_plan& plan, const id_guards& guards, Function& wide) {
  control_writer(plan, guards, wide).write();
}

} // namespace sheaf::compiler::cpu::wide
