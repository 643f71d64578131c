#include "compiler/cpu/wide/operations.hpp"

#include "compiler/cpu/lower.hpp"
#include "compiler/cpu/wide/lanes.hpp"
#include "compiler/cpu/wide/widen.hpp"

#include <llvm/Analysis/ValueTracking.h>

namespace sheaf::compiler::cpu::wide {

using namespace llvm;

namespace {

bool has_vector_operand(const Instruction& instruction) {
  return instruction.getType()->isVectorTy() || any_of(instruction.operand_values(), [](const Value* value) {
           return value->getType()->isVectorTy();
         });
}

// A vector of 32-bit quotients is exact in doubles. For others, a lane that is not running must not trap.
Value* divide(value_table& values, const Instruction& division, Value* dividend, Value* divisor) {
  builder& build = values.build;
  const auto operation = static_cast<Instruction::BinaryOps>(division.getOpcode());
  Type* type = dividend->getType();
  if (isSafeToSpeculativelyExecute(&division) && isa<Constant>(divisor))
    return build.CreateBinOp(operation, dividend, divisor);
  if (type->getScalarSizeInBits() > 32)
    return build.CreateBinOp(operation, dividend,
                             blend(build, values.mask, divisor, ConstantInt::get(type, 1)));
  const bool is_signed = operation == Instruction::SDiv || operation == Instruction::SRem;
  const auto to_real = is_signed ? Instruction::SIToFP : Instruction::UIToFP;
  Type* reals = type->getWithNewType(build.getDoubleTy());
  Value* above = build.CreateCast(to_real, dividend, reals);
  Value* quotient =
      build.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI,
                       build.CreateFDiv(above, build.CreateCast(to_real, divisor, reals)), type);
  if (operation == Instruction::SDiv || operation == Instruction::UDiv) return quotient;
  return build.CreateSub(dividend, build.CreateMul(quotient, divisor));
}

// A 64-bit id against a limit. The lanes' own small numbers need only half the registers.
Value* compare_by_lane_numbers(value_table& values, ICmpInst& test, function_ref<Value*()> in_full) {
  builder& build = values.build;
  const unsigned width = values.plan.width;
  const bool is_swapped = values.plan.shape_of(*test.getOperand(0)).is_uniform();
  Value* id = test.getOperand(is_swapped ? 1 : 0);
  Value* limit = test.getOperand(is_swapped ? 0 : 1);
  const shape form = values.plan.shape_of(*id);
  if (!id->getType()->isIntegerTy(64) || form.form != shape::linear || form.stride != 1 || test.isSigned() ||
      !values.plan.shape_of(*limit).is_uniform())
    return in_full();
  Value* first = values.base(id);
  Value* bound = values.base(limit);
  const auto narrow = [&] {
    Value* distance = build.CreateTrunc(
        build.CreateBinaryIntrinsic(Intrinsic::umin, build.CreateSub(bound, first), build.getInt64(width)),
        build.getInt32Ty());
    if (!test.isEquality())
      distance = build.CreateSelect(build.CreateICmpULT(bound, first), build.getInt32(~0U), distance);
    const CmpInst::Predicate order = test.getSignedPredicate();
    return build.CreateICmp(is_swapped ? CmpInst::getSwappedPredicate(order) : order,
                            values.spread(build.getInt32(0), 1), splat(build, distance, width));
  };
  if (test.isEquality() || form.zeros >= Log2_32(width)) return narrow();
  Value* does_not_wrap = build.CreateICmpULE(first, build.getInt64(-std::uint64_t{width}));
  return usually(build, build.CreateFreeze(does_not_wrap), narrow, in_full);
}

Value* move_members(value_table& values, Instruction& instruction) {
  builder& build = values.build;
  const auto lanes = [&](unsigned index) { return values.lanes(instruction.getOperand(index)); };
  const auto position = [&](unsigned index) {
    return static_cast<unsigned>(cast<ConstantInt>(instruction.getOperand(index))->getZExtValue());
  };
  Value* whole = lanes(0);
  if (const auto* taken = dyn_cast<ExtractValueInst>(&instruction))
    return build.CreateExtractValue(whole, taken->getIndices());
  if (const auto* put = dyn_cast<InsertValueInst>(&instruction))
    return build.CreateInsertValue(whole, lanes(1), put->getIndices());
  if (isa<ExtractElementInst>(instruction)) return build.CreateExtractValue(whole, position(1));
  return build.CreateInsertValue(whole, lanes(1), position(2));
}

Value* call_wide_form(value_table& values, CallInst& call, Function& callee) {
  // The call may have been moved up to where a lane's argument is poison, and the callee may branch on it.
  SmallVector<Value*> arguments;
  for (Value* argument : call.args()) arguments.push_back(values.build.CreateFreeze(values.lanes(argument)));
  arguments.push_back(values.mask);
  CallInst* wide = values.build.CreateCall(&callee, arguments);
  constexpr std::size_t most_inlined_calls = 6;
  if (!call.isNoInline() && calls_to(values.plan.function, callee_name(call)).size() <= most_inlined_calls)
    wide->addFnAttr(Attribute::AlwaysInline);
  return wide;
}

Value* copy_for_each_lane(value_table& values, Instruction& instruction) {
  builder& build = values.build;
  SmallDenseMap<Value*, Value*> operands;
  for (Value* operand : instruction.operand_values())
    if (!values.plan.shape_of(*operand).is_uniform()) operands[operand] = values.lanes(operand);
  Type* type = instruction.getType();
  Value* result = type->isVoidTy() ? nullptr : PoisonValue::get(wide_type(type, values.plan.width));
  for (unsigned lane = 0; lane < values.plan.width; ++lane) {
    Value* copy = insert_copy(build, instruction, [&](Value* operand) {
      Value* wide = operands.lookup(operand);
      return wide ? lane_of(build, wide, operand->getType(), lane) : values.base(operand);
    });
    if (result) result = with_lane(build, result, copy, lane);
  }
  return result;
}

Value* loop_over_lanes(value_table& values, Instruction& instruction) {
  builder& build = values.build;
  const unsigned width = values.plan.width;
  SmallDenseMap<Value*, lane_array> operands;
  for (Value* operand : instruction.operand_values())
    if (!values.plan.shape_of(*operand).is_uniform() && !operands.contains(operand))
      operands.try_emplace(operand, build, operand->getType(), width)
          .first->second.store(values.lanes(operand));
  std::optional<lane_array> results;
  if (!instruction.getType()->isVoidTy()) results.emplace(build, instruction.getType(), width);
  for_each_lane(build, values.mask, [&](Value* lane) {
    Value* copy = insert_copy(build, instruction, [&](Value* operand) {
      const auto found = operands.find(operand);
      return found == operands.end() ? values.base(operand) : found->second.load_lane(lane);
    });
    if (results) results->store_lane(lane, copy);
  });
  return results ? results->load() : nullptr;
}

Value* write_lanes(value_table& values, Instruction& instruction) {
  switch (method_for(instruction)) {
  case method::vector: {
    const auto in_full = [&] {
      return write_vector_operation(values, instruction,
                                    [&](Value* operand) { return values.lanes(operand); });
    };
    auto* test = dyn_cast<ICmpInst>(&instruction);
    return test ? compare_by_lane_numbers(values, *test, in_full) : in_full();
  }
  case method::members: return move_members(values, instruction);
  case method::access: return write_access(values, instruction);
  case method::wide_call: {
    auto& call = cast<CallInst>(instruction);
    if (Function* callee = wide_form_of(*call.getCalledFunction(), values.plan.width))
      return call_wide_form(values, call, *callee);
    break;
  }
  case method::unrolled:
    if (!instruction.mayReadOrWriteMemory() && !instruction.isIntDivRem())
      return copy_for_each_lane(values, instruction);
    return usually(
        values.build, all_lanes(values.build, values.mask),
        [&] { return copy_for_each_lane(values, instruction); },
        [&] { return loop_over_lanes(values, instruction); });
  default: break;
  }
  return loop_over_lanes(values, instruction);
}

} // namespace

method method_for(Instruction& instruction) {
  if (joins_lanes(instruction)) return method::exchange;
  if (orders_memory(instruction) || instruction.getOpcode() == Instruction::FRem) return method::lane_loop;
  if (isa<LoadInst, StoreInst>(instruction))
    return is_plain_element(getLoadStoreType(&instruction)) ? method::access : method::unrolled;
  if (const auto* copy = dyn_cast<MemIntrinsic>(&instruction)) {
    constexpr unsigned longest_unrolled_copy = 32;
    const auto* length = dyn_cast<ConstantInt>(copy->getLength());
    return length && length->getZExtValue() <= longest_unrolled_copy ? method::unrolled : method::lane_loop;
  }
  if (isa<ExtractValueInst, InsertValueInst>(instruction)) return method::members;
  if (isa<ExtractElementInst, InsertElementInst>(instruction)) {
    const auto* index = dyn_cast<ConstantInt>(instruction.getOperand(instruction.getNumOperands() - 1));
    const auto* type = cast<FixedVectorType>(instruction.getOperand(0)->getType());
    return index && index->getValue().ult(type->getNumElements()) ? method::members : method::unrolled;
  }
  if (const auto* call = dyn_cast<CallInst>(&instruction)) {
    if (!call->getCalledFunction()->isDeclaration())
      return is_silent_call(*call) ? method::wide_call : method::lane_loop;
    const auto* intrinsic = dyn_cast<IntrinsicInst>(call);
    return intrinsic && has_vector_form(intrinsic->getIntrinsicID()) && !has_vector_operand(*call)
               ? method::vector
               : method::lane_loop;
  }
  const bool is_whole_struct = instruction.getType()->isAggregateType();
  return is_whole_struct || has_vector_operand(instruction) ? method::unrolled : method::vector;
}

Instruction* insert_copy(builder& build, const Instruction& instruction, function_ref<Value*(Value*)> map) {
  Instruction* copy = instruction.clone();
  for (Use& operand : copy->operands()) operand.set(map(operand));
  drop_alias_scopes(*copy);
  copy->setMetadata(LLVMContext::MD_access_group, nullptr);
  return build.Insert(copy);
}

Value* write_vector_operation(value_table& values, Instruction& instruction,
                              function_ref<Value*(Value*)> lanes_of) {
  builder& build = values.build;
  Type* type = wide_type(instruction.getType(), values.plan.width);
  const auto* call = dyn_cast<CallInst>(&instruction);
  SmallVector<Value*> operands;
  for (Value* operand : drop_end(instruction.operands(), call ? 1 : 0)) {
    const unsigned index = operands.size();
    const bool may_be_scalar =
        call ? call->paramHasAttr(index, Attribute::ImmArg)
             : isa<GetElementPtrInst>(instruction) || (isa<SelectInst>(instruction) && index == 0);
    const bool is_scalar = may_be_scalar && values.plan.shape_of(*operand).is_uniform();
    operands.push_back(is_scalar ? values.base(operand) : lanes_of(operand));
  }
  if (instruction.isIntDivRem()) return divide(values, instruction, operands[0], operands[1]);

  // Flags such as nsw stay true: they can only make poison of a lane that is not running.
  Value* result = nullptr;
  if (call)
    result = build.CreateIntrinsic(type, call->getIntrinsicID(), operands);
  else if (const auto* address = dyn_cast<GetElementPtrInst>(&instruction))
    result = build.CreateGEP(address->getSourceElementType(), operands[0], ArrayRef(operands).drop_front());
  else if (const auto* comparison = dyn_cast<CmpInst>(&instruction))
    result = build.CreateCmp(comparison->getPredicate(), operands[0], operands[1]);
  else if (const auto* conversion = dyn_cast<CastInst>(&instruction))
    result = build.CreateCast(conversion->getOpcode(), operands[0], type);
  else if (isa<SelectInst>(instruction))
    result = build.CreateSelect(operands[0], operands[1], operands[2]);
  else if (isa<FreezeInst>(instruction))
    result = build.CreateFreeze(operands[0]);
  else
    result = build.CreateNAryOp(instruction.getOpcode(), operands);
  if (auto* made = dyn_cast<Instruction>(result); made && !is_contained(operands, result))
    made->copyIRFlags(&instruction);
  return result->getType() == type ? result : splat(build, result, values.plan.width);
}

void write_instruction(value_table& values, Instruction& instruction) {
  if (joins_lanes(instruction))
    return values.define(instruction, write_exchange(values, cast<CallInst>(instruction)));
  if (isa<AllocaInst>(instruction)) {
    BasicBlock& entry = values.build.GetInsertBlock()->getParent()->front();
    return values.define(instruction, {builder(&entry, entry.begin()).Insert(instruction.clone())});
  }
  if (instruction.getType()->isVoidTy()) return static_cast<void>(write_lanes(values, instruction));
  const shape form = values.plan.shape_of(instruction);
  forms made = form.has_base() ? write_base_and_flag(values, instruction) : forms();
  if (form.form == shape::likely && instruction.isIntDivRem())
    made.lanes = usually(
        values.build, made.flag, [&] { return values.spread(made.base, form.stride); },
        [&] { return write_lanes(values, instruction); });
  else if (form.form != shape::linear)
    made.lanes = write_lanes(values, instruction);
  values.define(instruction, made);
}

} // namespace sheaf::compiler::cpu::wide
