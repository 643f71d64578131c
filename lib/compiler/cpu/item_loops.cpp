#include "compiler/cpu/flat_ranges.hpp"
#include "compiler/cpu/lower.hpp"
#include "compiler/cpu/wide/widen.hpp"
#include "compiler/optimisations.hpp"

#include <llvm/Analysis/ValueTracking.h>

namespace sheaf::compiler::cpu {

using namespace llvm;
using abi::cpu_work;

Function& begin_entry(builder& build, Function& body, const container::kernel& kernel) {
  LLVMContext& context = body.getContext();
  Function& entry = make_entry(body, kernel.symbol, {build.getPtrTy(), build.getPtrTy()});
  // Neither block changes during the call, so loads from them can leave the loops.
  for (Argument& block : entry.args()) block.addAttr(Attribute::NoAlias);
  // Said of the body too, inlining would declare a scope in the loop, which then no longer counts as
  // parallel.
  body.removeParamAttr(0, Attribute::NoAlias);
  entry.addDereferenceableParamAttr(0, kernel.argument_size);
  entry.addParamAttr(0, Attribute::getWithAlignment(context, Align(kernel.argument_alignment)));
  if (kernel.kind != abi::kernel_kind::single_task) {
    entry.addDereferenceableParamAttr(1, sizeof(cpu_work));
    entry.addParamAttr(1, Attribute::getWithAlignment(context, Align(alignof(cpu_work))));
  }
  build.SetInsertPoint(BasicBlock::Create(context, "", &entry));
  return entry;
}

// Items are tied by atomics, and by a private array on the stack, which all the items of a loop share. The
// code of a failed assertion does not count, as it leaves the loop.
bool item_loop::ties_items_together(const Instruction& instruction) {
  if (isa<UnreachableInst>(instruction.getParent()->getTerminator())) return false;
  return orders_memory(instruction) || any_of(instruction.operand_values(), [](const Value* operand) {
           return operand->getType()->isPointerTy() && isa<AllocaInst>(getUnderlyingObject(operand));
         });
}

void item_loop::add(Instruction& access) const {
  if (access_group_ && access.mayReadOrWriteMemory())
    access.setMetadata(LLVMContext::MD_access_group, access_group_);
}

void item_loop::finish(Instruction& back_edge, bool is_short) const {
  LLVMContext& context = back_edge.getContext();
  const auto property = [&](StringRef name, auto... values) {
    return MDNode::get(context, {MDString::get(context, name), values...});
  };
  // Unrolling buys nothing here but compile time; interleaving would skip a short loop's vector body.
  SmallVector<Metadata*> properties{property("llvm.loop.unroll.disable")};
  const auto number = [&](unsigned value) {
    return ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), value));
  };
  const bool has_vectors = is_enabled(optimisation::item_vectors);
  if (!has_vectors)
    properties.push_back(property("llvm.loop.vectorize.width", number(1)));
  else if (access_group_)
    properties.push_back(property("llvm.loop.parallel_accesses", access_group_));
  properties.push_back(property("llvm.loop.interleave.count", number(is_short || !has_vectors ? 1 : 2)));
  set_loop_properties(back_edge, properties);
}

namespace {

Value* pitches_match(builder& build, const flat_body& flat, Value* arguments, ArrayRef<Value*> size) {
  Value* match =
      build.CreateICmpULE(build.CreateOr(size[0], size[1]), build.getInt64(flat_body::longest_side));
  for (const auto& [offset, type, axis] : flat.pitches) {
    Value* pitch = build.CreateAlignedLoad(
        type, build.CreateConstInBoundsGEP1_64(build.getInt8Ty(), arguments, offset), Align(1));
    match =
        build.CreateAnd(match, build.CreateICmpEQ(build.CreateZExt(pitch, build.getInt64Ty()), size[axis]));
  }
  return match;
}

} // namespace

void write_range_entry(Function& body, const container::kernel& kernel, entry_style style) {
  builder build(body.getContext());
  Function& entry = begin_entry(build, body, kernel);
  Value* arguments = entry.getArg(0);
  Value* work = entry.getArg(1);
  if (kernel.kind == abi::kernel_kind::single_task) {
    build.CreateCall(&body, arguments);
    build.CreateRetVoid();
    return;
  }

  std::array<Value*, abi::axes> size{};
  for (unsigned axis = 0; axis < abi::axes; ++axis)
    size[axis] = axis < kernel.dimensions ? work_number(build, work, offsetof(cpu_work, extent), axis)
                                          : build.getInt64(1);
  Value* begin = work_number(build, work, offsetof(cpu_work, begin));
  Value* end = work_number(build, work, offsetof(cpu_work, end));

  const item_loop items(body.getContext(), instructions(body));
  const auto run_row = [&](Function& item, Value* from, Value* to, Value* y, Value* z) {
    const auto arguments_at = [&](Value* x) {
      return SmallVector<Value*>{arguments, x, y, z, size[0], size[1], size[2]};
    };
    const auto run_from = [&](Value* first) {
      items.finish(*emit_loop(build, first, to,
                              [&](Value* x) { items.add(*build.CreateCall(&item, arguments_at(x))); }),
                   false);
    };
    const auto widened =
        style == entry_style::wide ? wide::widen_item(item, {1, false, UINT64_MAX, false}) : std::nullopt;
    if (!widened) return run_from(from);
    Value* rest = wide::write_wide_loop(build, *widened, from, to, arguments_at);
    emit_if(build, build.CreateICmpULT(rest, to), [&] { run_from(rest); });
  };
  emit_if(build, build.CreateICmpULT(begin, end), [&] {
    Value* zero = build.getInt64(0);
    Value* one = build.getInt64(1);
    if (kernel.dimensions == 1) return run_row(body, begin, end, zero, zero);
    if (const auto flat =
            style != entry_style::plain ? make_flat_body(body, kernel.dimensions) : std::nullopt) {
      if (flat->pitches.empty()) return run_row(*flat->code, begin, end, zero, zero);
      Value* match = pitches_match(build, *flat, arguments, size);
      emit_if(build, match, [&] { run_row(*flat->code, begin, end, zero, zero); });
      auto* done = BasicBlock::Create(body.getContext(), "", &entry);
      auto* by_rows = BasicBlock::Create(body.getContext(), "", &entry);
      build.CreateCondBr(match, done, by_rows);
      builder(done).CreateRetVoid();
      build.SetInsertPoint(by_rows);
    }
    Value* first_row = build.CreateUDiv(begin, size[0]);
    Value* last_row = build.CreateUDiv(build.CreateSub(end, one), size[0]);
    emit_loop(build, first_row, build.CreateAdd(last_row, one), [&](Value* row) {
      Value* start = build.CreateNUWMul(row, size[0]);
      Value* from = build.CreateBinaryIntrinsic(Intrinsic::usub_sat, begin, start);
      Value* to = build.CreateBinaryIntrinsic(Intrinsic::umin, build.CreateSub(end, start), size[0]);
      if (kernel.dimensions == 2) return run_row(body, from, to, row, zero);
      Value* y = build.CreateURem(row, size[1]);
      run_row(body, from, to, y, build.CreateUDiv(row, size[1]));
    });
  });
  build.CreateRetVoid();
}

} // namespace sheaf::compiler::cpu
