#include "compiler/cpu/wide/vectors.hpp"

#include <llvm/IR/MDBuilder.h>

namespace sheaf::compiler::cpu::wide {

using namespace llvm;

namespace {

bool has_members(const Type* scalar) { return scalar->isAggregateType() || scalar->isVectorTy(); }

SmallVector<Type*> members_of(Type* scalar) {
  if (const auto* vector = dyn_cast<FixedVectorType>(scalar))
    return SmallVector<Type*>(vector->getNumElements(), vector->getElementType());
  if (scalar->isArrayTy())
    return SmallVector<Type*>(scalar->getArrayNumElements(), scalar->getArrayElementType());
  return SmallVector<Type*>(scalar->subtypes());
}

Value* member(builder& build, Value* whole, unsigned index) {
  return whole->getType()->isVectorTy() ? build.CreateExtractElement(whole, index)
                                        : build.CreateExtractValue(whole, index);
}

Value* assemble(builder& build, Type* type, function_ref<Value*(unsigned)> member_at) {
  Value* whole = PoisonValue::get(type);
  for (const unsigned index : seq<unsigned>(0, members_of(type).size())) {
    Value* part = member_at(index);
    whole = type->isVectorTy() ? build.CreateInsertElement(whole, part, index)
                               : build.CreateInsertValue(whole, part, index);
  }
  return whole;
}

} // namespace

Type* wide_type(Type* scalar, unsigned width) {
  if (scalar->isVoidTy()) return scalar;
  if (!has_members(scalar)) return FixedVectorType::get(scalar, width);
  SmallVector<Type*> members = members_of(scalar);
  for (Type*& each : members) each = wide_type(each, width);
  return StructType::get(scalar->getContext(), members);
}

bool is_plain_element(const Type* scalar) {
  return scalar->isPointerTy() ||
         (!has_members(scalar) && is_contained({8U, 16U, 32U, 64U}, scalar->getScalarSizeInBits()));
}

bool has_vector_form(Intrinsic::ID operation) {
  using enum Intrinsic::IndependentIntrinsics;
  // clang-format off
  return is_contained({fabs, sqrt, fma, fmuladd, minnum, maxnum, minimum, maximum, copysign, is_fpclass,
                       floor, ceil, trunc, rint, nearbyint, round, roundeven, fptosi_sat, fptoui_sat,
                       abs, smin, smax, umin, umax, scmp, ucmp, ctpop, ctlz, cttz, bswap, bitreverse, fshl, fshr,
                       sadd_sat, uadd_sat, ssub_sat, usub_sat, sadd_with_overflow, uadd_with_overflow,
                       ssub_with_overflow, usub_with_overflow, smul_with_overflow, umul_with_overflow},
                      operation);
  // clang-format on
}

Value* splat(builder& build, Value* scalar, unsigned width) {
  if (!has_members(scalar->getType())) return build.CreateVectorSplat(width, scalar);
  return assemble(build, wide_type(scalar->getType(), width),
                  [&](unsigned index) { return splat(build, member(build, scalar, index), width); });
}

Value* blend(builder& build, Value* mask, Value* chosen, Value* other) {
  if (is_full(mask)) return chosen;
  if (chosen->getType()->isVectorTy()) return build.CreateSelect(mask, chosen, other);
  return assemble(build, chosen->getType(), [&](unsigned index) {
    Value* first = member(build, chosen, index);
    return blend(build, mask, first, member(build, other, index));
  });
}

Value* lane_of(builder& build, Value* wide, Type* scalar, unsigned lane) {
  if (!has_members(scalar)) return build.CreateExtractElement(wide, lane);
  const SmallVector<Type*> members = members_of(scalar);
  return assemble(build, scalar, [&](unsigned index) {
    return lane_of(build, member(build, wide, index), members[index], lane);
  });
}

Value* with_lane(builder& build, Value* wide, Value* scalar, unsigned lane) {
  if (!has_members(scalar->getType())) return build.CreateInsertElement(wide, scalar, lane);
  return assemble(build, wide->getType(), [&](unsigned index) {
    Value* part = member(build, wide, index);
    return with_lane(build, part, member(build, scalar, index), lane);
  });
}

bool is_full(const Value* mask) {
  const auto* constant = dyn_cast<Constant>(mask);
  return constant && constant->isAllOnesValue();
}

Value* mask_bits(builder& build, Value* mask) {
  return build.CreateBitCast(mask, build.getIntNTy(cast<FixedVectorType>(mask->getType())->getNumElements()));
}

Value* any_lane(builder& build, Value* mask) { return build.CreateIsNotNull(mask_bits(build, mask)); }

Value* all_lanes(builder& build, Value* mask) {
  if (is_full(mask)) return build.getTrue();
  Value* bits = mask_bits(build, mask);
  return build.CreateICmpEQ(bits, Constant::getAllOnesValue(bits->getType()));
}

AllocaInst* new_variable(builder& build, Type* type) {
  BasicBlock& entry = build.GetInsertBlock()->getParent()->front();
  return builder(&entry, entry.begin()).CreateAlloca(type);
}

void replace_by_blocks(Instruction& instruction, function_ref<Value*(builder&)> write) {
  BasicBlock* before = instruction.getParent();
  BasicBlock* after = before->splitBasicBlock(&instruction);
  before->getTerminator()->eraseFromParent();
  builder build(before);
  Value* result = write(build);
  build.CreateBr(after);
  replace_instruction(instruction, result);
}

Value* usually(builder& build, Value* condition, function_ref<Value*()> usual, function_ref<Value*()> rare) {
  if (const auto* known = dyn_cast<ConstantInt>(condition)) return known->isOne() ? usual() : rare();
  LLVMContext& context = build.getContext();
  Function* function = build.GetInsertBlock()->getParent();
  std::array ends{BasicBlock::Create(context, "", function), BasicBlock::Create(context, "", function)};
  build.CreateCondBr(condition, ends[0], ends[1], MDBuilder(context).createBranchWeights(100, 1));
  auto* after = BasicBlock::Create(context, "", function);
  std::array<Value*, 2> results{};
  for (const auto& [end, result, write] : zip(ends, results, std::array{usual, rare})) {
    build.SetInsertPoint(end);
    result = write();
    end = build.GetInsertBlock();
    build.CreateBr(after);
  }
  build.SetInsertPoint(after);
  if (!results[0] || results[0]->getType()->isVoidTy()) return nullptr;
  PHINode* chosen = build.CreatePHI(results[0]->getType(), 2);
  for (const auto& [result, end] : zip(results, ends)) chosen->addIncoming(result, end);
  return chosen;
}

lane_array::lane_array(builder& build, Type* scalar, unsigned width)
    : build_(&build), scalar_(scalar), width_(width) {
  if (has_members(scalar)) {
    for (Type* type : members_of(scalar)) members_.emplace_back(build, type, width);
    return;
  }
  stored_ = scalar;
  if (scalar->isIntegerTy()) stored_ = build.getIntNTy(bit_ceil(std::max(scalar->getIntegerBitWidth(), 8U)));
  memory_ = new_variable(build, ArrayType::get(stored_, width));
}

void lane_array::store(Value* wide) const {
  for (const auto& [index, part] : enumerate(members_)) part.store(member(*build_, wide, index));
  if (memory_)
    build_->CreateAlignedStore(build_->CreateZExt(wide, wide_type(stored_, width_)), memory_,
                               memory_->getAlign());
}

Value* lane_array::load() const {
  Type* type = wide_type(scalar_, width_);
  if (!memory_) return assemble(*build_, type, [&](unsigned index) { return members_[index].load(); });
  return build_->CreateTrunc(
      build_->CreateAlignedLoad(wide_type(stored_, width_), memory_, memory_->getAlign()), type);
}

void lane_array::store_lane(Value* lane, Value* value) const {
  for (const auto& [index, part] : enumerate(members_)) part.store_lane(lane, member(*build_, value, index));
  if (!memory_) return;
  Value* place = build_->CreateGEP(stored_, memory_, lane);
  build_->CreateStore(build_->CreateZExt(value, stored_), place);
}

Value* lane_array::load_lane(Value* lane) const {
  if (!memory_)
    return assemble(*build_, scalar_, [&](unsigned index) { return members_[index].load_lane(lane); });
  return build_->CreateTrunc(build_->CreateLoad(stored_, build_->CreateGEP(stored_, memory_, lane)), scalar_);
}

void for_each_lane(builder& build, Value* mask, function_ref<void(Value*)> body) {
  Value* all = build.CreateZExt(mask_bits(build, mask), build.getInt64Ty());
  emit_if(build, build.CreateIsNotNull(all), [&] {
    BasicBlock* before = build.GetInsertBlock();
    auto* round = BasicBlock::Create(build.getContext(), "", before->getParent());
    build.CreateBr(round);
    build.SetInsertPoint(round);
    PHINode* left = build.CreatePHI(all->getType(), 2);
    left->addIncoming(all, before);
    body(build.CreateBinaryIntrinsic(Intrinsic::cttz, left, build.getTrue()));
    Value* later = build.CreateAnd(left, build.CreateSub(left, build.getInt64(1)));
    left->addIncoming(later, build.GetInsertBlock());
    auto* after = BasicBlock::Create(build.getContext(), "", before->getParent());
    keep_rolled(*build.CreateCondBr(build.CreateIsNotNull(later), round, after));
    build.SetInsertPoint(after);
  });
}

} // namespace sheaf::compiler::cpu::wide
