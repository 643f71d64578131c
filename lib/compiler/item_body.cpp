#include "compiler/item_body.hpp"

#include "compiler/builtins.hpp"
#include "compiler/item_terms.hpp"
#include "compiler/optimisations.hpp"
#include "compiler/pipeline.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace sheaf::compiler {

using namespace llvm;
using abi::item_verdict;

namespace {

// In instructions. A longer item gains little, and the driver would compile it slowly.
constexpr std::uint32_t longest_item = 1500;
constexpr std::uint32_t longest_reduction = 8000; // with all that surrounds its item
// Items that are this short, and have no loop, lose nothing if one work-group runs them all.
constexpr std::uint32_t longest_brief_item = 250;
constexpr std::uint32_t cost_of_maths = 30;
constexpr std::uint64_t most_pieces = 32;

constexpr StringLiteral unrolling_passes =
    "loop(loop-rotate),loop-unroll<O3;no-partial;no-runtime;no-peeling;no-upperbound>,sroa<modify-cfg>,"
    "early-cse<memssa>,simplifycfg";

SmallVector<Instruction*> instructions_of_item(Function& kernel) {
  const SmallVector<CallInst*> starts = calls_to(kernel, builtin::begin_item);
  if (starts.empty()) return SmallVector<Instruction*>(make_pointer_range(instructions(kernel)));
  SmallSetVector<Instruction*, 32> reached(starts.begin(), starts.end());
  for (std::size_t next = 0; next < reached.size(); ++next) {
    Instruction* instruction = reached[next];
    if (instruction->isTerminator())
      for (BasicBlock* block : successors(instruction)) reached.insert(&block->front());
    else if (callee_name(*instruction) != builtin::end_item)
      reached.insert(instruction->getNextNode());
  }
  return {reached.begin(), reached.end()};
}

item_verdict judge_call(const CallInst& call) {
  const StringRef name = callee_name(call);
  if (position_term(call) || is_maths_function(name) ||
      is_contained({builtin::has, builtin::read_only, builtin::begin_item, builtin::end_item}, name))
    return item_verdict::linear;
  if (is_contained({builtin::local_memory, builtin::static_local_memory, builtin::space_of}, name))
    return item_verdict::uses_local_memory;
  if (is_builtin(name)) return item_verdict::synchronises;
  if (name == printf_function || name == assert_function || name == "llvm.trap") return item_verdict::reports;
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&call);
  return intrinsic && !intrinsic->getCalledFunction()->isTargetIntrinsic() && !orders_memory(call)
             ? item_verdict::linear
             : item_verdict::calls;
}

// `linear` means only that nothing speaks against that yet.
item_verdict screen(ArrayRef<Instruction*> code) {
  // This comes first, as a collective's local memory is none that the user knows of.
  const auto synchronises = [](const Instruction* instruction) {
    const auto* call = dyn_cast<CallInst>(instruction);
    return instruction->isAtomic() || instruction->isVolatile() ||
           (call && judge_call(*call) == item_verdict::synchronises);
  };
  if (any_of(code, synchronises)) return item_verdict::synchronises;
  for (const Instruction* instruction : code) {
    if (const auto* call = dyn_cast<CallInst>(instruction))
      if (const item_verdict found = judge_call(*call); found != item_verdict::linear) return found;
    if (stores_address_of_constant(*instruction) &&
        !isa<AllocaInst>(getUnderlyingObject(getLoadStorePointerOperand(instruction), 0)))
      return item_verdict::lends_constant;
    const auto* variable = dyn_cast_or_null<GlobalVariable>(getLoadStorePointerOperand(instruction));
    if (variable && !variable->isConstant() && !instruction->use_empty())
      return item_verdict::uses_device_global;
  }
  return code.size() > longest_item ? item_verdict::too_long : item_verdict::linear;
}

template <class Test> bool points_only_into(const Value* address, Test test) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(address, objects, nullptr, 0);
  return all_of(objects, test);
}
bool is_private_or_constant(const Value* address) {
  return points_only_into(address, [](const Value* object) {
    const auto* table = dyn_cast<GlobalVariable>(object);
    return isa<AllocaInst>(object) || (table && table->isConstant());
  });
}
// Memory that other items or commands may touch too.
bool is_shared(const Value* address) {
  return address->getType()->isPointerTy() && !is_private_or_constant(address) &&
         !points_only_into(address, [](const Value* object) { return isa<Argument>(object); });
}

// The largest size that serves for all pieces of `size` bytes; zero if they would be too many.
std::uint64_t piece_size(std::uint64_t size, std::uint64_t element, Align alignment) {
  const std::uint64_t piece = MinAlign(MinAlign(element, alignment.value()), sizeof(std::uint64_t));
  return size != 0 && size / piece <= most_pieces ? piece : 0;
}

Value* load_pieces(builder& build, Value* address, std::uint64_t size, std::uint64_t piece) {
  Type* type = build.getIntNTy(8 * piece);
  Value* all = PoisonValue::get(FixedVectorType::get(type, size / piece));
  for (std::uint64_t index = 0; index < size / piece; ++index)
    all = build.CreateInsertElement(
        all, build.CreateAlignedLoad(type, build.CreateConstGEP1_64(type, address, index), Align(piece)),
        index);
  return all;
}

void store_pieces(builder& build, Value* value, Value* address, std::uint64_t size, std::uint64_t piece) {
  Type* type = build.getIntNTy(8 * piece);
  Value* all = build.CreateBitCast(value, FixedVectorType::get(type, size / piece));
  for (std::uint64_t index = 0; index < size / piece; ++index)
    build.CreateAlignedStore(build.CreateExtractElement(all, index),
                             build.CreateConstGEP1_64(type, address, index), Align(piece));
}

// Stores of a short copy or fill follow all its loads, as in a memmove.
void split_block_access(MemIntrinsic& call) {
  auto* copy = dyn_cast<MemTransferInst>(&call);
  if (is_private_or_constant(call.getRawDest()) && (!copy || is_private_or_constant(copy->getRawSource())))
    return;
  const std::uint64_t size = constant_argument(call, 2).value_or(0);
  const Align alignment = call.getDestAlign().valueOrOne();
  const std::uint64_t piece =
      piece_size(size, size, copy ? std::min(alignment, copy->getSourceAlign().valueOrOne()) : alignment);
  if (piece == 0) return;
  builder build(&call);
  store_pieces(build,
               copy ? load_pieces(build, copy->getRawSource(), size, piece)
                    : build.CreateVectorSplat(size, call.getArgOperand(1)),
               call.getRawDest(), size, piece);
  call.eraseFromParent();
}

// By elements, so that a vector meets the scalars that another kernel makes of it.
void split_access(Instruction& access) {
  if (auto* call = dyn_cast<MemIntrinsic>(&access)) return split_block_access(*call);
  Value* address = getLoadStorePointerOperand(&access);
  if (!address || is_private_or_constant(address) || is_one_piece(access)) return;
  Type* type = getLoadStoreType(&access);
  if (type->getScalarSizeInBits() == 0 || type->getScalarSizeInBits() % 8 != 0) return;
  const std::uint64_t size = access.getDataLayout().getTypeStoreSize(type);
  const std::uint64_t piece =
      piece_size(size, type->getScalarSizeInBits() / 8, getLoadStoreAlignment(&access));
  if (piece == 0) return;
  builder build(&access);
  if (isa<StoreInst>(access)) store_pieces(build, access.getOperand(0), address, size, piece);
  replace_instruction(access, isa<LoadInst>(access)
                                  ? build.CreateBitCast(load_pieces(build, address, size, piece), type)
                                  : nullptr);
}

Function& copy_as_item(Function& kernel, TargetMachine& machine) {
  ValueToValueMapTy copies;
  Function& copy = *CloneFunction(&kernel, copies);
  stripDebugInfo(copy);
  for (CallInst* test : calls_to(copy, builtin::has))
    if (enum_argument<sycl::detail::device_feature>(*test, 0) ==
        sycl::detail::device_feature::items_one_by_one)
      replace_instruction(*test, ConstantInt::getTrue(test->getType()));
  // Another fused kernel may write what this one only reads.
  replace_calls(copy, builtin::read_only, [](builder&, CallInst& call) { return call.getArgOperand(0); });
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
  FindFunctionBackedges(copy, back_edges);
  if (!back_edges.empty()) run_passes(copy, &machine, ("instsimplify,simplifycfg," + unrolling_passes).str());
  for (Instruction* instruction : SmallVector<Instruction*>(make_pointer_range(instructions(copy)))) {
    instruction->setMetadata(LLVMContext::MD_invariant_load, nullptr);
    drop_alias_scopes(*instruction);
    const Value* source = isa<MemTransferInst>(instruction) ? instruction->getOperand(1)
                                                            : getLoadStorePointerOperand(instruction);
    if (source && isa<Argument>(getUnderlyingObject(source))) split_access(*instruction);
  }
  for_each(instructions_of_item(copy), [](Instruction* instruction) { split_access(*instruction); });
  return copy;
}

void summarise(item_body& body) {
  Function& item = *body.code;
  container::item_summary& summary = body.summary;
  const SmallVector<Instruction*> code = instructions_of_item(item);
  const SmallVector<CallInst*> starts = calls_to(item, builtin::begin_item);
  term_writer terms(item, summary);
  bool is_linear = starts.size() <= 1 && calls_to(item, builtin::end_item).size() == starts.size();
  for (CallInst* start : starts)
    for (Value* size : drop_begin(start->args())) {
      const auto term = terms.add(size);
      is_linear &= term.has_value();
      summary.reduction_extent.push_back(term.value_or(0));
    }
  const auto way =
      starts.empty() ? terms.add_bounds() : SmallVector<BasicBlock*>{starts.front()->getParent()};

  const PostDominatorTree joins(item);
  bool has_loop = false;
  for (Instruction* instruction : code) {
    summary.cost += is_maths_function(callee_name(*instruction)) ? cost_of_maths : 1;
    has_loop |= terms.has_loop_in(*instruction->getParent(), starts.size());
    Value* address = getLoadStorePointerOperand(instruction);
    if (const auto* call = dyn_cast<CallInst>(instruction); call && !call->isLifetimeStartOrEnd())
      is_linear &= none_of(call->args(), is_shared);
    if (!address || !is_shared(address) || (isa<LoadInst>(instruction) && instruction->use_empty())) continue;
    const auto term = is_one_piece(*instruction) ? terms.add(address) : std::nullopt;
    is_linear &= term.has_value();
    if (!is_linear || !term) continue;
    const BasicBlock* block = instruction->getParent();
    const bool is_certain = is_contained(way, block) || joins.dominates(block, way.back());
    summary.accesses.push_back(
        {*term,
         static_cast<std::uint32_t>(item.getDataLayout().getTypeStoreSize(getLoadStoreType(instruction))),
         (isa<StoreInst>(instruction) ? abi::access_writes : 0U) |
             (is_certain ? abi::access_is_certain : 0U)});
    body.accesses.push_back(instruction);
  }

  summary.is_brief = !has_loop && summary.cost <= longest_brief_item ? 1 : 0;
  if (code.size() > longest_item) {
    summary.verdict = item_verdict::too_long;
  } else if (!is_linear) {
    const bool fits_one_group = summary.is_brief != 0 && starts.empty();
    summary.verdict = fits_one_group ? item_verdict::scattered : item_verdict::long_and_scattered;
    summary.accesses.clear();
    body.accesses.clear();
  }
}

} // namespace

bool is_one_piece(Instruction& access) {
  Type* type = getLoadStoreType(&access);
  const std::uint64_t bits = access.getDataLayout().getTypeSizeInBits(type);
  return !type->isAggregateType() && !type->isVectorTy() && is_contained({8U, 16U, 32U, 64U}, bits) &&
         getLoadStoreAlignment(&access).value() * 8 >= bits;
}

item_body make_item_body(Function& kernel, TargetMachine& machine) {
  item_body body;
  if (!is_enabled(optimisation::fusion)) return body;
  body.summary.verdict = screen(instructions_of_item(kernel));
  if (body.summary.verdict == item_verdict::linear && kernel.getInstructionCount() > longest_reduction)
    body.summary.verdict = item_verdict::too_long;
  if (body.summary.verdict != item_verdict::linear) return body;

  body.code = &copy_as_item(kernel, machine);
  summarise(body);
  if (is_contained({item_verdict::linear, item_verdict::scattered}, body.summary.verdict)) return body;
  body.code->eraseFromParent();
  item_body refused;
  refused.summary.verdict = body.summary.verdict;
  return refused;
}

} // namespace sheaf::compiler
