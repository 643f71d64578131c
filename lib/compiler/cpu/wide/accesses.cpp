// Loads and stores of all running lanes. No lane that is not running touches memory.
#include "compiler/cpu/wide/operations.hpp"

namespace sheaf::compiler::cpu::wide {

using namespace llvm;

namespace {

class access_writer {
public:
  access_writer(value_table& values, Instruction& access)
      : values_(values), build_(values.build), access_(access), address_(getLoadStorePointerOperand(&access)),
        element_(getLoadStoreType(&access)), type_(wide_type(element_, values.plan.width)),
        alignment_(getLoadStoreAlignment(&access)),
        size_(static_cast<std::int64_t>(access.getDataLayout().getTypeStoreSize(element_))) {}

  Value* write() {
    const shape form = values_.plan.shape_of(*address_);
    if (!form.has_base()) return at_each(values_.lanes(address_), false);
    return usually(
        build_, values_.flag(address_), [&] { return from(values_.base(address_), form.stride); },
        [&] { return at_each(rebuilt(address_, 0), !form.rests_on_divisor); });
  }

private:
  [[nodiscard]] bool is_load() const { return isa<LoadInst>(access_); }
  Value* stored() { return values_.lanes(access_.getOperand(0)); }

  Instruction* typed(Instruction* wide) const {
    wide->copyMetadata(access_, LLVMContext::MD_tbaa);
    return wide;
  }

  // The lanes of a likely address are worked out where they are needed, and so cost the usual way nothing.
  Value* rebuilt(Value* scalar, unsigned depth) {
    constexpr unsigned deepest = 6;
    auto* source = dyn_cast<Instruction>(scalar);
    if (!source || values_.plan.shape_of(*source).form != shape::likely || isa<PHINode, FreezeInst>(source) ||
        source->isIntDivRem() || depth == deepest)
      return values_.lanes(scalar);
    return write_vector_operation(values_, *source,
                                  [&](Value* operand) { return rebuilt(operand, depth + 1); });
  }

  Value* from(Value* first, std::int64_t stride) {
    if (stride == 0) return at_one(first);
    if (stride == size_) return side_by_side(first, [](Value* lanes) { return lanes; });
    if (stride != -size_) return at_each(values_.spread(first, stride), false);
    Value* last = build_.CreateConstGEP1_64(build_.getInt8Ty(), first, stride * (values_.plan.width - 1));
    return side_by_side(last, [&](Value* lanes) { return build_.CreateVectorReverse(lanes); });
  }

  // Of several stores, that of the last lane stays, as it does when items run in turn.
  Value* at_one(Value* place) {
    if (is_load())
      return splat(build_, typed(build_.CreateAlignedLoad(element_, place, alignment_)), values_.plan.width);
    Value* value = access_.getOperand(0);
    if (values_.plan.shape_of(*value).is_uniform()) {
      value = values_.base(value);
    } else {
      Value* bits = build_.CreateZExt(mask_bits(build_, values_.mask), build_.getInt32Ty());
      Value* last =
          build_.CreateXor(build_.CreateBinaryIntrinsic(Intrinsic::ctlz, bits, build_.getTrue()), 31);
      value = build_.CreateExtractElement(stored(), last);
    }
    return typed(build_.CreateAlignedStore(value, place, alignment_));
  }

  Value* side_by_side(Value* start, function_ref<Value*(Value*)> arrange) {
    if (is_full(values_.mask))
      return is_load() ? arrange(typed(build_.CreateAlignedLoad(type_, start, alignment_)))
                       : typed(build_.CreateAlignedStore(arrange(stored()), start, alignment_));
    Value* mask = arrange(values_.mask);
    return is_load() ? arrange(typed(build_.CreateMaskedLoad(type_, start, alignment_, mask)))
                     : typed(build_.CreateMaskedStore(arrange(stored()), start, alignment_, mask));
  }

  Value* at_each(Value* places, bool is_rare) {
    CallInst* call = is_load() ? build_.CreateMaskedGather(type_, places, alignment_, values_.mask)
                               : build_.CreateMaskedScatter(stored(), places, alignment_, values_.mask);
    if (is_rare) call->addFnAttr(Attribute::Cold);
    return typed(call);
  }

  value_table& values_;
  builder& build_;
  Instruction& access_;
  Value* address_;
  Type* element_;
  Type* type_;
  Align alignment_;
  std::int64_t size_;
};

} // namespace

Value* write_access(value_table& values, Instruction& access) {
  return access_writer(values, access).write();
}

} // namespace sheaf::compiler::cpu::wide
