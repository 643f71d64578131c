#include "compiler/cuda/lower.hpp"
#include "compiler/optimisations.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace sheaf::compiler::cuda {

using namespace llvm;

namespace {

// Writes the PTX for one atomic instruction of the IR.
class atomic_writer {
public:
  atomic_writer(Instruction& instruction, AtomicOrdering order, const architecture& gpu)
      : instruction_(instruction), build_(&instruction), order_(order),
        has_memory_model_(gpu.number >= first_architecture_with_memory_model) {
    const SyncScope::ID scope = getAtomicSyncScopeID(&instruction).value_or(SyncScope::System);
    LLVMContext& context = instruction.getContext();
    scope_ = scope == context.getOrInsertSyncScopeID("block") || scope == SyncScope::SingleThread ? ".cta"
             : scope == context.getOrInsertSyncScopeID("device")                                  ? ".gpu"
                                                                                                  : ".sys";
  }

  void lower_fence() {
    fence();
    instruction_.eraseFromParent();
  }

  void lower(LoadInst& load) {
    if (!has_instruction(load.getType()))
      return fence_around([&] { load.setOrdering(AtomicOrdering::Monotonic); });
    Value* bits = access("ld", isAcquireOrStronger(order_) ? ".acquire" : ".relaxed", ".b", load.getType(),
                         load.getPointerOperand(), {});
    replace_instruction(load, build_.CreateBitOrPointerCast(bits, load.getType()));
  }

  void lower(StoreInst& store) {
    Value* value = store.getValueOperand();
    if (!has_instruction(value->getType()))
      return fence_around([&] { store.setOrdering(AtomicOrdering::Monotonic); });
    access("st", isReleaseOrStronger(order_) ? ".release" : ".relaxed", ".b", value->getType(),
           store.getPointerOperand(), value);
    store.eraseFromParent();
  }

  void lower(AtomicCmpXchgInst& exchange) {
    Value* expected = exchange.getCompareOperand();
    if (!has_instruction(expected->getType()))
      return fence_around([&] {
        exchange.setSuccessOrdering(AtomicOrdering::Monotonic);
        exchange.setFailureOrdering(AtomicOrdering::Monotonic);
      });
    Value* bits = access("atom", update_semantics(), ".cas.b", expected->getType(),
                         exchange.getPointerOperand(), {expected, exchange.getNewValOperand()});
    Value* found = build_.CreateBitOrPointerCast(bits, expected->getType());
    Value* result = build_.CreateInsertValue(PoisonValue::get(exchange.getType()), found, 0);
    replace_instruction(exchange, build_.CreateInsertValue(result, build_.CreateICmpEQ(found, expected), 1));
  }

  void lower(AtomicRMWInst& update) {
    const StringRef operation = operation_of(update.getOperation());
    if (operation.empty() || !has_instruction(update.getType()))
      return fence_around([&] { update.setOrdering(AtomicOrdering::Monotonic); });
    Value* value = update.getValOperand();
    if (update.getOperation() == AtomicRMWInst::Sub) value = build_.CreateNeg(value);
    if (update.getOperation() == AtomicRMWInst::FSub) value = build_.CreateFNeg(value);
    Value* bits =
        access("atom", update_semantics(), operation, update.getType(), update.getPointerOperand(), value);
    replace_instruction(update, build_.CreateBitOrPointerCast(bits, update.getType()));
  }

private:
  static StringRef operation_of(AtomicRMWInst::BinOp operation) {
    switch (operation) {
    case AtomicRMWInst::Xchg: return ".exch.b";
    case AtomicRMWInst::Add:
    case AtomicRMWInst::Sub: return ".add.u";
    case AtomicRMWInst::And: return ".and.b";
    case AtomicRMWInst::Or: return ".or.b";
    case AtomicRMWInst::Xor: return ".xor.b";
    case AtomicRMWInst::Min: return ".min.s";
    case AtomicRMWInst::Max: return ".max.s";
    case AtomicRMWInst::UMin: return ".min.u";
    case AtomicRMWInst::UMax: return ".max.u";
    case AtomicRMWInst::FAdd:
    case AtomicRMWInst::FSub: return ".add.f";
    default: return "";
    }
  }

  [[nodiscard]] unsigned bits_of(Type* type) const {
    return instruction_.getModule()->getDataLayout().getTypeSizeInBits(type);
  }
  [[nodiscard]] bool has_instruction(Type* type) const {
    return has_memory_model_ && !type->isVectorTy() && (bits_of(type) == 32 || bits_of(type) == 64);
  }
  [[nodiscard]] StringRef register_for(Type* type) const { return bits_of(type) == 32 ? "r" : "l"; }

  [[nodiscard]] StringRef update_semantics() const {
    if (isAcquireOrStronger(order_)) return isReleaseOrStronger(order_) ? ".acq_rel" : ".acquire";
    return isReleaseOrStronger(order_) ? ".release" : ".relaxed";
  }

  void fence() {
    const bool total = order_ == AtomicOrdering::SequentiallyConsistent;
    const StringRef kind = !has_memory_model_ ? "membar" : total ? "fence.sc" : "fence.acq_rel";
    const StringRef scope = !has_memory_model_ && scope_ == ".gpu" ? ".gl" : scope_;
    inline_ptx(build_, kind + scope + ";", "", build_.getVoidTy());
  }

  // For what has no instruction of its own: the back end expands it as a relaxed operation.
  void fence_around(function_ref<void()> relax) {
    relax();
    if (isReleaseOrStronger(order_)) fence();
    build_.SetInsertPoint(instruction_.getNextNode());
    if (isAcquireOrStronger(order_)) fence();
  }

  // All values travel as integers: PTX's bit-typed registers suit every operation.
  Value* access(StringRef opcode, StringRef semantics, StringRef operation, Type* type, Value* address,
                ArrayRef<Value*> values) {
    if (order_ == AtomicOrdering::SequentiallyConsistent) fence();
    unsigned space = address->getType()->getPointerAddressSpace();
    if (space != global_space && space != shared_space) {
      address = build_.CreateAddrSpaceCast(address, build_.getPtrTy());
      space = generic_space;
    }
    // Over PCIe, only an update at system scope is atomic against the host's. A sequentially consistent one
    // pays for its fences anyway, and those alone need the narrower scope.
    const bool includes_host = opcode == "atom" && order_ == AtomicOrdering::SequentiallyConsistent &&
                               scope_ == ".gpu" && space != shared_space;
    const bool returns = opcode != "st";
    Type* word = build_.getIntNTy(bits_of(type));
    std::string text = (opcode + (includes_host ? ".relaxed.sys" : (semantics + scope_).str()) +
                        (space == global_space   ? ".global"
                         : space == shared_space ? ".shared"
                                                 : "") +
                        operation + Twine(bits_of(type)) + (returns ? " $0, [$1]" : " [$0]"))
                           .str();
    std::string constraints = returns ? ("=" + register_for(type) + ",").str() : "";
    constraints += register_for(address->getType());
    SmallVector<Value*> arguments{address};
    for (Value* value : values) {
      text += ", $" + std::to_string(arguments.size() + (returns ? 1 : 0));
      constraints += ("," + register_for(type)).str();
      arguments.push_back(build_.CreateBitOrPointerCast(value, word));
    }
    if (includes_host) text += ";\n\tfence.acq_rel.gpu";
    return inline_ptx(build_, text + ";", constraints, returns ? word : build_.getVoidTy(), arguments);
  }

  Instruction& instruction_;
  builder build_;
  AtomicOrdering order_;
  bool has_memory_model_;
  StringRef scope_;
};

// Outside shared memory, the instruction that adds floats takes subnormal operands and sums for zero.
bool may_flush_subnormals(const AtomicRMWInst& update) {
  return update.getType()->isFloatTy() && update.getPointerAddressSpace() != shared_space &&
         (update.getOperation() == AtomicRMWInst::FAdd || update.getOperation() == AtomicRMWInst::FSub);
}

// Returns the old value. A relaxed addition that changes nothing, as that of zero or of a tiny term to an
// ordinary sum, is complete after the load, so those do not contend.
Value* add_by_exchange(builder& build, AtomicRMWInst& update) {
  Value* address = update.getPointerOperand();
  LoadInst* first = build.CreateAlignedLoad(build.getInt32Ty(), address, update.getAlign());
  first->setAtomic(AtomicOrdering::Monotonic, update.getSyncScopeID());
  const auto new_block = [&] { return BasicBlock::Create(build.getContext(), "", update.getFunction()); };
  BasicBlock* add = new_block();
  BasicBlock* exchange = new_block();
  BasicBlock* done = new_block();
  build.CreateBr(add);

  build.SetInsertPoint(add);
  PHINode* seen = build.CreatePHI(build.getInt32Ty(), 2);
  seen->addIncoming(first, first->getParent());
  Value* old = build.CreateBitCast(seen, update.getType());
  const auto operation = update.getOperation() == AtomicRMWInst::FAdd ? Instruction::FAdd : Instruction::FSub;
  Value* sum =
      build.CreateBitCast(build.CreateBinOp(operation, old, update.getValOperand()), seen->getType());
  if (update.getOrdering() == AtomicOrdering::Monotonic)
    build.CreateCondBr(build.CreateICmpEQ(sum, seen), done, exchange);
  else
    build.CreateBr(exchange);

  build.SetInsertPoint(exchange);
  Value* outcome = build.CreateAtomicCmpXchg(address, seen, sum, update.getAlign(), update.getOrdering(),
                                             AtomicOrdering::Monotonic, update.getSyncScopeID());
  seen->addIncoming(build.CreateExtractValue(outcome, 0), exchange);
  keep_rolled(*build.CreateCondBr(build.CreateExtractValue(outcome, 1), done, add));
  build.SetInsertPoint(done);
  return old;
}

// From 2^-101 on the instruction is exact all the same: a subnormal is less than half of such an operand's
// last place, and a sum with it is zero or normal. Only smaller operands need another way.
void keep_subnormals(AtomicRMWInst& update) {
  builder build(&update);
  const APFloat least_exact(0x1p-101F);
  if (const auto* constant = dyn_cast<ConstantFP>(update.getValOperand());
      constant && abs(constant->getValueAPF()) >= least_exact)
    return;
  Value* is_tiny = build.CreateFCmpOLT(build.CreateUnaryIntrinsic(Intrinsic::fabs, update.getValOperand()),
                                       ConstantFP::get(update.getType(), least_exact));
  Instruction* tiny_end = nullptr;
  Instruction* usual_end = nullptr;
  SplitBlockAndInsertIfThenElse(is_tiny, update.getIterator(), &tiny_end, &usual_end,
                                MDBuilder(update.getContext()).createUnlikelyBranchWeights());
  BasicBlock* rest = update.getParent();
  update.moveBefore(*usual_end->getParent(), usual_end->getIterator());
  build.SetInsertPoint(tiny_end->getParent());
  tiny_end->eraseFromParent();
  Value* old = add_by_exchange(build, update);
  build.CreateBr(rest);
  if (update.use_empty()) return;
  PHINode* either = builder(rest, rest->begin()).CreatePHI(update.getType(), 2);
  update.replaceAllUsesWith(either);
  either->addIncoming(&update, update.getParent());
  either->addIncoming(old, build.GetInsertBlock());
}

// Whether it is made from the kernel's captures alone, and so is the same for all items.
bool is_fixed_by_launch(const Value* value, unsigned depth = 0) {
  constexpr unsigned deepest = 8;
  if (const auto* argument = dyn_cast<Argument>(value))
    return argument->getParent()->getCallingConv() == CallingConv::PTX_Kernel;
  if (const auto* load = dyn_cast<LoadInst>(value))
    return isa<Argument>(getUnderlyingObject(load->getPointerOperand())) &&
           is_fixed_by_launch(load->getPointerOperand(), depth + 1);
  return isa<Constant>(value) ||
         (isa<CastInst, GetElementPtrInst, BinaryOperator>(value) && depth < deepest &&
          all_of(
              cast<User>(value)->operand_values(),
              [&](const Value* each) { return is_fixed_by_launch(each, depth + 1); }));
}

// Where all items offer their values to one minimum or maximum, few change it. The others need only a load,
// which does not queue: a relaxed update that changes nothing, and whose result is not used, cannot be told
// from that.
void test_before_extreme(AtomicRMWInst& update) {
  constexpr std::pair<AtomicRMWInst::BinOp, CmpInst::Predicate> tests[] = {
      {AtomicRMWInst::Min, CmpInst::ICMP_SLT},
      {AtomicRMWInst::Max, CmpInst::ICMP_SGT},
      {AtomicRMWInst::UMin, CmpInst::ICMP_ULT},
      {AtomicRMWInst::UMax, CmpInst::ICMP_UGT}};
  const auto* test = find_if(tests, [&](const auto& each) { return each.first == update.getOperation(); });
  if (test == std::end(tests) || !update.use_empty() || update.getOrdering() != AtomicOrdering::Monotonic ||
      update.getPointerAddressSpace() != global_space || !is_fixed_by_launch(update.getPointerOperand()))
    return;
  // A kernel with collectives has probably reduced the values first, and one with fences may order by this
  // update.
  if (any_of(instructions(*update.getFunction()), [](const Instruction& each) {
        return isa<FenceInst>(each) || callee_name(each).starts_with("llvm.nvvm.bar") ||
               callee_name(each).contains(".sync");
      }))
    return;
  builder build(&update);
  LoadInst* current =
      build.CreateAlignedLoad(update.getType(), update.getPointerOperand(), update.getAlign());
  current->setAtomic(AtomicOrdering::Monotonic, update.getSyncScopeID());
  Instruction* end = SplitBlockAndInsertIfThen(
      build.CreateICmp(test->second, update.getValOperand(), current), update.getIterator(), false);
  update.moveBefore(*end->getParent(), end->getIterator());
}

} // namespace

void lower_atomics(Module& module, const architecture& gpu, bool flushes_subnormals) {
  for (Instruction* instruction : all_instructions(module))
    if (auto* update = dyn_cast<AtomicRMWInst>(instruction);
        update && is_enabled(optimisation::tested_extremes))
      test_before_extreme(*update);
  for (Instruction* instruction : all_instructions(module))
    if (auto* update = dyn_cast<AtomicRMWInst>(instruction);
        update && !flushes_subnormals && may_flush_subnormals(*update))
      keep_subnormals(*update);
  for (Instruction* instruction : all_instructions(module)) {
    if (!instruction->isAtomic()) continue;
    if (auto* load = dyn_cast<LoadInst>(instruction))
      atomic_writer(*load, load->getOrdering(), gpu).lower(*load);
    else if (auto* store = dyn_cast<StoreInst>(instruction))
      atomic_writer(*store, store->getOrdering(), gpu).lower(*store);
    else if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(instruction))
      atomic_writer(*exchange, exchange->getMergedOrdering(), gpu).lower(*exchange);
    else if (auto* update = dyn_cast<AtomicRMWInst>(instruction))
      atomic_writer(*update, update->getOrdering(), gpu).lower(*update);
    else
      atomic_writer(*instruction, cast<FenceInst>(instruction)->getOrdering(), gpu).lower_fence();
  }
}

} // namespace sheaf::compiler::cuda
