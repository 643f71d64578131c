#include "compiler/cpu/wide/widen.hpp"

#include "compiler/cpu/wide/control.hpp"
#include "compiler/cpu/wide/cost.hpp"
#include "compiler/cpu/wide/lanes.hpp"
#include "compiler/cpu/wide/prepare.hpp"
#include "compiler/cpu/wide/vectors.hpp"
#include "compiler/optimisations.hpp"
#include "compiler/pipeline.hpp"
#include "compiler/remarks.hpp"

#include <sheaf/kernel.hpp>

#include <llvm/Support/TimeProfiler.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace sheaf::compiler::cpu::wide {

using namespace llvm;

namespace {

// One register of AVX-512 or two of AVX2, whose operations then overlap, for elements of 32 and of 64 bits.
constexpr unsigned many_lanes = 16;
constexpr unsigned few_lanes = 8;
constexpr StringLiteral cannot_widen = "sheaf-cannot-widen";

struct function_eraser {
  void operator()(Function* function) const { function->eraseFromParent(); }
};
using scratch_function = std::unique_ptr<Function, function_eraser>;

scratch_function copy_of(Function& function) {
  ValueToValueMapTy copies;
  return scratch_function(CloneFunction(&function, copies));
}

unsigned preferred_width(const Function& item, const item_row& row) {
  const auto count = [&](Type::TypeID type) {
    return count_if(instructions(item),
                    [&](const Instruction& each) { return each.getType()->getTypeID() == type; });
  };
  if (row.most_items < many_lanes) return few_lanes;
  // What a short row leaves of straight code still gets LLVM's vectors.
  if (item.size() == 1) return many_lanes;
  return row.is_side_of_tile || count(Type::DoubleTyID) > count(Type::FloatTyID) ? few_lanes : many_lanes;
}

Value* count_x_by_lanes(Function& item, const item_row& row, unsigned width) {
  Argument* first = item.getArg(row.x_parameter);
  const auto uses = to_vector(make_pointer_range(first->uses()));
  builder build(&*item.front().getFirstNonPHIOrDbgOrAlloca());
  Value* start = row.counts_local_ids ? build.CreateAnd(first, ~std::uint64_t{width - 1}) : first;
  Value* x = build.CreateAdd(start, own_lane(build));
  for (Use* use : uses) use->set(x);
  return x;
}

Function* write_wide(const lane_plan& plan, const id_guards& guards, FunctionType* type, const Twine& name) {
  Function* wide = Function::Create(type, GlobalValue::InternalLinkage, name, plan.function.getParent());
  wide->setDoesNotThrow();
  write_wide_body(plan, guards, *wide);
  run_passes(*wide, nullptr, "mem2reg,adce");
  return wide;
}

std::nullopt_t give_up(const obstacle& found) {
  remark_not_vectorised(*found.place, found.reason);
  return std::nullopt;
}

std::optional<wide_item> widen_prepared(Function& prepared, const item_row& row, unsigned width) {
  const scratch_function scalar = copy_of(prepared);
  const Value* x = count_x_by_lanes(*scalar, row, width);
  if (const auto found = spread_private_arrays(*scalar, width)) return give_up(*found);
  lane_plan plan(*scalar, width, false);
  if (is_enabled(optimisation::vector_costs)) {
    const estimate cost = estimate_cost(plan);
    const bool is_whole_row = width == abi::sub_group_size;
    if (cost.suits_loop_vectoriser && !is_whole_row) return std::nullopt;
    // Fewer streams of addresses evict each other less.
    if (width == many_lanes && cost.by_lanes > cost.wide / 2) return widen_prepared(prepared, row, few_lanes);
    // Without its whole row, all of the kernel would fall back, and its lanes might have to take turns.
    if (cost.wide > cost.scalar * (is_whole_row ? 1.5 : 0.8))
      return give_up({cost.costliest ? cost.costliest : &scalar->front().front(),
                      "vectors would not be faster, as the lanes would mostly take turns or wait"});
  }
  const id_guards guards =
      row.counts_local_ids && is_enabled(optimisation::idle_items) ? find_id_guards(plan, *x) : id_guards();
  Type* result = guards.empty() ? scalar->getReturnType() : Type::getInt1Ty(scalar->getContext());
  Function* wide = write_wide(
      plan, guards, FunctionType::get(result, scalar->getFunctionType()->params(), false), "wide_items");
  wide->addFnAttr(Attribute::AlwaysInline);
  return wide_item{wide, width};
}

} // namespace

std::optional<wide_item> widen_item(Function& item, const item_row& row) {
  const TimeTraceScope traced("Sheaf: widen");
  const bool is_whole_row = any_of(instructions(item), joins_lanes);
  if (!is_whole_row && row.most_items < few_lanes) return std::nullopt;
  const scratch_function prepared = copy_of(item);
  if (const auto found = prepare(*prepared)) return give_up(*found);
  return widen_prepared(*prepared, row, is_whole_row ? abi::sub_group_size : preferred_width(*prepared, row));
}

Function* wide_form_of(Function& pure, unsigned width) {
  const std::string name = (pure.getName() + ".wide" + Twine(width)).str();
  if (Function* known = pure.getParent()->getFunction(name)) return known;
  if (pure.hasFnAttribute(cannot_widen) || pure.isVarArg() ||
      any_of(pure.args(), [](const Argument& each) { return each.getType()->isPointerTy(); }))
    return nullptr;
  const scratch_function scalar = copy_of(pure);
  if (prepare(*scalar) || spread_private_arrays(*scalar, width)) {
    pure.addFnAttr(cannot_widen);
    return nullptr;
  }
  SmallVector<Type*> parameters(pure.getFunctionType()->params());
  parameters.push_back(Type::getInt1Ty(pure.getContext()));
  for (Type*& each : parameters) each = wide_type(each, width);
  return write_wide(lane_plan(*scalar, width, true), id_guards(),
                    FunctionType::get(wide_type(pure.getReturnType(), width), parameters, false), name);
}

Value* level_has_vectors(builder& build) {
  CallInst* answer = call_by_name(build, vectors_query, build.getInt1Ty());
  mark_pure(*answer->getCalledFunction());
  return answer;
}

Value* write_wide_loop(builder& build, const wide_item& item, Value* begin, Value* end,
                       function_ref<SmallVector<Value*>(Value*)> arguments_at) {
  Value* width = build.getInt64(item.width);
  Value* fitting = build.CreateUDiv(build.CreateNUWSub(end, begin), width);
  Value* vectors = build.CreateSelect(level_has_vectors(build), fitting, build.getInt64(0));
  const auto x_at = [&](Value* vector) {
    return build.CreateNUWAdd(begin, build.CreateNUWMul(vector, width));
  };
  auto* after = BasicBlock::Create(build.getContext(), "", build.GetInsertBlock()->getParent());
  emit_if(build, build.CreateIsNotNull(vectors), [&] {
    keep_rolled(*emit_loop(build, build.getInt64(0), vectors, [&](Value* vector) {
      Value* has_more = build.CreateCall(item.code, arguments_at(x_at(vector)));
      if (has_more->getType()->isVoidTy()) return;
      auto* onward = BasicBlock::Create(build.getContext(), "", after->getParent());
      build.CreateCondBr(has_more, onward, after);
      build.SetInsertPoint(onward);
    }));
  });
  build.CreateBr(after);
  build.SetInsertPoint(after);
  return x_at(vectors);
}

} // namespace sheaf::compiler::cpu::wide
