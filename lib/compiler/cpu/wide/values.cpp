#include "compiler/cpu/wide/values.hpp"

namespace sheaf::compiler::cpu::wide {

using namespace llvm;

void value_table::enter(BasicBlock& block, Value* running) {
  block_ = &block;
  mask = running;
  if (plan.loops.isLoopHeader(&block)) {
    auto* start = BasicBlock::Create(build.getContext(), "", build.GetInsertBlock()->getParent());
    build.CreateBr(start);
    build.SetInsertPoint(start);
    round_starts_[plan.loops.getLoopFor(&block)] = start;
  }
  const auto read = [&](Value* variable) -> Value* {
    return variable ? build.CreateLoad(cast<AllocaInst>(variable)->getAllocatedType(), variable) : nullptr;
  };
  for (const PHINode& phi : block.phis()) {
    const forms variables = variables_of(phi);
    define(phi, {read(variables.base), read(variables.flag), read(variables.lanes)});
  }
}

void value_table::leave_for(const BasicBlock& next, Value* going) {
  for (const PHINode& phi : next.phis()) {
    Value* incoming = phi.getIncomingValueForBlock(block_);
    const forms variables = variables_of(phi);
    if (variables.base) build.CreateStore(base(incoming), variables.base);
    if (variables.flag) build.CreateStore(flag(incoming), variables.flag);
    if (!variables.lanes) continue;
    Value* value = lanes(incoming);
    if (plan.mixes_lanes(next))
      value = blend(build, going, value, build.CreateLoad(value->getType(), variables.lanes));
    build.CreateStore(value, variables.lanes);
  }
}

forms value_table::variables_of(const PHINode& phi) {
  const auto [found, is_new] = phi_variables_.try_emplace(&phi);
  if (!is_new) return found->second;
  const shape form = plan.shape_of(phi);
  const auto variable = [&](bool is_needed, Type* type) {
    const BasicBlock& home = *phi.getParent();
    return is_needed ? variable_of_block(home, type, plan.loops.isLoopHeader(&home)) : nullptr;
  };
  return found->second = {variable(form.has_base(), phi.getType()),
                          variable(form.form == shape::likely, build.getInt1Ty()),
                          variable(form.form != shape::linear, wide_type(phi.getType(), plan.width))};
}

// Unless it is cleared, the value of an earlier round would be kept in registers for a block that is skipped.
AllocaInst* value_table::variable_of_block(const BasicBlock& home, Type* type, bool outlives_round) {
  AllocaInst* variable = new_variable(build, type);
  if (BasicBlock* start = round_starts_.lookup(plan.loops.getLoopFor(&home)); start && !outlives_round)
    builder(start, start->begin()).CreateStore(PoisonValue::get(type), variable);
  return variable;
}

Value* value_table::reach(const Value& scalar, Value* made) {
  const auto* source = dyn_cast<Instruction>(&scalar);
  auto* definition = dyn_cast<Instruction>(made);
  if (!source || !definition || isa<AllocaInst>(made) || source->getParent() == block_) return made;
  AllocaInst*& carrier = carriers_[made];
  if (!carrier) {
    carrier = variable_of_block(*source->getParent(), made->getType(), false);
    BasicBlock* block = definition->getParent();
    builder(block, isa<PHINode>(made) ? block->getFirstInsertionPt() : std::next(definition->getIterator()))
        .CreateStore(made, carrier);
  }
  return build.CreateLoad(made->getType(), carrier);
}

Value* value_table::base(Value* scalar) {
  return isa<Instruction, Argument>(scalar) ? reach(*scalar, forms_.at(scalar).base) : scalar;
}

Value* value_table::flag(Value* scalar) {
  if (plan.shape_of(*scalar).form == shape::linear) return build.getTrue();
  return reach(*scalar, forms_.at(scalar).flag);
}

Value* value_table::lanes(Value* scalar) {
  const shape form = plan.shape_of(*scalar);
  if (form.form == shape::linear) return spread(base(scalar), form.stride);
  return reach(*scalar, forms_.at(scalar).lanes);
}

Value* value_table::spread(Value* first, std::int64_t stride) {
  if (stride == 0) return splat(build, first, plan.width);
  const bool is_address = first->getType()->isPointerTy();
  SmallVector<Constant*> offsets;
  for (std::int64_t lane = 0; lane < plan.width; ++lane)
    offsets.push_back(cast<Constant>(build.CreateTrunc(build.getInt64(lane * stride),
                                                       is_address ? build.getInt64Ty() : first->getType())));
  if (is_address) return build.CreateGEP(build.getInt8Ty(), first, ConstantVector::get(offsets));
  return build.CreateAdd(splat(build, first, plan.width), ConstantVector::get(offsets));
}

} // namespace sheaf::compiler::cpu::wide
